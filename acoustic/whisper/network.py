"""Runs the ONNX graphs. It keeps no state, so any number of streams share it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper.feature_extractor import FeatureExtractor

from disfl_stream.acoustic.samples import Floats

# The keys and the values of each layer in turn, each as positions by heads by channels.
Memory = list[Floats]


class Network:
    def __init__(self, folder: Path, threads: int = 1, keeps_buffers: bool = True) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.enable_cpu_mem_arena = keeps_buffers
        options.enable_mem_pattern = False  # No two passes have the same shapes.
        self._encoder, self._decoder = (
            onnxruntime.InferenceSession(folder / f"{half}.onnx", options, ["CPUExecutionProvider"])
            for half in ("encoder", "decoder")
        )
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._encoder_past, self.no_frames = _memory_inputs(self._encoder, "past")
        self._decoder_past, self.no_tokens = _memory_inputs(self._decoder, "past")
        self._cross, _ = _memory_inputs(self._decoder, "cross")
        self.mel = FeatureExtractor(feature_size=self._encoder.get_inputs()[0].shape[1])

    def encode(self, mel: Floats, positions: range, past: Memory, bias: Floats) -> tuple[Memory, Memory]:
        """The new frames as the encoder attends to them, and as the decoder does."""
        inputs = {"mel": mel[None], "positions": np.array(positions, np.int64), "self_bias": bias}
        outputs = self._encoder.run(None, inputs | dict(zip(self._encoder_past, past, strict=True)))
        return outputs[: len(past)], outputs[len(past) :]

    def decode(
        self, tokens: Sequence[int], past: Memory, cross: Memory, bias: Floats, first: int = 0
    ) -> tuple[Floats, Floats, Memory]:
        """The logits after each token from `first` on, and each token's attention, keys and values."""
        held = len(past[0])
        total = held + len(tokens)
        inputs = {
            "embedded": self._embeddings[list(tokens)].astype(np.float32),
            "positions": np.arange(held, total, dtype=np.int64),
            "self_bias": np.triu(np.full((len(tokens), total), -np.inf, np.float32), held + 1),
            "cross_bias": bias,
            "first": np.array([first], np.int64),
            **dict(zip(self._decoder_past, past, strict=True)),
            **dict(zip(self._cross, cross, strict=True)),
        }
        *new, logits, attention = self._decoder.run(None, inputs)
        return logits, attention, new


def _memory_inputs(session: onnxruntime.InferenceSession, kind: str) -> tuple[list[str], Memory]:
    inputs = [
        entry for entry in session.get_inputs() if entry.name.startswith((f"{kind}_keys", f"{kind}_values"))
    ]
    empty: Memory = [np.zeros((0, *entry.shape[1:]), np.float32) for entry in inputs]
    return [entry.name for entry in inputs], empty
