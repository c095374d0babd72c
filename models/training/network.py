"""Ghosh et al.'s network: an encoder, a gated GCN over the parse, and a classifier of spans."""

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from disfl_stream.models.parsing import RELATIONS
from disfl_stream.models.training.heads import CrfLayer, LinearSpanHead, SpanHead, word_head
from disfl_stream.models.training.settings import Architecture

_GRAPH_WIDTH = 96
_SPAN_HEADS = {"span": SpanHead, "linear-span": LinearSpanHead}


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
        head = architecture.head
        self.word_head = word_head(width) if "words" in architecture.outputs else None
        self.span_head = _SPAN_HEADS[head](width) if "spans" in architecture.outputs else None
        self.crf_layer = CrfLayer() if head == "token-crf" else None

    def forward(
        self,
        pieces: Tensor,
        piece_mask: Tensor,
        features: Tensor,
        first_pieces: Tensor,
        relations: Tensor,
        heads: Tensor,
        roles: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """Logits of the role of each word, and of each start and length. Training gives the true `roles`."""
        embedded = self.encoder.get_input_embeddings()(pieces) + self.features(features).sum(dim=2)
        padding = (1.0 - piece_mask[:, None, None, :].to(embedded.dtype)) * -1e4
        encoded = self.encoder(inputs_embeds=embedded, attention_mask=padding).last_hidden_state
        words = encoded.gather(1, first_pieces[..., None].expand(-1, -1, encoded.shape[2]))
        if self.graph is not None:
            words = torch.cat([words, self.graph(words, relations, heads)], dim=2)
        is_word = first_pieces > 0
        words = words * is_word[..., None]  # so that no span's score depends on padding
        logits = {}
        if self.word_head is not None:
            logits["words"] = self.word_head(words)
        if self.crf_layer is not None:
            logits["words"] = self.crf_layer(logits["words"], is_word, roles)
        if self.span_head is not None:
            logits["spans"] = self.span_head(words)
        return logits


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
