"""Cuts a source's words into caption lines."""

from collections.abc import Sequence

from disfl_stream.acoustic.words import Seconds
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import ends_sentence, mend
from disfl_stream.models.labels import Label
from disfl_stream.settling import Revision
from disfl_stream.updates import Line, Origin

SENTENCE_PAUSE_S = 1.5  # Until then the next word can still overturn a full stop.
BREAKING_PAUSE_S = 2.5
LONG_LINE_WORDS = 20  # From here a comma ends the line,
LONGER_LINE_WORDS = 32  # from here any word outside a disfluency,
LONGEST_LINE_WORDS = 64  # and here any word at all.


def apply_revision(revision: Revision, words: list[LabelledWord], first: int) -> None:
    """`words` are the source's from index `first` on. Punctuation for a word before them is too late."""
    words[max(revision.start - first, 0) :] = revision.words[max(first - revision.start, 0) :]


class LineCutter:
    """Cuts only between settled words. Pending words belong to the open line."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._number: int | None = None
        self._first = 0
        self._words: list[LabelledWord] = []
        self._settled = 0

    def revise(self, revision: Revision) -> list[Line]:
        apply_revision(revision, self._words, self._first)
        count, self._settled = max(self._settled, 1), revision.settled - self._first
        lines = []
        while count < self._settled:
            if _ends_line(self._words[: count + 1]):
                lines.append(self._finish(count))
                count = 0
            count += 1
        if self._words or self._number is not None:
            lines.append(self._line(len(self._words), done=False))
        return lines

    def pause(self, silence_s: Seconds) -> list[Line]:
        """End the open line if this much silence after its settled words does."""
        is_sentence = not self._words or ends_sentence(self._words[-1].word.text)
        if self._number is None or silence_s < (SENTENCE_PAUSE_S if is_sentence else BREAKING_PAUSE_S):
            return []
        return [self._finish(len(self._words))]

    def _finish(self, count: int) -> Line:
        line = self._line(count, done=True)
        del self._words[:count]
        self._number, self._first, self._settled = None, self._first + count, self._settled - count
        return line

    def _line(self, count: int, done: bool) -> Line:
        if self._number is None:
            self._number = next(self._origin.line_numbers)
        words = tuple(self._words[:count])
        return Line(self._origin, self._number, self._first, words, min(self._settled, count), done)


def _ends_line(words: Sequence[LabelledWord]) -> bool:
    """Whether the last of these words starts a new line."""
    last, following = words[-2:]
    count = len(words) - 1
    if count >= LONGEST_LINE_WORDS:
        return True
    if last.label in (Label.REPARANDUM, Label.EDIT):
        return False
    if not last.is_kept(Level.STANDARD):
        # A removed filler can hand its full stop to the word before it.
        pieces = mend(words, Level.STANDARD) if following.is_kept(Level.STANDARD) else []
        return len(pieces) > 1 and ends_sentence(str(pieces[-2]))
    start, end = following.word.start, last.word.end
    return (
        ends_sentence(last.word.text)
        or (start is not None and end is not None and start - end >= BREAKING_PAUSE_S)
        or count >= (LONG_LINE_WORDS if last.word.text.endswith((",", ";", ":")) else LONGER_LINE_WORDS)
    )
