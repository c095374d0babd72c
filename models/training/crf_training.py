"""Training the CRF on the same windows as the network."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pycrfsuite

from disfl_stream.models.crf import attributes
from disfl_stream.models.training.sampling import Example

ITERATIONS = 80


class Penalties(NamedTuple):
    """On the sum of the weights' sizes, and of their squares."""

    c1: float = 1.0
    c2: float = 1.0


USUAL_PENALTIES = Penalties()


class _Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
    def __init__(self, report: Callable[[int, float], None], penalties: Penalties) -> None:
        parameters = penalties._asdict() | {"max_iterations": ITERATIONS, "feature.minfreq": 2}
        super().__init__("lbfgs", parameters, verbose=False)
        self._report = report

    def message(self, message: str) -> None:
        if self.logparser.feed(message) == "iteration":
            self._report(self.logparser.last_iteration["num"], self.logparser.last_iteration["loss"])


def train_crf(
    examples: Iterator[Example],
    words: int,
    path: Path,
    report: Callable[[int, float], None],
    penalties: Penalties = USUAL_PENALTIES,
) -> None:
    """`report` gets the number of each iteration and its loss."""
    trainer = _Trainer(report, penalties)
    while words > 0:
        example = next(examples)
        words -= len(example.tokens)
        # crfsuite cannot leave a word unlabelled, so a window is split around those in doubt.
        pairs = zip(attributes(example.window), example.tokens, strict=True)
        for is_sure, group in groupby(pairs, key=lambda pair: pair[1].is_sure):
            if is_sure:
                rows, tokens = zip(*group, strict=True)
                trainer.append(rows, [token.role.name for token in tokens])
    trainer.train(str(path))
