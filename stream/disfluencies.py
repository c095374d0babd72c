"""The structure of each repair: which words are abandoned, which edit, and which replace them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.words import Seconds
from disfl_stream.levels import LabelledWord
from disfl_stream.mending import ends_sentence
from disfl_stream.models.decoding import runs
from disfl_stream.models.labels import Kind, Label
from disfl_stream.updates import End, Line, Origin, Update

FILLER = "filler"  # the kind of a hesitation that is part of no repair
_MOST_HELD = 16  # speakers who broke off; with more, the first is not waited for
_INTERJECTED = (Label.FILLER, Label.EDIT, Label.MARKER)


@dataclass(frozen=True, slots=True)
class Disfluency:
    """`kind` is repetition, correction, restart or filler. A filler has only `edit`."""

    kind: str
    reparandum: str
    edit: str
    repair: str
    speaker: str | None = None
    start: Seconds | None = None
    end: Seconds | None = None


@dataclass(frozen=True, slots=True)
class Structure:
    """A disfluency as three adjacent ranges of words."""

    kind: str
    reparandum: range
    edit: range
    repair: range

    def spelled(self, words: Sequence[LabelledWord], speaker: str | None) -> Disfluency:
        reparandum, edit, repair = (
            " ".join(words[index].word.text for index in part).rstrip(",.;:?!…—")
            for part in (self.reparandum, self.edit, self.repair)
        )
        start, end = words[self.reparandum.start].word.start, words[self.repair.stop - 1].word.end
        return Disfluency(self.kind, reparandum, edit, repair, speaker, start, end)


def find_structures(words: Sequence[LabelledWord]) -> list[Structure]:
    """In the order in which they start. One may start within the repair of another."""
    spans: dict[int, list[int]] = defaultdict(list)
    for index, entry in enumerate(words):
        if entry.span is not None:
            spans[entry.span].append(index)
    by_start: dict[int, Structure] = {}
    for members in reversed(spans.values()):
        if abandoned := [index for index in members if words[index].label is Label.REPARANDUM]:
            by_start[abandoned[0]] = _repair(words, abandoned, members[-1] + 1, by_start)
    taken = {index for found in by_start.values() for index in range(found.reparandum.start, found.edit.stop)}
    alone = [entry.label is Label.FILLER and index not in taken for index, entry in enumerate(words)]
    for run in runs(alone):
        by_start[run.start] = Structure(FILLER, range(run.start, run.start), run, range(run.stop, run.stop))
    return [by_start[start] for start in sorted(by_start)]


def _repair(
    words: Sequence[LabelledWord], abandoned: list[int], stop: int, later: dict[int, Structure]
) -> Structure:
    kind = words[abandoned[0]].kind or Kind.CORRECTION
    interruption = resumption = abandoned[-1] + 1
    while resumption < len(words) and words[resumption].label in _INTERJECTED:
        resumption += 1
    if stop <= resumption:
        # "to Boston, no, to Denver, no, to Austin": the first repair is abandoned in its turn.
        is_chained = resumption in later and kind is not Kind.RESTART
        stop = later[resumption].reparandum.stop if is_chained else resumption
    parts = range(abandoned[0], interruption), range(interruption, resumption), range(resumption, stop)
    return Structure(kind.value, *parts)


class LineJoiner:
    """Gives the words of finished lines, joined where a disfluency reaches from one line into the next."""

    def __init__(self) -> None:
        self._held: dict[Origin, list[LabelledWord]] = {}

    def take(self, updates: Sequence[Update]) -> Iterator[tuple[Origin, list[LabelledWord]]]:
        for update in updates:
            origin = update.origin
            if isinstance(update, End) and origin in self._held:
                yield origin, self._held.pop(origin)
            elif isinstance(update, Line) and update.done and update.words:
                for other, held in list(self._held.items()):
                    if len(self._held) > _MOST_HELD or not _waits_for(held, update, is_own=other is origin):
                        yield other, self._held.pop(other)
                words = self._held.setdefault(origin, [])
                words += update.words
                last = _last_spoken(words)
                if last.span is None or (last.label is Label.REPAIR and ends_sentence(last.word.text)):
                    yield origin, self._held.pop(origin)

    def held(self) -> list[tuple[Origin, list[LabelledWord]]]:
        """The lines that still wait."""
        return list(self._held.items())


def _waits_for(held: Sequence[LabelledWord], line: Line, is_own: bool) -> bool:
    last = _last_spoken(held)
    if last.label is not Label.REPAIR:
        return is_own or last.kind is not Kind.RESTART
    return is_own and any(entry.span == last.span for entry in line.words)


def _last_spoken(words: Sequence[LabelledWord]) -> LabelledWord:
    return next((entry for entry in reversed(words) if entry.label is not Label.FILLER), words[-1])
