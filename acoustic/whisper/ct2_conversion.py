"""A Hugging Face Whisper checkpoint in CTranslate2's format, without torch."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from disfl_stream.acoustic.whisper.checkpoint import Checkpoint, Weights, layer_of


def write_ctranslate2(checkpoint: Checkpoint, folder: Path) -> None:
    config, weights = checkpoint.config, Weights(checkpoint)
    sizes = (
        config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads")
    )
    spec = WhisperSpec(*sizes)
    for half in ("encoder", "decoder"):
        stack = getattr(spec, half)
        stack.position_encodings.encodings = weights[f"{half}.embed_positions.weight"]
        _fill_norm(stack.layer_norm, weights, f"{half}.layer_norm")
        for index, layer in enumerate(stack.layer):
            _fill_layer(layer, weights, f"{half}.layers.{index}")
    _fill_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    ids = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    timestamps = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.alignment_heads = config["alignment_heads"]
    spec.config.lang_ids = sorted(config.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        if (checkpoint.folder / name).is_file():
            shutil.copyfile(checkpoint.folder / name, folder / name)


def _fill_layer(layer: Any, weights: Weights, name: str) -> None:
    attentions = [(layer.self_attention, "self_attn", [("q", "k", "v"), ("out",)])]
    if name.startswith("decoder"):
        attentions.append((layer.attention, "encoder_attn", [("q",), ("k", "v"), ("out",)]))
    for attention, kind, fused in attentions:
        _fill_norm(attention.layer_norm, weights, f"{name}.{kind}_layer_norm")
        for linear, parts in zip(attention.linear, fused, strict=True):
            _fill_linear(linear, weights, *(f"{name}.{kind}.{part}_proj" for part in parts))
    _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    linear.weight, linear.bias = (
        np.concatenate(part) for part in zip(*(layer_of(weights, n) for n in names), strict=True)
    )


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = layer_of(weights, name)
