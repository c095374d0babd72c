"""Energy, pitch and formants of one speaker's words."""

import librosa
import numpy as np
import soxr

from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats, frames_of, to_seconds
from disfl_stream.acoustic.voicing import HIGHEST_F0_HZ, HOP, LOWEST_F0_HZ, WINDOW, is_voiced, power_spectra
from disfl_stream.acoustic.words import Prosody, Seconds, expected_duration

FORMANTS = 4
_FORMANT_RATE = 10_000  # Five resonances lie below 5 kHz, and each takes two poles.
_POLES = 12
_WIDEST_FORMANT_HZ = 600
_REMEMBERED_WORDS = 200


class RunningMean:
    def __init__(self) -> None:
        self._mean, self._count = 0.0, 0

    def compare(self, value: float) -> float:
        """How far `value` lies above the earlier ones. It then counts among them."""
        difference = value - self._mean
        self._count = min(self._count + 1, _REMEMBERED_WORDS)
        self._mean += difference / self._count
        return difference if self._count > 1 else 0.0


class ProsodyMeter:
    def __init__(self) -> None:
        # librosa compiles on first use, which must not hold up a caption.
        tone = np.sin(np.arange(4 * WINDOW) / 10, dtype=np.float32)
        _pitch(tone), _formants(frames_of(tone, WINDOW, HOP)), librosa.feature.rms(y=tone)
        self._energy, self._pitch, self._tempo = RunningMean(), RunningMean(), RunningMean()

    def measure(self, key: str, samples: Floats, pause_before_s: Seconds | None) -> Prosody:
        duration_s = to_seconds(len(samples))
        samples = np.pad(samples, (0, max(WINDOW - len(samples), 0)))
        rms = librosa.feature.rms(y=samples, frame_length=WINDOW, hop_length=HOP, center=False)
        energy_db = float(10 * np.log10(np.mean(rms**2) + 1e-10))
        frames = frames_of(samples, WINDOW, HOP)
        voiced = np.flatnonzero(is_voiced(power_spectra(frames)))
        f0_hz = relative_f0 = f0_range = f0_slope = None
        if len(voiced) >= 3:
            semitones = 12 * np.log2(_pitch(samples)[voiced])
            low, middle, high = np.percentile(semitones, [5, 50, 95]).tolist()
            f0_hz, relative_f0, f0_range = 2 ** (middle / 12), self._pitch.compare(middle), high - low
            f0_slope = float(np.polyfit(voiced * to_seconds(HOP), semitones.clip(low, high), 1)[0])
        stretch = float(np.log(max(duration_s, 0.02) / expected_duration(key)))
        return Prosody(
            pause_before_s=pause_before_s,
            pause_after_s=None,
            duration_s=duration_s,
            relative_duration=float(np.exp(self._tempo.compare(stretch))),
            energy_db=energy_db,
            relative_energy_db=self._energy.compare(energy_db),
            f0_hz=f0_hz,
            relative_f0_semitones=relative_f0,
            f0_range_semitones=f0_range,
            f0_slope_semitones_per_s=f0_slope,
            formants_hz=_formants(frames[voiced[::3]]) if len(voiced) else None,
        )


def _pitch(samples: Floats) -> Floats:
    pitch: Floats = librosa.yin(
        samples,
        fmin=LOWEST_F0_HZ,
        fmax=HIGHEST_F0_HZ,
        sr=SAMPLE_RATE,
        frame_length=WINDOW,
        hop_length=HOP,
        center=False,
    )
    return pitch


def _formants(frames: Floats) -> tuple[float, ...] | None:
    narrow = soxr.resample(np.ascontiguousarray(frames.T, np.float64), SAMPLE_RATE, _FORMANT_RATE).T
    emphasised = narrow[:, 1:] - 0.97 * narrow[:, :-1]
    found = []
    for coefficients in librosa.lpc(emphasised * np.hamming(emphasised.shape[1]), order=_POLES):
        poles = np.roots(np.nan_to_num(coefficients))
        poles = poles[poles.imag > 0]
        hz = np.angle(poles) * _FORMANT_RATE / (2 * np.pi)
        width_hz = -np.log(np.abs(poles)) * _FORMANT_RATE / np.pi
        peaks = np.sort(hz[(hz > 150) & (width_hz < _WIDEST_FORMANT_HZ)])
        if len(peaks) >= FORMANTS:
            found.append(peaks[:FORMANTS])
    return tuple(np.median(found, axis=0).tolist()) if found else None
