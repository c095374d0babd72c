"""Words from another recogniser, checked and put on the room's clock."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds, Word
from disfl_stream.settings import LATEST_TIME_S, Settings, checked_name
from disfl_stream.updates import Origin, Update
from disfl_stream.word_pipeline import WordPipeline

MOST_WORDS = 10_000  # in one message
MOST_UNCOMMITTED_WORDS = 1_000
_BATCH_WORDS = 32


class OutsideWords:
    def __init__(self, settings: Settings, origin: Origin) -> None:
        if len(settings.languages) != 1:
            raise InputError("Words need one language, such as en: only audio can be detected.")
        self.origin = origin
        self._pipeline = WordPipeline(settings, origin)
        self._now = self._last_end = origin.joined_s
        self._committed = 0
        self._recent: deque[Word] = deque(maxlen=MOST_WORDS)  # committed, to check those that come again
        self._draft: list[Word] = []

    def feed(self, entries: Any, start: Any = None, committed: Any = None) -> list[Update]:
        """As `WordCaptioner.feed`. Nothing changes if the words are refused."""
        if not isinstance(entries, list | tuple) or len(entries) > MOST_WORDS:
            raise InputError(f"'words' must be a list of at most {MOST_WORDS:,} words.")
        known = self._committed + len(self._draft)
        start = _index(start, "from", self._committed, known)
        words = [self._word(entry, index) for index, entry in enumerate(entries, start)]
        total = start + len(words)
        committed = _index(committed, "committed", total, max(total, self._committed))
        self._check_committed(start, words)
        if total - max(committed, self._committed) > MOST_UNCOMMITTED_WORDS:
            raise InputError(f"More than {MOST_UNCOMMITTED_WORDS:,} words are uncommitted.")

        if 0 <= self._committed - 1 - start < len(words):
            again = words[self._committed - 1 - start]
            if again.key == self._recent[-1].key:
                self._recent[-1] = replace(self._recent[-1], text=again.text)
                self._pipeline.revise(self._committed - 1, [self._recent[-1]], self._committed)
        fresh = self._draft[: max(start - self._committed, 0)] + words[max(self._committed - start, 0) :]
        updates: list[Update] = []
        # A long message is taken in steps, as if it came live, so that the tagger's window stays short.
        while True:
            count = min(max(committed - self._committed, 0), _BATCH_WORDS)
            is_last = self._committed + count >= committed
            shown = fresh if is_last else fresh[:count]
            self._pipeline.revise(self._committed, shown, self._committed + count)
            self._recent += fresh[:count]
            self._committed, fresh = self._committed + count, fresh[count:]
            if shown and shown[-1].end != self._last_end:
                # The last word's end is now, even if a slow recogniser turns the clock back.
                self._now = self._last_end = shown[-1].end or 0.0
            updates += self._pipeline.tick(self._now, is_quiet=False)
            if is_last:
                self._draft = fresh
                return updates

    def pass_time(self, seconds: Seconds) -> None:
        self._now += seconds

    def advance(self, seconds: Seconds) -> list[Update]:
        self.pass_time(seconds)
        return self._pipeline.tick(self._now)

    def flush(self) -> list[Update]:
        """Commits the drafts too."""
        self._recent += self._draft
        self._committed, self._draft = self._committed + len(self._draft), []
        return self._pipeline.flush()

    def finish(self) -> list[Update]:
        return self._pipeline.finish()

    def _check_committed(self, start: int, words: Sequence[Word]) -> None:
        if start + len(words) < self._committed:
            raise InputError(f"Word {start + len(words)} is committed, and cannot be taken back.")
        first = self._committed - len(self._recent)
        recent = list(self._recent) if start < self._committed - 1 else self._recent
        for index in range(max(start, first), self._committed):
            if words[index - start].key != recent[index - first].key:
                raise InputError(f"Word {index} is committed, and cannot be revised.")

    def _word(self, entry: Any, index: int) -> Word:
        fields = {"text": entry} if isinstance(entry, str) else entry
        if not isinstance(fields, Mapping) or not isinstance(fields.get("text"), str):
            raise InputError(f"Word {index} needs a 'text' that is a string.")
        text = checked_name(fields["text"], f"Word {index}")
        start, end = (_time(fields.get(name), index) for name in ("start", "end"))
        if start is None and end is None:
            draft = self._draft[index - self._committed :][:1] if index >= self._committed else []
            if draft and draft[0].key == Word(text).key:
                return replace(draft[0], text=text)
            return Word(text, self._now, self._now)
        times = [time + self.origin.joined_s for time in (start, end) if time is not None]
        if times[0] > times[-1]:
            raise InputError(f"Word {index} ends before it starts.")
        return Word(text, times[0], times[-1])


def _index(value: Any, name: str, default: int, most: int) -> int:
    if value is None:
        return default
    if type(value) is not int or not 0 <= value <= most:
        raise InputError(f"{name!r} must be a whole number from 0 to {most}.")
    return value


def _time(value: Any, index: int) -> Seconds | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= LATEST_TIME_S:
        raise InputError(f"Word {index} has an impossible time: give seconds from 0 to {LATEST_TIME_S:,}.")
    return float(value)
