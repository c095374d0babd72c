"""Which words are removed, and when that can no longer change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from disfl_stream.acoustic.words import Seconds, Word, split_punctuation
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.models.labels import Kind, Label, Tag, Tagger

DEADLINE_S = 2.3
CONTEXT_WORDS = 14
BREAK = "—"

# After "to Mark, sorry," the repair is worth waiting for. Few words are ever in such doubt.
_IN_SUSPENSE_P = 0.6
_SUSPENSE_PATIENCE = 2.0  # times the deadline
_MOST_WAITING_WORDS = 24  # a deadline for words that have no times, or come faster than speech

_REMOVED_ALONE = {Label.FILLER: Level.LIGHT, Label.MARKER: Level.TIDY}


@dataclass(frozen=True, slots=True)
class Revision:
    """Replaces a source's words from index `start` on. The source's first `settled` words are final."""

    start: int
    settled: int
    words: tuple[LabelledWord, ...]


class Settler:
    """Labels one source's words as they arrive, at a cost that does not grow with their number."""

    def __init__(self, tagger: Tagger, deadline_s: Seconds = DEADLINE_S) -> None:
        self.tagger = tagger
        self._deadline_s = deadline_s
        self._context: list[LabelledWord] = []  # the last as it was heard: its closing is decided anew
        self._open: list[Word] = []
        self._shown: list[LabelledWord] = []
        self._settled = 0
        self._committed = 0
        self._next_span = 0

    def revise(self, start: int, words: Sequence[Word], committed: int) -> None:
        """Take a recogniser's words from index `start` on; its first `committed` will not be revised.

        The last committed word may come again, with other punctuation.
        """
        if start < self._settled:
            self._context[-1] = _with_text(self._context[-1], words[self._settled - 1 - start].text)
            words, start = words[self._settled - start :], self._settled
        self._open[start - self._settled :] = words
        self._committed = committed

    def settle(self, now: Seconds | None) -> Revision | None:
        """What has changed by the time `now`. With `None`, nothing follows and every word settles."""
        held = len(self._context)
        labelled = list(self._context)
        count = 0
        window = [entry.word for entry in self._context] + self._open
        if self._open:
            tags = self.tagger.tag(window, None if now is None else _age(window[-1], now))
            labelled = _decide(self._context, self._open, tags, self._next_span, self.tagger.language)
            count = len(self._open) if now is None else self._count_settled(labelled, tags, now)
        first = max(held - 1, 0)
        start, words = self._settled - held + first, labelled[first:]
        unchanged = count == 0 and words == self._shown
        if held and words[:1] == self._shown[:1]:
            start, words = start + 1, words[1:]

        frontier = held + count
        spans = [entry.span for entry in labelled[held:frontier] if entry.span is not None]
        self._next_span = max(self._next_span, max(spans, default=-1) + 1)
        self._context = labelled[max(frontier - CONTEXT_WORDS, 0) : frontier]
        if self._context:
            self._context[-1] = _with_text(self._context[-1], window[frontier - 1].text)
        self._shown = labelled[max(frontier - 1, 0) :]
        self._settled += count
        self._committed = max(self._committed, self._settled)
        del self._open[:count]
        return None if unchanged else Revision(start, self._settled, tuple(words))

    def _count_settled(self, labelled: list[LabelledWord], tags: list[Tag], now: Seconds) -> int:
        held = len(self._context)
        committed = held + self._committed - self._settled
        index = held
        while index < committed:
            is_due = _age(labelled[index].word, now) >= self._deadline_for(tags[index:])
            if not (tags[index].safe or is_due or committed - index > _MOST_WAITING_WORDS):
                break
            # A reparandum settles whole, with its editing term, and only once its evidence is committed.
            last, evidence = _extent(labelled, index)
            if evidence >= committed:
                break
            index = last + 1
        return index - held

    def _deadline_for(self, onward: Sequence[Tag]) -> Seconds:
        """Of the first of these words. Once the speaker has clearly gone on, no repair is still to come."""
        is_in_suspense = all(
            tag.label is Label.FLUENT and tag.p < _IN_SUSPENSE_P
            for tag in onward
            if tag.label is not Label.FILLER
        )
        return self._deadline_s * (_SUSPENSE_PATIENCE if is_in_suspense else 1)


def label_passages(passages: Sequence[Sequence[Word]], tagger: Tagger) -> list[LabelledWord]:
    """The words of all `passages`, in order. No disfluency reaches from one passage into the next."""
    labelled: list[LabelledWord] = []
    next_span = 0
    for words, tags in zip(passages, tagger.tag_all(passages), strict=True):
        labelled += _decide([], words, tags, next_span, tagger.language)
        next_span += len({tag.span for tag in tags} - {None})
    return labelled


def _with_text(entry: LabelledWord, text: str) -> LabelledWord:
    return replace(entry, word=replace(entry.word, text=text))


def _age(word: Word, now: Seconds) -> Seconds:
    return 0.0 if word.end is None else max(now - word.end, 0.0)


def _extent(labelled: list[LabelledWord], index: int) -> tuple[int, int]:
    """The last word that settles together with this one, and the last word that its removal rests on."""
    entry = labelled[index]
    if entry.label not in (Label.REPARANDUM, Label.EDIT):
        return index, index
    members = [at for at in range(index, len(labelled)) if labelled[at].span == entry.span]
    last = max(at for at in members if labelled[at].label is not Label.REPAIR)
    spoken_on = next(
        (at for at in range(last + 1, len(labelled)) if labelled[at].label is not Label.FILLER), last
    )
    return last, max(spoken_on, members[-1]) if entry.kind is Kind.REPETITION else spoken_on


def _decide(
    settled: Sequence[LabelledWord], words: Sequence[Word], tags: Sequence[Tag], next_span: int, language: str
) -> list[LabelledWord]:
    """`settled` and `words` with their decisions. `tags` covers both."""
    labelled = list(settled)
    for word, tag in zip(words, tags[len(settled) :], strict=True):
        removed_from = _REMOVED_ALONE.get(tag.label)
        labelled.append(LabelledWord(word, tag.label, tag.p, tag.kind, None, removed_from, language))
    spans: dict[int, list[int]] = defaultdict(list)
    for index, tag in enumerate(tags):
        if tag.span is not None:
            spans[tag.span].append(index)
    for members in spans.values():
        if members[-1] < len(settled):
            continue
        number = labelled[members[0]].span
        if number is None:
            number, next_span = next_span, next_span + 1
        for index in members:
            if index >= len(settled):
                labelled[index] = replace(labelled[index], span=number)
        _remove_disfluency(labelled, tags, members, len(settled))
    return labelled


def _remove_disfluency(
    labelled: list[LabelledWord], tags: Sequence[Tag], members: list[int], held: int
) -> None:
    reparandum = [index for index in members if tags[index].label is Label.REPARANDUM]
    if not reparandum:
        return
    doomed = [index for index in members if tags[index].label in (Label.REPARANDUM, Label.EDIT)]
    stuck = [index for index in doomed if index < held and labelled[index].removed_from is None]
    kind, span = tags[reparandum[0]].kind, labelled[members[-1]].span
    if stuck:
        # A settled word cannot go, but a copy of it at the head of the repair can, and the text is the same.
        copies = [index for index in members if tags[index].label is Label.REPAIR][: len(stuck)]
        keys = [[labelled[index].word.key for index in part] for part in (stuck, copies)]
        if stuck != reparandum[: len(stuck)] or keys[0] != keys[1] or copies[0] < held:
            _mark_break(labelled, reparandum[-1], held)
            return
        for index in copies:
            labelled[index] = replace(labelled[index], label=Label.REPARANDUM, kind=kind, span=span)
        doomed += copies
        if stuck[-1] == held - 1:
            _set_closing(labelled, stuck[-1], split_punctuation(labelled[copies[-1]].word.text)[2])
    slight = kind is Kind.REPETITION or all(_is_fragment(labelled[index].word) for index in reparandum)
    for index in doomed:
        if index >= held:
            level = Level.LIGHT if slight or _is_fragment(labelled[index].word) else Level.STANDARD
            labelled[index] = replace(labelled[index], removed_from=level)


def _mark_break(labelled: list[LabelledWord], last: int, held: int) -> None:
    """Put a dash after a reparandum that has to stay, if punctuation can still change there."""
    if last < held - 1 and any(entry.label is not Label.FILLER for entry in labelled[last + 1 : held]):
        return
    index = max(last, held - 1)
    if not _is_fragment(labelled[index].word):
        _set_closing(labelled, index, BREAK)


def _set_closing(labelled: list[LabelledWord], index: int, closing: str) -> None:
    opening, body, _ = split_punctuation(labelled[index].word.text)
    labelled[index] = _with_text(labelled[index], opening + body + closing)


def _is_fragment(word: Word) -> bool:
    return word.key.endswith("-")
