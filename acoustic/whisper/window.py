"""The keys and values that a stream has computed so far."""

import numpy as np

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.engine import WINDOW_FRAMES
from disfl_stream.acoustic.whisper.network import Memory
from disfl_stream.acoustic.whisper.silence import SLOTS, Silence


class Store:
    """Room for every position is set aside once, so nothing is moved. Only what is written takes memory."""

    def __init__(self, like: Memory, room: int) -> None:
        self._tensors = [np.empty((room, *tensor.shape[1:]), np.float32) for tensor in like]

    def before(self, position: int) -> Memory:
        return [tensor[:position] for tensor in self._tensors]

    def write(self, first: int, new: Memory) -> None:
        for tensor, part in zip(self._tensors, new, strict=True):
            tensor[first : first + len(part)] = part


class Window:
    """One buffer's frames, after the slots of the silence that follows them."""

    def __init__(self, silence: Silence) -> None:
        self.frames = 0
        self._silence = silence
        self._store = Store(silence.memory, SLOTS + WINDOW_FRAMES)
        self._store.write(0, silence.memory)

    @property
    def memory(self) -> Memory:
        return self._store.before(SLOTS + self.frames)

    def write(self, first: int, new: Memory) -> None:
        """Replace the frames from `first` on."""
        self._store.write(SLOTS + first, new)
        self.frames = first + len(new[0])

    def bias(self, appended: int = 0) -> Floats:
        """What to add to attention scores over `memory`, and then over `appended` further frames."""
        frames = self.frames + appended
        return np.concatenate([self._silence.weights(frames), np.zeros(frames, np.float32)])
