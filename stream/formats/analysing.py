"""What the formats that show whole disfluencies have in common."""

from collections.abc import Iterable, Sequence

from disfl_stream.disfluencies import LineJoiner
from disfl_stream.formats.writer import Style, Writer
from disfl_stream.levels import LabelledWord
from disfl_stream.updates import Origin, Update


class AnalysingWriter(Writer):
    """A line that ends inside a disfluency waits for the next. The level plays no part."""

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._joiner = LineJoiner()

    def write(self, updates: Sequence[Update]) -> str:
        return self._texts(self._joiner.take(updates))

    def end(self) -> str:
        return self._texts(self._joiner.held())

    def _texts(self, lines: Iterable[tuple[Origin, Sequence[LabelledWord]]]) -> str:
        is_named = self.style.with_speakers
        return "".join(self._text(words, origin.speaker if is_named else None) for origin, words in lines)

    def _text(self, words: Sequence[LabelledWord], speaker: str | None) -> str:
        raise NotImplementedError
