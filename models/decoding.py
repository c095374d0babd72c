"""From a model's probabilities to tags: greedy, non-overlapping, and wary of deleting what was meant."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from disfl_stream.acoustic.words import Word
from disfl_stream.models.features import CLOSED, FRAGMENT, OPEN, Spoken
from disfl_stream.models.labels import Kind, Label, Tag
from disfl_stream.models.lexicon import Lexicon
from disfl_stream.models.meant import is_weighty, looks_meant
from disfl_stream.models.roles import REPARANDA, Candidate, Role, Scores, copied_length

_WEAKEST_SHARE = 0.6  # of the threshold: no word rides along in a span on its neighbours' strength alone
_LIKELY = 0.5
_SURE = 0.9
_USUAL_LOOKAHEAD = 2  # words, at which `safe` holds as it is
_DOUBT_LEFT = 0.5  # after each further word: a doubt that so many have not cleared is not worth a wait
_MOST_SAFE = 0.22
_MARKER_P = 0.6
_REPAIR_SLACK = 3  # words by which a repair may be longer than its reparandum


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Probabilities of being a reparandum."""

    remove: float = 0.5
    repetition: float = 0.5  # for words that are all said again, so that little can be lost
    remove_weighty: float = 0.7  # with no editing term, where a mistake is costly or likely
    safe: float = 0.007  # below this, a kept word need not wait for more words than the next two
    safe_in_a_pause: float = 0.1  # once the speaker has stopped, someone may be waiting to answer


def decode(
    words: Sequence[Word],
    spoken: Sequence[Spoken],
    scores: Scores,
    lexicon: Lexicon,
    thresholds: Thresholds,
    ending: int = CLOSED,
) -> list[Tag]:
    """One tag for each of `words`. `scores` covers `spoken`."""
    decoder = _Decoder(spoken, scores, lexicon, thresholds, ending)
    decoder.mark_markers()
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
    def __init__(
        self, spoken: Sequence[Spoken], scores: Scores, lexicon: Lexicon, thresholds: Thresholds, ending: int
    ) -> None:
        self._lexicon = lexicon
        self._spoken = spoken
        self._keys = [entry.key for entry in spoken]
        self._thresholds = thresholds
        self._roles: list[list[float]] = scores.roles.tolist()
        self._abandoned: list[float] = scores.roles[:, REPARANDA].sum(axis=1).tolist()
        self._taken = [False] * len(spoken)
        self._is_punctuated = any(entry.closing for entry in spoken)
        trails_off = any(entry.trails_off for entry in spoken[-1:])
        self._goes_on = ending == OPEN or (ending != CLOSED and trails_off)
        self.tags = [
            Tag(Label.FLUENT, roles[Role.FLUENT] + roles[Role.REPAIR], safe=self._is_safe_to_keep(index))
            for index, roles in enumerate(self._roles)
        ]

    def mark_markers(self) -> None:
        for phrase in self._lexicon.find_markers(self._keys):
            p = min(self._roles[index][Role.MARKER] for index in phrase)
            if p >= _MARKER_P:
                for index in phrase:
                    self.tags[index] = Tag(Label.MARKER, p, safe=self._is_safe_to_keep(index))

    def choose_reparanda(self, candidates: list[Candidate] | None) -> list[range]:
        if candidates is None:
            # The longest run first, so that no correction loses only its likeliest part.
            limits = (self._thresholds.repetition, self._thresholds.remove)
            candidates = [
                Candidate(1 - limit, run.start, run.stop)
                for limit in limits
                for run in runs([p >= limit for p in self._abandoned])
            ]
        for _, start, stop in sorted(candidates, reverse=True):
            if not any(self._taken[start:stop]) and self._is_convincing(range(start, stop)):
                self._taken[start:stop] = [True] * (stop - start)
        for run in runs(self._taken):
            self._taken[run.start : run.stop] = [self._is_whole(run)] * len(run)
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
        said = self._spoken[reparandum.start : reparandum.stop]
        edit = self._editing_term(reparandum)
        following = self._spoken[edit.stop : edit.stop + len(said) + _REPAIR_SLACK]
        if looks_meant(said, self._spoken[edit.start : edit.stop], following, self._lexicon):
            return False
        if not following and not all(entry.sort == FRAGMENT for entry in said):
            return False  # nothing replaces it, or not yet
        keys = [entry.key for entry in following]
        if copied_length([entry.key for entry in said], keys):
            threshold = self._thresholds.repetition
        elif not edit and (
            any(is_weighty(entry) and entry.key not in keys for entry in said)
            # Punctuated text is full of parallel clauses: "do not restart it, do not touch it".
            or (self._is_punctuated and not said[-1].breaks_off)
        ):
            threshold = self._thresholds.remove_weighty
        else:
            threshold = self._thresholds.remove
        weakest = min(self._abandoned[index] for index in reparandum)
        return self._mean(reparandum) >= threshold and weakest >= _WEAKEST_SHARE * threshold

    def _is_whole(self, reparandum: range) -> bool:
        """Where the rest of a likely reparandum has to stay, removing a part would garble it."""
        keys = self._keys[reparandum.start : reparandum.stop]
        around = [at for at in (reparandum.start - 1, reparandum.stop) if 0 <= at < len(self._keys)]
        is_copy = copied_length(keys, self._keys[reparandum.stop : reparandum.stop + len(keys)])
        return bool(is_copy) or all(self._abandoned[at] < _LIKELY for at in around)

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
        doubt = self._abandoned[index] + self._roles[index][Role.EDIT]
        if not self._goes_on and doubt < self._thresholds.safe_in_a_pause:
            return True
        # No model can foresee that a name or a number is about to be taken back.
        ahead = len(self._spoken) - 1 - index
        if ahead < (_USUAL_LOOKAHEAD if is_weighty(self._spoken[index]) else 1):
            return False
        return (
            doubt < _MOST_SAFE and doubt * _DOUBT_LEFT ** (ahead - _USUAL_LOOKAHEAD) < self._thresholds.safe
        )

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
