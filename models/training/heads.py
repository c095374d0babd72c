"""The network's last layers: from each word's vector to the logits of words and of spans."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from disfl_stream.models.inputs import LONGEST_SPAN
from disfl_stream.models.roles import Role
from disfl_stream.models.tagging import WINDOW_WORDS

_SPAN_WIDTH = 96
_LENGTH_WIDTH = 300
# Few words are disfluent and very few spans, so each head starts out expecting that.
_FLUENT_WORD_LOGIT = 4.0
_FLUENT_SPAN_LOGIT = 7.0
_IMPOSSIBLE = -1e4


def word_head(width: int) -> nn.Linear:
    return _classifier(width, _FLUENT_WORD_LOGIT)


class LinearSpanHead(nn.Module):
    """The paper's head: one linear layer over a span's first word, its last word and its length."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = _classifier(width, _FLUENT_SPAN_LOGIT)
        self.last = nn.Linear(width, len(Role), bias=False)
        self.lengths = nn.Parameter(torch.randn(LONGEST_SPAN, _LENGTH_WIDTH))
        self.length = nn.Linear(_LENGTH_WIDTH, len(Role), bias=False)

    def forward(self, words: Tensor) -> Tensor:
        logits: Tensor = self.first(words)[:, :, None] + _by_length(self.last(words))
        return logits + functional.linear(self.lengths, self.length.weight)


class SpanHead(nn.Module):
    """With a linear head, no start can prefer one end to another.

    A hidden layer can, and a product lets the first word be compared with the word after the span, where a
    repair would begin.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 4 * _SPAN_WIDTH, bias=False)
        self.lengths = nn.Parameter(torch.zeros(LONGEST_SPAN, _SPAN_WIDTH))
        self.classify = _classifier(_SPAN_WIDTH, _FLUENT_SPAN_LOGIT)

    def forward(self, words: Tensor) -> Tensor:
        first, query, last, key = self.project(words).split(_SPAN_WIDTH, dim=2)
        spans = first[:, :, None] + _by_length(last) + query[:, :, None] * _by_length(key, 1) + self.lengths
        logits: Tensor = self.classify(spans.relu())
        return logits


class CrfLayer(nn.Module):
    """A linear chain over the words' roles, which starts from `FLUENT`."""

    def __init__(self) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(len(Role), len(Role)))

    def forward(self, logits: Tensor, is_word: Tensor, roles: Tensor | None) -> Tensor:
        """Logits of each word's marginal or, given the true `roles`, of its role after the true one before.

        The cross-entropy of the latter sums to the chain's negative log-likelihood.
        """
        # Padding adds the same weight to every path.
        steps = (self.transitions + logits[:, :, None]) * is_word[..., None, None]
        onward = _running_products(steps.flip(1).transpose(2, 3)).logsumexp(dim=2).flip(1)
        after = functional.pad(onward[:, 1:], (0, 0, 0, 1))
        if roles is None:
            return _running_products(steps)[:, :, int(Role.FLUENT)] + after
        before = functional.pad(roles[:, :-1], (1, 0), value=Role.FLUENT)
        return self.transitions[before] + logits + after


def _running_products(steps: Tensor) -> Tensor:
    """Matrix products in log space, from the first word to each. Doubling needs no loop that ONNX lacks."""
    windows, count = steps.shape[:2]
    identity = (1 - torch.eye(len(Role), device=steps.device)) * _IMPOSSIBLE
    for doubling in range(math.ceil(math.log2(WINDOW_WORDS))):
        earlier = torch.cat([identity.expand(windows, 1 << doubling, -1, -1), steps], dim=1)[:, :count]
        steps = (earlier[..., None] + steps[:, :, None]).logsumexp(dim=3)
    return steps


def _by_length(words: Tensor, beyond: int = 0) -> Tensor:
    """For each start and length, the vector of the span's last word, or of one `beyond` it."""
    starts, extras = (torch.arange(count, device=words.device) for count in (words.shape[1], LONGEST_SPAN))
    return functional.pad(words, (0, 0, 0, LONGEST_SPAN))[:, starts[:, None] + extras + beyond]


def _classifier(width: int, fluent_logit: float) -> nn.Linear:
    layer = nn.Linear(width, len(Role))
    with torch.no_grad():
        layer.bias.zero_()[Role.FLUENT] = fluent_logit
    return layer
