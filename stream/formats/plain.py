"""Plain text: a line for each caption, or paragraphs for a reader."""

from collections.abc import Sequence

from disfl_stream.formats.writer import Style, Writer
from disfl_stream.updates import Gap, Line, Update

PARAGRAPH_PAUSE_S = 3.0
LONG_PARAGRAPH = 600  # characters, after which the next sentence starts a new one


class LineWriter(Writer):
    def write(self, updates: Sequence[Update]) -> str:
        return "".join(text + "\n" for text in self.lines(updates))

    def lines(self, updates: Sequence[Update]) -> list[str]:
        lines = []
        for update in updates:
            if isinstance(update, Line) and update.done and (text := update.text(self.style.level)[0]):
                speaker = self.speaker_of(update)
                lines.append(f"{speaker}: {text}" if speaker else text)
        return lines


class ParagraphWriter(Writer):
    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._last: Line | None = None
        self._length = 0
        self._separator = ""

    def begin(self, existing: str = "") -> str:
        if existing:
            self._separator = super().begin(existing) + "\n"
        return ""

    def write(self, updates: Sequence[Update]) -> str:
        parts = []
        for update in updates:
            if isinstance(update, Gap):
                parts.append(self._paragraph(describe_gap(update)))
                self._last = None
            elif isinstance(update, Line) and update.done and (text := update.text(self.style.level)[0]):
                if self._continues(update):
                    parts.append(" " + text)
                    self._length += len(text)
                else:
                    speaker = self.speaker_of(update)
                    parts.append(self._paragraph(f"{speaker}: {text}" if speaker else text))
                self._last = update
        return "".join(parts)

    def end(self) -> str:
        return "\n" if self._length else ""

    def _paragraph(self, text: str) -> str:
        separator, self._separator, self._length = self._separator, "\n\n", len(text)
        return separator + text

    def _continues(self, line: Line) -> bool:
        last = self._last
        if last is None or last.origin is not line.origin:
            return False
        if self._length >= LONG_PARAGRAPH and last.text(self.style.level)[0].endswith((".", "?", "!")):
            return False
        return line.start is None or last.end is None or line.start - last.end < PARAGRAPH_PAUSE_S


def describe_gap(gap: Gap) -> str:
    return f"[{max(round(gap.end - gap.start), 1)} s not captioned]"
