"""The linear-chain CRF of Dutrey et al., with rough-copy features."""

from collections.abc import Sequence

import numpy as np
import pycrfsuite

from disfl_stream.models.features import Window
from disfl_stream.models.roles import Role, Scores

_WORD_REACH = 2
# Features that tell more together than apart, which a linear model cannot find by itself.
_CONJUNCTIONS = (
    ("square", "mark"),
    ("square", "pause_after"),
    ("square", "sort"),
    ("same_next", "pair_next"),
    ("same_next", "mark"),
    ("same_next", "filled"),
    ("like_next", "sort"),
    ("like_next", "same_next"),
    ("pause_after", "stretch"),
)
_WITH_THE_WORD = ("square", "same_next", "same_last", "mark", "filled")


class Crf:
    """crfsuite keeps state between calls, so each stream has its own instance over the same bytes."""

    def __init__(self, weights: bytes) -> None:
        self._weights = weights  # crfsuite reads them in place
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(weights)
        self._roles = [(label, Role[label]) for label in self._tagger.labels()]

    def score(self, windows: Sequence[Window]) -> list[Scores]:
        return [self._score(window) for window in windows]

    def _score(self, window: Window) -> Scores:
        self._tagger.set(attributes(window))
        roles = np.zeros((len(window.keys), len(Role)), np.float32)
        for label, role in self._roles:
            roles[:, role] = [self._tagger.marginal(label, index) for index in range(len(roles))]
        return Scores(roles)


def attributes(window: Window) -> list[list[str]]:
    """Each word's attributes, as crfsuite takes them."""
    features = window.features
    keys = ["^"] * _WORD_REACH + window.keys + ["$"] * _WORD_REACH
    own = [
        [f"{name}={values[at]}" for name, values in features.items() if values[at]]
        for at in range(len(window.keys))
    ]
    pairs = [(one, two) for one, two in _CONJUNCTIONS if one in features and two in features]
    rows = []
    for at, key in enumerate(window.keys):
        second_last, last, _, following, second_next = keys[at : at + 2 * _WORD_REACH + 1]
        row = [
            "bias",
            f"w={key}",
            f"w-1={last}",
            f"w-2={second_last}",
            f"w+1={following}",
            f"w+2={second_next}",
        ]
        row += [f"w-1,w={last} {key}", f"w,w+1={key} {following}", f"w+1,w+2={following} {second_next}"]
        row += [f"prefix={key[:3]}", f"suffix={key[-3:]}", *own[at]]
        if at:
            row += [f"-1:{attribute}" for attribute in own[at - 1]]
        if at + 1 < len(own):
            row += [f"+1:{attribute}" for attribute in own[at + 1]]
        row += [
            f"{one},{two}={features[one][at]},{features[two][at]}" for one, two in pairs if features[one][at]
        ]
        row += [
            f"w,{name}={key} {features[name][at]}"
            for name in _WITH_THE_WORD
            if name in features and features[name][at]
        ]
        rows.append(row)
    return rows
