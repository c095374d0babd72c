"""Windows as arrays for the network, and its output as scores. Training and serving both use these."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from disfl_stream.models.features import SIZES, Window
from disfl_stream.models.parsing import Tree
from disfl_stream.models.roles import REPARANDA, Candidate, Role, Scores

LONGEST_SPAN = 20
_MOST_PIECES = 4  # of one word, so that an address or a hash cannot fill the window
_LEAST_CANDIDATE_P = 0.02
_NOT_LETTERS = re.compile(r"[\W_]+")

Arrays = dict[str, NDArray[np.int64]]


class InputEncoder:
    def __init__(self, tokenizer: Tokenizer, feature_names: Sequence[str]) -> None:
        tokenizer.no_padding()
        self._tokenizer = tokenizer
        self._first, self._last = tokenizer.encode("").ids
        self._names = list(feature_names)
        # All features share one embedding table, whose row 0 stands for "absent".
        self._offsets = np.cumsum([0, *(SIZES[name] for name in self._names)])[:-1]
        self._pieces = lru_cache(maxsize=1 << 15)(self._split)

    def length(self, window: Window) -> int:
        return 2 + sum(len(self._pieces(key)) for key in window.keys)

    def encode(self, windows: Sequence[Window], trees: Sequence[Tree]) -> Arrays:
        by_piece = len(windows), max(map(self.length, windows))
        by_word = len(windows), max(len(window.keys) for window in windows)
        arrays = {name: np.zeros(by_piece, np.int64) for name in ("pieces", "piece_mask")}
        arrays["features"] = np.zeros((*by_piece, len(self._names)), np.int64)
        arrays |= {name: np.zeros(by_word, np.int64) for name in ("first_pieces", "relations")}
        arrays["heads"] = np.tile(np.arange(by_word[1], dtype=np.int64), (len(windows), 1))
        for row, (window, tree) in enumerate(zip(windows, trees, strict=True)):
            words = [self._pieces(key) for key in window.keys]
            pieces = [self._first, *(piece for word in words for piece in word), self._last]
            firsts = np.cumsum([1, *map(len, words[:-1])])
            values = np.array([window.features[name] for name in self._names], np.int64)
            values = values.reshape(len(self._names), len(words)).T
            arrays["pieces"][row, : len(pieces)] = pieces
            arrays["piece_mask"][row, : len(pieces)] = 1
            arrays["features"][row, firsts] = np.where(values > 0, values + self._offsets, 0)
            arrays["first_pieces"][row, : len(words)] = firsts
            arrays["heads"][row, : len(words)] = tree.heads
            arrays["relations"][row, : len(words)] = tree.relations
        return arrays

    def _split(self, key: str) -> list[int]:
        # Apostrophes and hyphens would be a tenth of all pieces, and tell nothing that the rest do not.
        ids: list[int] = self._tokenizer.encode(_NOT_LETTERS.sub(" ", key), add_special_tokens=False).ids
        return ids[:_MOST_PIECES] or [self._last]


def read_outputs(windows: Sequence[Window], outputs: Mapping[str, NDArray[np.float32]]) -> list[Scores]:
    """`outputs`: the role probabilities of `words`, of `spans` by start and length, or of both."""
    counts = [len(window.keys) for window in windows]
    if "spans" not in outputs:
        return [Scores(roles[:count]) for roles, count in zip(outputs["words"], counts, strict=True)]
    by_span = outputs["spans"]
    width = by_span.shape[1]
    stops = np.arange(width)[:, None] + np.arange(1, LONGEST_SPAN + 1)
    by_span = by_span * (stops <= np.array(counts)[:, None, None])[..., None]

    # A word's role is that of whichever span covers it.
    reaching = np.cumsum(by_span[:, :, ::-1], axis=2)[:, :, ::-1]
    covered = np.zeros_like(by_span[:, :, 0])
    for offset in range(min(LONGEST_SPAN, width)):
        covered[:, offset:] += reaching[:, : width - offset, offset]
    covered[..., Role.FLUENT] = np.maximum(1 - covered[..., 1:].sum(axis=2), 0)
    roles = covered / covered.sum(axis=2, keepdims=True)
    if "words" in outputs:
        roles = (roles + outputs["words"]) / 2

    scores = []
    for row, whole in enumerate(by_span[..., REPARANDA].sum(axis=3)):
        candidates = [
            Candidate(float(whole[start, extra]), start, start + extra + 1)
            for start, extra in np.argwhere(whole > _LEAST_CANDIDATE_P).tolist()
        ]
        scores.append(Scores(roles[row, : counts[row]], candidates))
    return scores
