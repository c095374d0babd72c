"""The audio that recognition still needs, and where in it someone speaks."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from disfl_stream.acoustic.samples import NO_SAMPLES, Floats
from disfl_stream.acoustic.voice import FRAME, VoiceDetector


class SpeechBuffer:
    """Positions count samples from the start of the stream."""

    def __init__(self) -> None:
        self.start = 0
        self.now = 0
        self._detector = VoiceDetector()
        self._audio = NO_SAMPLES
        self._speech: list[bool] = []  # one flag for each frame, from the one that holds `start`

    @property
    def end(self) -> int:
        """Where the samples end: past `now`, by the part of a frame that waits."""
        return self.start + len(self._audio)

    def extend(self, samples: Floats) -> Iterator[bool]:
        """Move `now` on frame by frame, saying whether each is speech. A part of a frame waits."""
        self._audio = np.concatenate([self._audio, samples])
        fresh = self._audio[self.now - self.start :]
        if whole := len(fresh) // FRAME * FRAME:
            for is_speech in self._detector.detect(fresh[:whole]):
                self.now += FRAME
                self._speech.append(is_speech)
                yield is_speech

    def drop_before(self, position: int) -> None:
        position = min(max(position, self.start), self.now)
        del self._speech[: position // FRAME - self.start // FRAME]
        self._audio, self.start = self._audio[position - self.start :], position

    def audio(self, start: int, end: int) -> Floats:
        return self._audio[max(start - self.start, 0) : max(end - self.start, 0)]

    def speech_between(self, start: int, end: int) -> int:
        return int(self._flags(start, end).sum()) * FRAME

    def trim(self, start: int, end: int) -> tuple[int, int]:
        """The longest run of speech in a span. Whisper's word times swallow the pauses around them."""
        edges = np.flatnonzero(np.diff(self._flags(start, end), prepend=False, append=False)).reshape(-1, 2)
        if not len(edges):
            return start, end
        first, last = (edges[np.diff(edges).argmax()] + max(start, self.start) // FRAME) * FRAME
        return max(start, int(first)), min(end, int(last))

    def _flags(self, start: int, end: int) -> NDArray[np.bool_]:
        offset = self.start // FRAME
        return np.array(
            self._speech[max(start // FRAME - offset, 0) : max(-(-end // FRAME) - offset, 0)], np.bool_
        )
