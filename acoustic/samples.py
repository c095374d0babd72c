"""The one form that audio takes inside: float32, mono, 16 kHz."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds

Floats = NDArray[np.float32]

SAMPLE_RATE = 16_000
NO_SAMPLES: Floats = np.zeros(0, np.float32)
_LOUDEST = 64.0  # Mixing can overshoot 1, but not by this much.


def to_samples(seconds: Seconds) -> int:
    return round(seconds * SAMPLE_RATE)


def to_seconds(samples: int) -> Seconds:
    return samples / SAMPLE_RATE


def checked(samples: ArrayLike) -> Floats:
    try:
        array = np.asarray(samples)
    except ValueError:
        raise InputError("Samples must be one row of floats, not rows of different lengths.") from None
    if array.ndim != 1 or array.dtype.kind != "f":
        raise InputError(f"Samples must be one row of floats, not {array.dtype} with shape {array.shape}.")
    if not np.abs(array).max(initial=0) <= _LOUDEST:
        raise InputError("Samples must be numbers between -1 and 1. Is the encoding right?")
    return array.astype(np.float32, copy=False)


def from_int16(values: ArrayLike) -> Floats:
    return np.multiply(values, 1 / 32768, dtype=np.float32)


def frames_of(samples: Floats, length: int, hop: int) -> Floats:
    """Overlapping windows, one in each row."""
    if len(samples) < length:
        return np.zeros((0, length), np.float32)
    return np.lib.stride_tricks.sliding_window_view(samples, length)[::hop]
