"""Takes the call out of a microphone that hears it through loudspeakers."""

import threading

import numpy as np
from livekit import rtc  # for WebRTC's echo canceller alone, which runs in this process

from disfl_stream.acoustic.samples import NO_SAMPLES, SAMPLE_RATE, Floats, from_int16

_FRAME = SAMPLE_RATE // 100


class EchoCanceller:
    """Give it both sides as they are recorded. It finds the delay between them itself."""

    def __init__(self) -> None:
        self._module = rtc.AudioProcessingModule(echo_cancellation=True)
        self._lock = threading.Lock()
        self._played = self._heard = NO_SAMPLES

    def play(self, samples: Floats) -> None:
        with self._lock:
            frames, self._played = _whole_frames(self._played, samples)
            for frame in frames:
                self._module.process_reverse_stream(frame)

    def cancel(self, samples: Floats) -> Floats:
        with self._lock:
            frames, self._heard = _whole_frames(self._heard, samples)
            for frame in frames:
                self._module.process_stream(frame)
        cancelled = from_int16(np.frombuffer(b"".join(frame.data for frame in frames), np.int16))
        # Comfort noise must not hide that a microphone is dead.
        return cancelled if samples.any() else np.zeros_like(cancelled)


def _whole_frames(held: Floats, samples: Floats) -> tuple[list[rtc.AudioFrame], Floats]:
    joined = np.concatenate([held, samples])
    whole = len(joined) - len(joined) % _FRAME
    rows = (joined[:whole].clip(-1, 1) * 32767).astype(np.int16).reshape(-1, _FRAME)
    return [rtc.AudioFrame(bytearray(row), SAMPLE_RATE, 1, _FRAME) for row in rows], joined[whole:]
