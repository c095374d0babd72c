"""A weighted choice."""

import random
from collections.abc import Mapping
from typing import TypeVar

_Item = TypeVar("_Item")


def draw(weights: Mapping[_Item, float], rng: random.Random) -> _Item:
    return rng.choices(list(weights), list(weights.values()))[0]
