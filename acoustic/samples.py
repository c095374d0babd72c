"""The one form that audio takes inside: float32, mono, 16 kHz."""

import numpy as np
from numpy.typing import NDArray

from disfl_stream.acoustic.words import Seconds

Floats = NDArray[np.float32]

SAMPLE_RATE = 16_000
NO_SAMPLES: Floats = np.zeros(0, np.float32)


def to_samples(seconds: Seconds) -> int:
    return round(seconds * SAMPLE_RATE)


def to_seconds(samples: int) -> Seconds:
    return samples / SAMPLE_RATE
