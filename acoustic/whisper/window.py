"""The keys and values of one buffer's frames, after those of the silence that follows them."""

import numpy as np

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.network import Memory
from disfl_stream.acoustic.whisper.silence import SLOTS, Silence

_SPARE_FRAMES = 48  # Attending to a few masked frames costs less than copying all the others on each pass.


class Window:
    def __init__(self, silence: Silence) -> None:
        self.memory: Memory = silence.memory
        self.frames = self._room = 0
        self._silence = silence

    def write(self, first: int, new: Memory) -> None:
        """Replace the frames from `first` on."""
        self.frames = first + new[0].shape[1]
        if self.frames > self._room:
            heads, _, channels = new[0].shape
            spare = np.zeros((heads, self.frames + _SPARE_FRAMES - self._room, channels), np.float32)
            self.memory = [np.concatenate([tensor, spare], axis=1) for tensor in self.memory]
            self._room = self.frames + _SPARE_FRAMES
        for tensor, part in zip(self.memory, new, strict=True):
            tensor[:, SLOTS + first : SLOTS + self.frames] = part

    def bias(self, appended: int = 0) -> Floats:
        """What to add to attention scores over `memory`, and then over `appended` further frames."""
        bias = np.zeros(SLOTS + self._room + appended, np.float32)
        bias[:SLOTS] = self._silence.weights(self.frames + appended)
        bias[SLOTS + self.frames : SLOTS + self._room] = -np.inf
        return bias
