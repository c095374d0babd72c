"""`--stats`: each speaker's disfluencies per 100 words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rich.cells import cell_len

from disfl_stream.disfluencies import FILLER, LineJoiner, find_structures
from disfl_stream.levels import LabelledWord
from disfl_stream.models.decoding import runs
from disfl_stream.models.labels import Kind, Label
from disfl_stream.updates import Origin, Update

_DISFLUENCIES = (FILLER, *Kind)
_HEADINGS = ("file", "speaker", "words", *(f"{kind}s" for kind in _DISFLUENCIES), "total", "markers")
_NAME_COLUMNS = 2


class Tally:
    """One file's counts."""

    def __init__(self) -> None:
        self._joiner = LineJoiner()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def take(self, updates: Sequence[Update]) -> None:
        self._count(self._joiner.take(updates))

    def by_speaker(self) -> dict[str, Counter[str]]:
        self._count(self._joiner.held())
        self._joiner = LineJoiner()
        return self._counts

    def _count(self, lines: Iterable[tuple[Origin, Sequence[LabelledWord]]]) -> None:
        for origin, words in lines:
            counts = self._counts[origin.speaker or "-"]
            counts["words"] += sum(any(map(str.isalnum, entry.word.text)) for entry in words)
            counts[FILLER] += sum(entry.label is Label.FILLER for entry in words)
            counts[Label.MARKER] += len(runs([entry.label is Label.MARKER for entry in words]))
            counts.update(found.kind for found in find_structures(words) if found.kind != FILLER)


def describe_rates(tallies: Mapping[str, Tally]) -> str:
    """A row for each speaker of each file, and then the totals."""
    rows = []
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for file, tally in tallies.items():
        for speaker, counts in (tally.by_speaker() or {"-": Counter[str]()}).items():
            rows.append(_row(file, speaker, counts))
            totals[speaker].update(counts)
    if len(tallies) > 1 and len(totals) > 1:
        rows += (_row("all", speaker, counts) for speaker, counts in totals.items())
    if len(rows) > 1:
        rows.append(_row("all", "all", sum(totals.values(), Counter())))
    table = [row[len(tallies) == 1 :] for row in (_HEADINGS, *rows)]
    return "Disfluencies per 100 words\n" + _aligned(table, _NAME_COLUMNS - (len(tallies) == 1))


def _row(file: str, speaker: str, counts: Counter[str]) -> tuple[str, ...]:
    each = [counts[kind] for kind in _DISFLUENCIES]
    words = counts["words"]
    rates = (
        f"{100 * count / words:.1f}" if words else "-" for count in (*each, sum(each), counts[Label.MARKER])
    )
    return (file, speaker, str(words), *rates)


def _aligned(rows: Sequence[Sequence[str]], left_columns: int) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = enumerate(zip(row, pads, strict=True))
        lines.append("  ".join(cell + pad if at < left_columns else pad + cell for at, (cell, pad) in cells))
    return "\n".join(lines) + "\n"
