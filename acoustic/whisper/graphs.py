"""Whisper's encoder and decoder as int8 ONNX graphs that take up where their last run stopped.

Both work on a few new positions, and attend to the keys and values of older ones, which are inputs.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.checkpoint import Checkpoint, Weights, layer_of

# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, and eight-bit weights overflow them.
_WEIGHT_LIMIT = 63
_LAST_ROW = 2**31 - 1


def write_graphs(checkpoint: Checkpoint, folder: Path) -> None:
    weights, config = Weights(checkpoint), checkpoint.config
    _encoder(_Graph(weights, config["encoder_attention_heads"]), config).save(folder / "encoder.onnx")
    _decoder(_Graph(weights, config["decoder_attention_heads"]), config).save(folder / "decoder.onnx")
    # Outside the graph the table is memory-mapped, so only the rows of words that were said take memory.
    np.save(folder / "embeddings.npy", weights["decoder.embed_tokens.weight"].astype(np.float16))


def _encoder(graph: "_Graph", config: dict[str, Any]) -> "_Graph":
    """From `mel` and the frames' `positions`, their keys and values for both the encoder and the decoder."""
    hidden = graph.convolutions(graph.input("mel", 1, config["num_mel_bins"], None))
    # The mel may begin early, to give the convolutions their context.
    positions = graph.input("positions", None, element=TensorProto.INT64)
    hidden = graph.rows_from(hidden, graph.op("Neg", graph.op("Shape", positions)))
    hidden = graph.op("Add", hidden, graph.lookup("encoder.embed_positions", positions))
    bias = graph.input("self_bias", None)
    for layer in range(config["encoder_layers"]):
        hidden = graph.self_attention(hidden, f"encoder.layers.{layer}", layer, bias)
        hidden = graph.feed_forward(hidden, f"encoder.layers.{layer}")
    hidden = graph.norm(hidden, "encoder.layer_norm")
    for layer in range(config["decoder_layers"]):
        name = f"decoder.layers.{layer}.encoder_attn"
        keys, values = graph.project_to_heads(hidden, f"{name}.k_proj", f"{name}.v_proj")
        graph.output(keys, f"cross_keys{layer}")
        graph.output(values, f"cross_values{layer}")
    return graph


def _decoder(graph: "_Graph", config: dict[str, Any]) -> "_Graph":
    """From `embedded` tokens, their keys and values, where they listen, and logits from row `first` on."""
    positions = graph.input("positions", None, element=TensorProto.INT64)
    hidden = graph.op(
        "Add", graph.input("embedded", None, None), graph.lookup("decoder.embed_positions", positions)
    )
    self_bias, cross_bias = graph.input("self_bias", None, None), graph.input("cross_bias", None)
    aligning = []
    for layer in range(config["decoder_layers"]):
        name = f"decoder.layers.{layer}"
        hidden = graph.self_attention(hidden, name, layer, self_bias)
        normed = graph.norm(hidden, f"{name}.encoder_attn_layer_norm")
        (queries,) = graph.project_to_heads(normed, f"{name}.encoder_attn.q_proj")
        keys, values = graph.memory(f"cross_keys{layer}"), graph.memory(f"cross_values{layer}")
        heard, attention = graph.attend(queries, keys, values, cross_bias, f"{name}.encoder_attn")
        hidden = graph.feed_forward(graph.op("Add", hidden, heard), name)
        if chosen := [head for at, head in config["alignment_heads"] if at == layer]:
            aligning.append(graph.op("Gather", attention, graph.integers(*chosen)))
    hidden = graph.norm(
        graph.rows_from(hidden, graph.input("first", None, element=TensorProto.INT64)), "decoder.layer_norm"
    )
    graph.output(graph.product(hidden, *layer_of(graph.weights, "decoder.embed_tokens")), "logits")
    heads = graph.op("Concat", *aligning, axis=0)
    graph.output(graph.op("ReduceMean", heads, graph.integers(0), keepdims=0), "attention")
    return graph


class _Graph:
    """Builds a graph from named Whisper weights. Methods take and return the names of tensors."""

    def __init__(self, weights: Weights, heads: int) -> None:
        self.weights = weights
        self._heads = heads
        self._width = len(weights["encoder.layer_norm.bias"])
        self._graph = helper.make_graph([], "whisper", [], [])
        self._norm_of: dict[str, str] = {}

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(self._graph, opset_imports=opsets, ir_version=9), path)

    def input(self, name: str, *shape: int | None, element: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def memory(self, name: str) -> str:
        return self.input(name, None, self._heads, self._width // self._heads)

    def output(self, tensor: str, name: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [tensor], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def rows_from(self, tensor: str, first: str) -> str:
        return self.op("Slice", tensor, first, self.integers(_LAST_ROW), self.integers(0))

    def lookup(self, name: str, rows: str) -> str:
        return self.op("Gather", self.constant(self.weights[f"{name}.weight"]), rows)

    def norm(self, hidden: str, name: str) -> str:
        """Its scale and shift go into the products that follow: a few large ones coarsen every channel."""
        normed = self.op("LayerNormalization", hidden, self.constant(np.ones(self._width, np.float32)))
        self._norm_of[normed] = name
        return normed

    def linear(self, hidden: str, *names: str) -> str:
        """The named layers side by side in one product."""
        matrices, biases = [], []
        for name in names:
            matrix, bias = layer_of(self.weights, name)
            gain = (self._width // self._heads) ** -0.5 if name.endswith("q_proj") else 1.0
            matrices.append(matrix * gain)
            biases.append(bias * gain)
        return self.product(hidden, np.concatenate(matrices), np.concatenate(biases))

    def product(self, hidden: str, matrix: Floats, bias: Floats) -> str:
        """Quantised per output channel, in place."""
        if norm := self._norm_of.get(hidden):
            scale, shift = layer_of(self.weights, norm)
            bias = bias + matrix @ shift
            matrix *= scale
        scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12) / _WEIGHT_LIMIT
        matrix /= scales[:, None]
        quantised = np.rint(matrix, out=matrix).astype(np.int8).T
        operands = self.constant(quantised), self.constant(scales), "", self.constant(bias)
        return self.op("DynamicQuantizeMatMul", hidden, *operands, domain="com.microsoft")

    def convolutions(self, mel: str) -> str:
        """The second is a product over every other triple of rows, which can be quantised."""
        kernel, bias = map(self.constant, layer_of(self.weights, "encoder.conv1"))
        hidden = self.op(
            "Squeeze", self.op("Gelu", self.op("Conv", mel, kernel, bias, pads=[1, 1])), self.integers(0)
        )
        rows = self.op("Pad", self.op("Transpose", hidden), self.integers(1, 0, 0, 0))
        triples = [
            self.op("Slice", rows, *map(self.integers, (first, end, 0, 2)))
            for first, end in ((0, -2), (1, -1), (2, _LAST_ROW))
        ]
        wide, bias_row = layer_of(self.weights, "encoder.conv2")
        flat = wide.transpose(0, 2, 1).reshape(len(wide), -1)
        return self.op("Gelu", self.product(self.op("Concat", *triples, axis=1), flat, bias_row))

    def project_to_heads(self, hidden: str, *names: str) -> list[str]:
        """One tensor of positions by heads by channels for each named layer."""
        shape = self.integers(0, len(names) * self._heads, self._width // self._heads)
        stacked = self.op("Reshape", self.linear(hidden, *names), shape)
        if len(names) == 1:
            return [stacked]
        self._graph.node.append(helper.make_node("Split", [stacked], names, axis=1, num_outputs=len(names)))
        return list(names)

    def attend(self, queries: str, keys: str, values: str, bias: str, name: str) -> tuple[str, str]:
        # `transBatch` reads each head's rows where they lie, without a transposed copy.
        by_head = partial(self.op, "FusedMatMul", transBatchB=1, domain="com.microsoft")
        attention = self.op("Softmax", self.op("Add", by_head(queries, keys, transBatchA=1, transB=1), bias))
        mixed = self.op("Transpose", by_head(attention, values), perm=[1, 0, 2])
        rows = self.op("Reshape", mixed, self.integers(0, self._width))
        return self.linear(rows, f"{name}.out_proj"), attention

    def self_attention(self, hidden: str, name: str, layer: int, bias: str) -> str:
        normed = self.norm(hidden, f"{name}.self_attn_layer_norm")
        queries, *new = self.project_to_heads(normed, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        joined = []
        for part, tensor in zip(("keys", "values"), new, strict=True):
            self.output(tensor, f"new_{part}{layer}")
            joined.append(self.op("Concat", self.memory(f"past_{part}{layer}"), tensor, axis=0))
        keys, values = joined
        return self.op("Add", hidden, self.attend(queries, keys, values, bias, f"{name}.self_attn")[0])

    def feed_forward(self, hidden: str, name: str) -> str:
        wide = self.op("Gelu", self.linear(self.norm(hidden, f"{name}.final_layer_norm"), f"{name}.fc1"))
        return self.op("Add", hidden, self.linear(wide, f"{name}.fc2"))
