"""Each caption line, and under it a row of measures for each word."""

from collections.abc import Sequence

from disfl_stream.formats.plain import LineWriter
from disfl_stream.levels import LabelledWord
from disfl_stream.updates import Line, Update

_ROW = "  {:<16}{:<11}{:>8}{:>7}{:>7}{:>7}{:>7}{:>7}  {}"
_HEADINGS = ("word", "label", "start", "pause", "length", "dB", "F0", "slope", "formants")


class ProsodyWriter(LineWriter):
    def lines(self, updates: Sequence[Update]) -> list[str]:
        lines = []
        for update in updates:
            if isinstance(update, Line) and update.done and update.words:
                lines += [*super().lines([update]), _ROW.format(*_HEADINGS), *map(_row, update.words), ""]
        return lines


def _row(entry: LabelledWord) -> str:
    word, prosody = entry.word, entry.word.prosody
    if prosody is None:
        return f"  {word.text:<16}{entry.label}"
    seconds = (word.start, prosody.pause_before_s, prosody.duration_s)
    others = (prosody.energy_db, prosody.f0_hz, prosody.f0_slope_semitones_per_s)
    return _ROW.format(
        word.text,
        entry.label,
        *(_number(value, 2) for value in seconds),
        *(_number(value, 0) for value in others),
        " ".join(_number(hz, 0) for hz in prosody.formants_hz or [None])
        + "  after a filled pause" * word.after_filled_pause,
    )


def _number(value: float | None, decimals: int) -> str:
    return "-" if value is None else f"{value:z.{decimals}f}"
