"""From a model's probabilities to tags: greedy, non-overlapping, and wary of deleting what was meant."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from disfl_stream.acoustic.words import Word
from disfl_stream.models.features import DATE, FRAGMENT, NEGATION, NUMBER, Spoken
from disfl_stream.models.labels import Kind, Label, Tag
from disfl_stream.models.lexicon import Lexicon
from disfl_stream.models.roles import REPARANDA, Candidate, Role, Scores, copied_length

_WEAKEST_SHARE = 0.6  # of the threshold: no word rides along in a span on its neighbours' strength alone
_SURE = 0.9


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Probabilities of being a reparandum."""

    remove: float = 0.5
    remove_weighty: float = 0.7  # for a negation, number, date or name that the repair does not say again
    safe: float = 0.02  # below this, a kept word need not wait for more words


def decode(
    words: Sequence[Word], spoken: Sequence[Spoken], scores: Scores, lexicon: Lexicon, thresholds: Thresholds
) -> list[Tag]:
    """One tag for each of `words`. `scores` covers `spoken`."""
    decoder = _Decoder(spoken, scores, thresholds)
    decoder.mark_markers(lexicon)
    for reparandum in decoder.choose_reparanda(scores.candidates):
        decoder.mark_disfluency(reparandum)
    chosen = {entry.index: tag for entry, tag in zip(spoken, decoder.tags, strict=True)}
    tags: list[Tag] = []
    last = Tag(Label.FLUENT, 1.0, safe=True)
    for index in range(len(words)):
        if index in chosen:
            last = chosen[index]
            tags.append(last)
        elif lexicon.is_filler(words, index):
            tags.append(Tag(Label.FILLER, 1.0, safe=True))
        else:
            tags.append(last)  # lone punctuation goes or stays with the word before it
    return tags


class _Decoder:
    def __init__(self, spoken: Sequence[Spoken], scores: Scores, thresholds: Thresholds) -> None:
        self._spoken = spoken
        self._keys = [entry.key for entry in spoken]
        self._thresholds = thresholds
        self._roles: list[list[float]] = scores.roles.tolist()
        self._abandoned: list[float] = scores.roles[:, REPARANDA].sum(axis=1).tolist()
        self._taken = [False] * len(spoken)
        self.tags = [
            Tag(Label.FLUENT, roles[Role.FLUENT] + roles[Role.REPAIR], safe=self._is_safe_to_keep(index))
            for index, roles in enumerate(self._roles)
        ]

    def mark_markers(self, lexicon: Lexicon) -> None:
        for phrase in lexicon.find_markers(self._keys):
            p = min(self._roles[index][Role.MARKER] for index in phrase)
            if p >= self._thresholds.remove_weighty:
                for index in phrase:
                    self.tags[index] = Tag(Label.MARKER, p, safe=self._is_safe_to_keep(index))

    def choose_reparanda(self, candidates: list[Candidate] | None) -> list[range]:
        if candidates is None:
            likely = [p >= self._thresholds.remove for p in self._abandoned]
            candidates = [Candidate(1.0, run.start, run.stop) for run in runs(likely)]
        for _, start, stop in sorted(candidates, reverse=True):
            if not any(self._taken[start:stop]) and self._is_convincing(range(start, stop)):
                self._taken[start:stop] = [True] * (stop - start)
        return runs(self._taken)

    def mark_disfluency(self, reparandum: range) -> None:
        p = self._mean(reparandum)
        edit = self._editing_term(reparandum)
        keys = self._keys[reparandum.start : reparandum.stop]
        following = self._keys[edit.stop : edit.stop + len(keys)]
        length = copied_length(keys, following)
        if length:
            kind = Kind.REPETITION
        elif self._total(reparandum, Role.RESTART) > self._total(reparandum, Role.CORRECTION) and not edit:
            kind = Kind.RESTART
        else:
            kind = Kind.CORRECTION
            shared = sum(
                1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(keys, following, strict=False))
            )
            length = max(shared + 1, len(self._run_from(edit.stop, p, Role.REPAIR)))
        span = self._spoken[reparandum.start].index
        for index in reparandum:
            self.tags[index] = Tag(Label.REPARANDUM, min(self._abandoned[index], 1.0), kind, span, p >= _SURE)
        for index in edit:
            self.tags[index] = Tag(Label.EDIT, self._roles[index][Role.EDIT], kind, span, p >= _SURE)
        for index in range(edit.stop, min(edit.stop + length, len(self.tags))):
            safe = self._is_safe_to_keep(index)
            self.tags[index] = Tag(Label.REPAIR, self._roles[index][Role.REPAIR], kind, span, safe)

    def _is_convincing(self, reparandum: range) -> bool:
        p, threshold = self._mean(reparandum), self._thresholds.remove
        if p < threshold or min(self._abandoned[index] for index in reparandum) < _WEAKEST_SHARE * threshold:
            return False
        said = self._spoken[reparandum.start : reparandum.stop]
        if all(entry.sort == FRAGMENT for entry in said):
            return True
        edit = self._editing_term(reparandum)
        following = self._keys[edit.stop : edit.stop + len(said) + 3]
        if not following:
            return False  # nothing replaces it, or not yet
        if all(entry.sort == NUMBER for entry in said) and not edit:
            # Digits are dictated in groups and with repeats; only a hesitation can mark a wrong one.
            return said[-1].filler_after and said[0].key != following[0] and p >= _SURE
        weighty = any(_is_weighty(entry) and entry.key not in following for entry in said)
        return not weighty or bool(edit) or p >= self._thresholds.remove_weighty

    def _editing_term(self, reparandum: range) -> range:
        return self._run_from(reparandum.stop, self._mean(reparandum), Role.EDIT, Role.MARKER)

    def _run_from(self, start: int, p: float, *roles: Role) -> range:
        """The words from `start` that likely have one of `roles`, given a reparandum of probability `p`."""
        stop = start
        while stop < len(self._roles) and not self._taken[stop]:
            if sum(self._roles[stop][role] for role in roles) < p / 2:
                break
            stop += 1
        return range(start, stop)

    def _is_safe_to_keep(self, index: int) -> bool:
        return self._abandoned[index] + self._roles[index][Role.EDIT] < self._thresholds.safe

    def _mean(self, span: range) -> float:
        return sum(self._abandoned[span.start : span.stop]) / len(span)

    def _total(self, span: range, role: Role) -> float:
        return sum(self._roles[index][role] for index in span)


def runs(flags: Sequence[bool]) -> list[range]:
    """The stretches over which `flags` is true."""
    found, start = [], 0
    for flag, group in groupby(flags):
        stop = start + sum(1 for _ in group)
        if flag:
            found.append(range(start, stop))
        start = stop
    return found


def _is_weighty(entry: Spoken) -> bool:
    is_name = entry.word.text[:1].isupper() and len(entry.key.partition("'")[0]) > 3
    return is_name or entry.sort in (NUMBER, NEGATION, DATE)
