"""WebVTT and SRT."""

import html
import math
import re
from collections.abc import Sequence
from copy import copy

from disfl_stream.acoustic.words import Seconds
from disfl_stream.formats.cues import Cue, cues_of
from disfl_stream.formats.writer import Style, Writer
from disfl_stream.updates import Line, Origin, Update

SHORTEST_CUE_S = 5 / 6
LINGER_S = 0.3
_CUE_END = re.compile(r"--> (?:(\d+):)?(\d\d):(\d\d)[.,](\d{3})")
_SRT_MARKUP = re.compile(r"(<(?=/?[A-Za-z])|\{(?=\\)|--(?=>))")


class SubtitleWriter(Writer):
    """A cue waits while an open line of another source starts before it, so that cues are in start order."""

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._waiting: list[tuple[Cue, Line]] = []
        self._open: dict[Origin, Seconds] = {}
        self._written = 0
        self._offset_s = self._last_start = 0.0

    def begin(self, existing: str = "") -> str:
        ends = _CUE_END.findall(existing)
        self._written = len(ends)
        self._offset_s = max(
            (int(h or 0) * 3600 + int(m) * 60 + float(f"{s}.{ms}") for h, m, s, ms in ends), default=0
        )
        return "" if not existing or existing.endswith("\n\n") else super().begin(existing) + "\n"

    def write(self, updates: Sequence[Update]) -> str:
        for line in updates:
            if isinstance(line, Line):
                self._open.pop(line.origin, None)
                if line.done:
                    self._waiting += (
                        (cue, line) for cue in cues_of(line, self.style.level, self._lead(line))
                    )
                elif line.start is not None:
                    self._open[line.origin] = line.start
        return self._release(min(self._open.values(), default=math.inf))

    def held(self) -> str:
        return copy(self)._release(math.inf)

    def _release(self, until: Seconds) -> str:
        self._waiting.sort(key=lambda entry: entry[0].start)
        next_start, timed = dict(self._open), []
        for cue, line in reversed(self._waiting):
            wanted_end = max(cue.end + LINGER_S, cue.start + SHORTEST_CUE_S)
            timed.append((cue, line, min(wanted_end, next_start.get(line.origin, math.inf))))
            next_start[line.origin] = cue.start
        ready = [entry for entry in reversed(timed) if entry[0].start <= until]
        self._waiting = self._waiting[len(ready) :]
        parts = []
        for cue, line, end in ready:
            start = self._last_start = max(cue.start, self._last_start)
            self._written += 1
            times = (timestamp(time + self._offset_s) for time in (start, max(end, start + 0.01)))
            parts.append(self._block(" --> ".join(times), "\n".join(cue.rows), line))
        return "".join(parts)

    def _lead(self, line: Line) -> str:
        return ""

    def _block(self, timing: str, text: str, line: Line) -> str:
        raise NotImplementedError


class VttWriter(SubtitleWriter):
    def begin(self, existing: str = "") -> str:
        return super().begin(existing) if existing else "WEBVTT\n\n"

    def _block(self, timing: str, text: str, line: Line) -> str:
        speaker = self.speaker_of(line)
        voice = f"<v {html.escape(speaker, quote=False)}>" if speaker else ""
        return f"{timing}\n{voice}{html.escape(text, quote=False)}\n\n"


class SrtWriter(SubtitleWriter):
    _speaker: str | None = None

    def _lead(self, line: Line) -> str:
        speaker = self.speaker_of(line)
        if speaker == self._speaker or not line.text(self.style.level)[0]:
            return ""
        self._speaker = speaker
        return f"{speaker}:" if speaker else ""

    def _block(self, timing: str, text: str, line: Line) -> str:
        # SRT has no escapes. An invisible word joiner keeps a player from reading text as markup.
        inert = _SRT_MARKUP.sub("\\1\u2060", text)
        return f"{self._written}\n{timing.replace('.', ',')}\n{inert}\n\n"


def timestamp(seconds: Seconds) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
