"""Finds an "uh" that Whisper did not write: a long, steady, voiced stretch that no word accounts for."""

import numpy as np

from disfl_stream.acoustic.samples import Floats, frames_of, to_samples
from disfl_stream.acoustic.voicing import HOP, WINDOW, is_voiced, power_spectra

SHORTEST_S = 0.24
_BAND_EDGES = (8, 32, 56, 88, 128, 176, 240, 320)  # in bins of 12.5 Hz: wide enough to hide the harmonics
_COMPARED_FRAMES = 5
_STEADY_DB = 3.0


def holds_filled_pause(samples: Floats) -> bool:
    needed = (to_samples(SHORTEST_S) - WINDOW) // HOP + 1 - _COMPARED_FRAMES
    frames = frames_of(samples, WINDOW, HOP)
    if len(frames) < needed + _COMPARED_FRAMES:
        return False
    spectra = power_spectra(frames)
    bands = np.add.reduceat(spectra, _BAND_EDGES, axis=1)[:, :-1]
    # Bands far below the strongest hold only noise, which is never steady.
    levels_db = 10 * np.log10(bands + 1e-3 * bands.max(axis=1, keepdims=True) + 1e-12)
    change_db = np.abs(levels_db[_COMPARED_FRAMES:] - levels_db[:-_COMPARED_FRAMES]).mean(axis=1)
    voiced = is_voiced(spectra)
    held = voiced[_COMPARED_FRAMES:] & voiced[:-_COMPARED_FRAMES] & (change_db < _STEADY_DB)
    return bool(np.convolve(held, np.ones(needed), "valid").max() >= needed)
