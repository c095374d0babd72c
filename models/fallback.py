"""Handing over to a cheaper tagger, and back, in the middle of a stream."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeVar

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.acoustic.words import Seconds, Word
from disfl_stream.models.labels import Tag, Tagger

BUDGET_S = 0.12  # a third of the time between two passes of the recogniser
RETRY_S = 15.0
_CALLS_JUDGED = 5
_REMEMBERED_S = 0.002  # a call this quick found its answer in a cache, and says nothing about load

_Result = TypeVar("_Result")


class FallbackTagger:
    """The preferred tagger, except while it fails or is too slow.

    Taggers keep no state about a stream, so a change between two calls can neither lose nor repeat a word.
    """

    def __init__(
        self,
        load_preferred: Callable[[], Tagger],
        load_backup: Callable[[], Tagger],
        clock: Callable[[], Seconds] = time.perf_counter,
    ) -> None:
        self._load_preferred = load_preferred
        self._load_backup = load_backup
        self._clock = clock
        self._durations: deque[Seconds] = deque(maxlen=_CALLS_JUDGED)
        self._retry_at = 0.0
        self.reason: str | None = None
        self._try_preferred()

    @property
    def name(self) -> str:
        return self._tagger.name

    @property
    def language(self) -> str:
        return self._tagger.language

    def tag(self, words: Sequence[Word], silence: Seconds | None = None) -> list[Tag]:
        return self._run(lambda tagger: tagger.tag(words, silence), is_live=silence is not None)

    def tag_all(self, passages: Sequence[Sequence[Word]]) -> list[list[Tag]]:
        return self._run(lambda tagger: tagger.tag_all(passages), is_live=False)

    def _run(self, call: Callable[[Tagger], _Result], is_live: bool) -> _Result:
        if self.reason is not None and self._clock() >= self._retry_at:
            self._try_preferred()
        if self.reason is not None:
            return call(self._tagger)
        began = self._clock()
        try:
            result = call(self._tagger)
        except ModelError as error:
            self._fall_back(str(error))
            return call(self._tagger)
        duration = self._clock() - began
        if is_live and duration > _REMEMBERED_S:
            self._durations.append(duration)
            if len(self._durations) == _CALLS_JUDGED and median(self._durations) > BUDGET_S:
                self._fall_back(f"The {self.name} cannot keep up on this machine just now.")
        return result

    def _try_preferred(self) -> None:
        try:
            self._tagger = self._load_preferred()
            self.reason = None
        except ModelError as error:
            self._fall_back(str(error))

    def _fall_back(self, reason: str) -> None:
        self._tagger = self._load_backup()
        self.reason = reason
        self._retry_at = self._clock() + RETRY_S
        self._durations.clear()
