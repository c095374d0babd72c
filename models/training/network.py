"""Ghosh et al.'s network: an encoder, a gated GCN over the parse, and a classifier of spans."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from disfl_stream.models.inputs import LONGEST_SPAN
from disfl_stream.models.parsing import RELATIONS
from disfl_stream.models.roles import Role
from disfl_stream.models.training.settings import Architecture

_GRAPH_WIDTH = 96
_SPAN_WIDTH = 96
# Few words are disfluent and very few spans, so each head starts out expecting that.
_FLUENT_WORD_LOGIT = 4.0
_FLUENT_SPAN_LOGIT = 7.0


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, architecture: Architecture) -> None:
        super().__init__()
        self.encoder = encoder
        embeddings = encoder.get_input_embeddings()
        assert isinstance(embeddings, nn.Embedding)
        # Half of all weights, and the half that a small corpus would overfit first.
        embeddings.requires_grad_(False)
        rows = 1 + sum(architecture.feature_sizes.values())
        self.features = nn.Embedding(rows, embeddings.embedding_dim, padding_idx=0)
        nn.init.zeros_(self.features.weight)
        width = encoder.config.hidden_size
        self.graph = _GatedGraph(width) if architecture.gcn else None
        width += _GRAPH_WIDTH * architecture.gcn
        self.word_head = _classifier(width, _FLUENT_WORD_LOGIT)
        self.span_head = _SpanHead(width) if architecture.spans else None

    def forward(
        self,
        pieces: Tensor,
        piece_mask: Tensor,
        features: Tensor,
        first_pieces: Tensor,
        relations: Tensor,
        heads: Tensor,
    ) -> tuple[Tensor, ...]:
        """Logits of each word's role and, with a span head, of the role of each start and length."""
        embedded = self.encoder.get_input_embeddings()(pieces) + self.features(features).sum(dim=2)
        padding = (1.0 - piece_mask[:, None, None, :].to(embedded.dtype)) * -1e4
        encoded = self.encoder(inputs_embeds=embedded, attention_mask=padding).last_hidden_state
        words = encoded.gather(1, first_pieces[..., None].expand(-1, -1, encoded.shape[2]))
        if self.graph is not None:
            words = torch.cat([words, self.graph(words, relations, heads)], dim=2)
        words = words * (first_pieces > 0)[..., None]  # so that no span's score depends on padding
        if self.span_head is None:
            return (self.word_head(words),)
        return self.word_head(words), self.span_head(words)


class _GatedGraph(nn.Module):
    """Two graph convolutions along the arcs of the tree, in both directions, and a gate on their result."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, _GRAPH_WIDTH)
        self.relations = nn.Embedding(len(RELATIONS), _GRAPH_WIDTH)
        nn.init.normal_(self.relations.weight, std=0.2)
        self.layers = nn.ModuleList(nn.Linear(3 * _GRAPH_WIDTH, _GRAPH_WIDTH) for _ in range(2))
        self.gate = nn.Linear(width + _GRAPH_WIDTH, _GRAPH_WIDTH)

    def forward(self, words: Tensor, relations: Tensor, heads: Tensor) -> Tensor:
        places = torch.arange(words.shape[1], device=words.device)
        to_head = ((heads[:, :, None] == places) & (places[:, None] != places)).to(words.dtype)
        to_children = to_head.transpose(1, 2)
        to_children = to_children / to_children.sum(dim=2, keepdim=True).clamp(min=1)
        nodes = self.narrow(words) + self.relations(relations)
        for layer in self.layers:
            nodes = layer(torch.cat([nodes, to_head @ nodes, to_children @ nodes], dim=2)).relu()
        gated: Tensor = nodes * self.gate(torch.cat([words, nodes], dim=2)).sigmoid()
        return gated


class _SpanHead(nn.Module):
    """A span is its first word, its last word and its length.

    The paper classifies that linearly, so no start can prefer one end to another. A hidden layer can, and a
    product lets the first word be compared with the word after the span, where a repair would begin.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 4 * _SPAN_WIDTH, bias=False)
        self.lengths = nn.Parameter(torch.zeros(LONGEST_SPAN, _SPAN_WIDTH))
        self.classify = _classifier(_SPAN_WIDTH, _FLUENT_SPAN_LOGIT)

    def forward(self, words: Tensor) -> Tensor:
        first, query, last, key = self.project(words).split(_SPAN_WIDTH, dim=2)
        count = words.shape[1]
        ends = torch.arange(count, device=words.device)[:, None] + torch.arange(
            LONGEST_SPAN, device=words.device
        )
        last, key = (functional.pad(part, (0, 0, 0, LONGEST_SPAN)) for part in (last, key))
        spans = first[:, :, None] + last[:, ends] + query[:, :, None] * key[:, ends + 1] + self.lengths
        logits: Tensor = self.classify(spans.relu())
        return logits


def _classifier(width: int, fluent_logit: float) -> nn.Linear:
    layer = nn.Linear(width, len(Role))
    with torch.no_grad():
        layer.bias.zero_()[Role.FLUENT] = fluent_logit
    return layer
