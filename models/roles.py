"""The classes that the models predict, and the form of their predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from disfl_stream.models.features import Window


class Role(IntEnum):
    """A label, with the reparandum divided by kind. Fillers need no model."""

    FLUENT = 0
    REPETITION = 1
    RESTART = 2
    CORRECTION = 3
    EDIT = 4
    MARKER = 5
    REPAIR = 6

    @property
    def is_reparandum(self) -> bool:
        return Role.REPETITION <= self <= Role.CORRECTION


REPARANDA = slice(Role.REPETITION, Role.CORRECTION + 1)


class Candidate(NamedTuple):
    """The words from `start` up to `stop` are one whole reparandum, with probability `p`."""

    p: float
    start: int
    stop: int


@dataclass(frozen=True, slots=True)
class Scores:
    roles: NDArray[np.float32]  # each word's probability of each role
    candidates: list[Candidate] | None = None  # None from a model that scores words, not spans


class Model(Protocol):
    def score(self, windows: Sequence[Window]) -> list[Scores]: ...


def copied_length(reparandum: Sequence[str], following: Sequence[str]) -> int:
    """How many following words the reparandum only tries out ("on the on + on the"); 0 if it says more."""
    at = longest = 0
    for key in reparandum:
        if at < len(following) and _is_attempt(key, following[at]):
            at += 1
        elif following and _is_attempt(key, following[0]):
            at = 1
        else:
            return 0
        longest = max(longest, at)
    return longest


def _is_attempt(key: str, target: str) -> bool:
    return key == target or (key.endswith("-") and target.startswith(key[:-1]))
