"""What every output format has in common."""

from collections.abc import Sequence
from dataclasses import dataclass

from disfl_stream.levels import Level
from disfl_stream.updates import Line, Update


@dataclass(frozen=True, slots=True)
class Style:
    level: Level = Level.STANDARD
    with_speakers: bool = True
    with_prosody: bool = False
    room: str = "main"
    epoch: str = "0"


class Writer:
    """Turns updates into text that only ever grows, and is a valid file after each call."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def begin(self, existing: str = "") -> str:
        """What goes first, after the `existing` text of a file that is being continued."""
        return line_break_after(existing)

    def write(self, updates: Sequence[Update]) -> str:
        raise NotImplementedError

    def held(self) -> str:
        """Finished lines that wait for an earlier one. Asking changes nothing."""
        return ""

    def end(self) -> str:
        return self.held()

    def speaker_of(self, line: Line) -> str | None:
        return line.origin.speaker if self.style.with_speakers else None


def line_break_after(text: str) -> str:
    return "\n" if text and not text.endswith("\n") else ""
