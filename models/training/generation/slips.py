"""What a slip of the tongue is, and where slips go, in any language."""

import random
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from disfl_stream.models.training.chance import draw

_TRIES_A_SLIP = 4


class Slip(NamedTuple):
    """`words` are said, and taken back, just before the sentence's word `at`."""

    at: int
    words: list[str]
    repair_words: int
    edit_chance: float = 0.0
    filler_chance: float = 0.35


Maker = Callable[[list[str], random.Random], Slip | None]


def choose_slips(
    words: list[str], makers: Mapping[Maker, int], count: int, rng: random.Random
) -> Iterator[Slip]:
    """Up to `count` slips. Each is to the left of the one before, so that the places of the words hold."""
    for _ in range(_TRIES_A_SLIP * count):
        if not count or len(words) < 2:
            return
        slip = draw(makers, rng)(words, rng)
        if slip is not None and slip.words:
            yield slip
            words, count = words[: slip.at], count - 1


def cut_off(words: list[str], rng: random.Random) -> Slip | None:
    target = rng.randrange(len(words))
    if len(words[target]) < 4 or not words[target].isalpha():
        return None
    at = max(target - rng.choice((0, 0, 0, 1, 2)), 0)
    stump = words[target][: rng.randint(1, min(len(words[target]) - 2, 6))] + "-"
    return Slip(at, [*words[at:target], stump], target - at + 1)
