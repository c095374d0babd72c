"""Finds the cues of a WebVTT or SRT file. It goes by the timing lines, so blank lines may be anywhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.words import Seconds
from disfl_stream.transcripts.checks import CLOCK_TIME, LINE, clock_seconds, error_at

TIMING = re.compile(rf"({CLOCK_TIME})[ \t]*-->[ \t]*({CLOCK_TIME})(?!\S)")
_ONE_BREAK = re.compile(r"[^\r\n]*+(?:\r*+\n|\r)[^\r\n]*+")
_MEANT_AS_TIMING = re.compile(
    r"-?\d+:\d[^>]{0,40}->|\d+:\d\d[:.,][\d:.,]+\s*(?:[-–—>]|\d+:)|-->|.{0,30}-->\s*\d+:"
)
_NOT_SPOKEN = re.compile(r"(?:NOTE|STYLE|REGION)(?!\S)")


@dataclass(slots=True)
class CueBlock:
    """Its places are offsets in the file. It reaches from `begin` to `until`, where the next thing begins."""

    start: Seconds
    end: Seconds
    begin: int
    identifier: str | None
    text_begin: int
    text_end: int
    until: int


@dataclass(frozen=True, slots=True)
class _Line:
    begin: int
    text: str
    follows_blank: bool
    timing: re.Match[str] | None

    @property
    def end(self) -> int:
        return self.begin + len(self.text)


def find_cues(text: str, is_vtt: bool) -> list[CueBlock]:
    lines = _lines(text)
    if is_vtt and not (lines and lines[0].text.startswith("WEBVTT")):
        raise error_at(text, 0, "a WebVTT file starts with WEBVTT.")
    example = "00:01:02.000 --> 00:01:04.500".replace(".", "." if is_vtt else ",")
    expected = f"expected a cue's times, such as {example}."
    cues: list[CueBlock] = []
    is_aside = is_vtt  # in the header, a note or a style
    identifier: _Line | None = None
    for index, line in enumerate(lines):
        last = cues[-1] if cues else None
        if line.timing:
            start, end = map(clock_seconds, line.timing.groups())
            if end < start:
                raise error_at(text, line.begin, "the cue ends before it starts.")
            first = identifier or line
            if last:
                last.until = min(last.until, first.begin)
            name = identifier.text if identifier else None
            cues.append(CueBlock(start, end, first.begin, name, line.end, line.end, len(text)))
            is_aside, identifier = False, None
        elif _MEANT_AS_TIMING.match(line.text):
            raise error_at(text, line.begin, expected)
        elif (index or not is_vtt) and _is_identifier(line, lines[index + 1 : index + 2], last):
            identifier = line
        elif is_vtt and line.follows_blank and _NOT_SPOKEN.match(line.text):
            is_aside = True
            if last:
                last.until = min(last.until, line.begin)
        elif is_aside and (not line.follows_blank or (not last and ":" in line.text)):
            continue
        elif last is None or is_aside or _starts_untimed_cue(line, lines[index + 1 : index + 2], last):
            following = lines[index + 1 : index + 2] if " " not in line.text else []
            raise error_at(text, (following or [line])[0].begin, expected)
        else:
            if last.text_begin == last.text_end:
                last.text_begin = line.begin
            last.text_end = line.end
    return cues


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    for match in LINE.finditer(text):
        follows_blank = bool(lines) and not _ONE_BREAK.fullmatch(text, lines[-1].end, match.start())
        lines.append(_Line(match.start(), match[0].rstrip(), follows_blank, TIMING.match(match[0])))
    return lines


def _is_identifier(line: _Line, following: Sequence[_Line], last: CueBlock | None) -> bool:
    if not (following and following[0].timing):
        return False
    is_expected = last is None or last.identifier is not None
    if following[0].follows_blank:
        return is_expected and (line.follows_blank or not line.begin) and " " not in line.text
    return line.follows_blank or (is_expected and line.text.isdecimal())


def _starts_untimed_cue(line: _Line, following: Sequence[_Line], last: CueBlock) -> bool:
    """Text after a blank line goes on with the cue before, unless it starts with an identifier of its own."""
    if not line.follows_blank or last.text_begin == last.text_end:
        return False
    has_text = bool(following) and not following[0].follows_blank
    return line.text.isdecimal() or (has_text and last.identifier is not None and " " not in line.text)
