"""Bootstrap intervals of F1."""

import random
from collections.abc import Iterable, Sequence
from statistics import quantiles

from disfl_stream.models.training.scoring import Tally, total

_RESAMPLES = 1000


def resampled_f1(tallies: Sequence[Tally]) -> list[float]:
    """The draws are the same every time, so two taggers' scores on one test can be compared in pairs."""
    rng = random.Random(0)
    return [total(rng.choices(tallies, k=len(tallies))).f1() for _ in range(_RESAMPLES)]


def middle_95(values: Iterable[float]) -> list[float]:
    cuts = quantiles(values, n=40)
    return [round(cuts[0], 1), round(cuts[-1], 1)]
