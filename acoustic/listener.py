"""Samples in; timed words out, with what the audio says about them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from disfl_stream.acoustic.filled_pauses import SHORTEST_S, holds_filled_pause
from disfl_stream.acoustic.recogniser import Recogniser, Recognition
from disfl_stream.acoustic.samples import Floats, to_samples
from disfl_stream.acoustic.words import Word, expected_duration

if TYPE_CHECKING:
    from disfl_stream.acoustic.prosody import ProsodyMeter

_WRITTEN_PAUSES = frozenset(["uh", "um", "er", "erm", "ah", "oh", "hmm", "mm", "euh"])


class Listener:
    """Each word is measured once, when it is committed and its audio is still in the buffer."""

    def __init__(self, recogniser: Recogniser, with_prosody: bool = False) -> None:
        self.recogniser = recogniser
        self._meter: ProsodyMeter | None = None
        if with_prosody:
            from disfl_stream.acoustic import prosody

            self._meter = prosody.ProsodyMeter()
        self._last: Word | None = None
        self._measured = 0

    def feed(self, samples: Floats) -> Iterator[Recognition]:
        return map(self._describe, self.recogniser.feed(samples))

    def flush(self) -> Iterator[Recognition]:
        return map(self._describe, self.recogniser.flush())

    def _describe(self, recognition: Recognition) -> Recognition:
        # The last committed word always comes again, since the pause after it is known only now.
        described = [self._last] if self._last else []
        start = self._measured - len(described)
        for index, word in enumerate(recognition.words, recognition.start):
            if index < self._measured:
                described[0] = replace(described[0], text=word.text)
            elif index < recognition.committed:
                described.append(self._measure(word, described[-1] if described else None))
            else:
                described.append(word)
        for index, (word, following) in enumerate(pairwise(described)):
            if word.prosody:
                described[index] = replace(
                    word, prosody=replace(word.prosody, pause_after_s=_gap(word, following))
                )
        self._measured = recognition.committed
        self._last = described[self._measured - 1 - start] if self._measured else None
        return replace(recognition, start=start, words=tuple(described))

    def _measure(self, word: Word, previous: Word | None) -> Word:
        start, end = _span(word)
        buffer = self.recogniser.buffer
        # A sound that Whisper drops is counted in with the word before, so look past that word's likely end.
        spare_start = buffer.start
        if previous:
            before_start, before_end = _span(previous)
            spare_start = min(before_end, before_start + to_samples(expected_duration(previous.key)))
        after_filled_pause = (
            not _WRITTEN_PAUSES & {word.key, previous.key if previous else ""}
            and buffer.speech_between(spare_start, start) >= to_samples(SHORTEST_S)
            and holds_filled_pause(buffer.audio(spare_start, start))
        )
        pause_s = _gap(previous, word) if previous else None
        prosody = self._meter.measure(word.key, buffer.audio(start, end), pause_s) if self._meter else None
        return replace(word, after_filled_pause=after_filled_pause, prosody=prosody)


def _span(word: Word) -> tuple[int, int]:
    return to_samples(word.start or 0.0), to_samples(word.end or 0.0)


def _gap(word: Word, following: Word) -> float:
    return max((following.start or 0.0) - (word.end or 0.0), 0.0)
