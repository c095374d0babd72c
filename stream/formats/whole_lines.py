"""Subtitles from lines that are cues already, and so keep their times."""

from collections.abc import Sequence

from disfl_stream.formats.cues import ROW_CHARACTERS, split_text
from disfl_stream.formats.subtitles import SrtWriter, SubtitleWriter, VttWriter, timestamp
from disfl_stream.formats.writer import Writer
from disfl_stream.updates import Line, Update

_WORDS_AT_ONCE = 100  # The search for the best row breaks is slow over more.


class _WholeLineWriter(SubtitleWriter):
    def write(self, updates: Sequence[Update]) -> str:
        return "".join(self._cue(line) for line in updates if isinstance(line, Line) and line.words)

    def _cue(self, line: Line) -> str:
        self._written += 1
        start = line.start or 0.0
        times = (timestamp(time + self._offset_s) for time in (start, max(line.end or 0.0, start + 0.01)))
        words = f"{self._lead(line)} {line.text(self.style.level)[0]}".split()
        rows = (
            row
            for at in range(0, len(words), _WORDS_AT_ONCE)
            for row in split_text(words[at : at + _WORDS_AT_ONCE], ROW_CHARACTERS)
        )
        return self._block(" --> ".join(times), "\n".join(rows), line)


class _WholeLineVttWriter(_WholeLineWriter, VttWriter):
    pass


class _WholeLineSrtWriter(_WholeLineWriter, SrtWriter):
    pass


WHOLE_LINE_WRITERS: dict[str, type[Writer]] = {"vtt": _WholeLineVttWriter, "srt": _WholeLineSrtWriter}
