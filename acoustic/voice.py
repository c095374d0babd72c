"""Voice activity: Silero's network, with its state kept for one stream."""

import numpy as np
from faster_whisper.vad import get_vad_model

from disfl_stream.acoustic.samples import NO_SAMPLES, SAMPLE_RATE, Floats, frames_of

FRAME = 512
_CONTEXT = 64
_STARTS_AT = 0.4
_STOPS_AT = 0.28
_LOWEST_HZ = 150
_TAPS = 256
_USUAL_PEAK = 0.4
_USUAL_FLOOR = 0.0003  # the peaks of a quiet room's own noise
_LOW_FLOOR = 0.00008  # below that of any recording at a usual level
_FLOOR_SHARE = 0.02
_FLOOR_FRAMES = 2000  # about a minute, so that even a fast talker leaves a gap
_PEAK_FRAMES = 250
_LEAST_SOUND = 1e-6  # Digital silence says nothing of the room.


def _high_pass() -> Floats:
    """A second-order Butterworth filter. With rumble in its input, Silero can miss a whole telephone call."""
    s = 1j * np.fft.rfftfreq(4 * _TAPS, 1 / SAMPLE_RATE) / _LOWEST_HZ
    return np.fft.irfft(s**2 / (s**2 + np.sqrt(2) * s + 1))[:_TAPS].astype(np.float32)


_HIGH_PASS = _high_pass()


class VoiceDetector:
    def __init__(self) -> None:
        self._session = get_vad_model().session
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._context: Floats = np.zeros(_CONTEXT + _TAPS - 1, np.float32)
        self._speaking = False
        self._peaks = NO_SAMPLES

    def detect(self, samples: Floats) -> list[bool]:
        """Whether each frame is speech. `samples` holds whole frames."""
        joined = np.concatenate([self._context, samples])
        self._context = joined[-len(self._context) :]
        frames = frames_of(np.convolve(joined, _HIGH_PASS, "valid"), _CONTEXT + FRAME, FRAME)
        chances, self._state["h"], self._state["c"] = self._session.run(
            None, {"input": frames * self._gain(frames), **self._state}
        )
        speech = []
        for chance in chances.ravel().tolist():
            self._speaking = chance >= (_STOPS_AT if self._speaking else _STARTS_AT)
            speech.append(self._speaking)
        return speech

    def _gain(self, frames: Floats) -> float:
        """Silero misses most speech from a microphone that is turned down.

        Its noise is low too, which tells it from voices far from a good one. Those only give nonsense.
        """
        new = np.abs(frames).max(axis=1)
        peaks = self._peaks = np.concatenate([self._peaks, new[new > _LEAST_SOUND]])[-_FLOOR_FRAMES:]
        if not len(peaks):
            return 1.0
        floor = np.sort(peaks)[int(_FLOOR_SHARE * len(peaks))]
        if floor > _LOW_FLOOR:
            return 1.0
        return float(max(min(_USUAL_PEAK / peaks[-_PEAK_FRAMES:].max(), _USUAL_FLOOR / floor), 1.0))
