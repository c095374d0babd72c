"""Whether the vocal folds vibrate, frame by frame."""

import numpy as np
from numpy.typing import NDArray

from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats

WINDOW = 640
HOP = 160
LOWEST_F0_HZ = 60
HIGHEST_F0_HZ = 450
_PERIODIC = 0.6
_TAPER = np.hanning(WINDOW).astype(np.float32)


def power_spectra(frames: Floats) -> Floats:
    """Padded to twice the window, so that they give the true autocorrelation."""
    centred = frames - frames.mean(axis=1, keepdims=True)
    spectra: Floats = np.abs(np.fft.rfft(centred * _TAPER, 2 * WINDOW)) ** 2
    return spectra


def is_voiced(spectra: Floats) -> NDArray[np.bool_]:
    lags = slice(SAMPLE_RATE // HIGHEST_F0_HZ, SAMPLE_RATE // LOWEST_F0_HZ)
    correlation = np.fft.irfft(spectra)
    taper = np.correlate(_TAPER, _TAPER, "full")[WINDOW - 1 :]
    strongest = (correlation[:, lags] * taper[0] / taper[lags]).max(axis=1)
    voiced: NDArray[np.bool_] = strongest > _PERIODIC * correlation[:, 0] + 1e-8
    return voiced
