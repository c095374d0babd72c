"""Voice activity: Silero's network, with its state kept for one stream."""

import numpy as np
from faster_whisper.vad import get_vad_model

from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats, frames_of

FRAME = 512
_CONTEXT = 64
_STARTS_AT = 0.4
_STOPS_AT = 0.28
_LOWEST_HZ = 150
_TAPS = 256
_USUAL_PEAK = 0.4
_MOST_GAIN = 16.0
_PEAK_KEPT = 0.997  # from one frame to the next: under 1 dB is forgotten in a second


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
        self._peak = 0.0

    def detect(self, samples: Floats) -> list[bool]:
        """Whether each frame is speech. `samples` holds whole frames."""
        joined = np.concatenate([self._context, samples])
        self._context = joined[-len(self._context) :]
        frames = frames_of(np.convolve(joined, _HIGH_PASS, "valid"), _CONTEXT + FRAME, FRAME)
        chances, self._state["h"], self._state["c"] = self._session.run(
            None, {"input": frames * self._gains(frames)[:, None], **self._state}
        )
        speech = []
        for chance in chances.ravel().tolist():
            self._speaking = chance >= (_STOPS_AT if self._speaking else _STARTS_AT)
            speech.append(self._speaking)
        return speech

    def _gains(self, frames: Floats) -> Floats:
        """Silero misses most of a quiet speaker, so it hears the recent peak raised to a usual level."""
        peaks = np.abs(frames).max(axis=1)
        for index, peak in enumerate(peaks.tolist()):
            peaks[index] = self._peak = max(peak, self._peak * _PEAK_KEPT)
        gains: Floats = _USUAL_PEAK / peaks.clip(_USUAL_PEAK / _MOST_GAIN, _USUAL_PEAK)
        return gains
