"""A stand-in for the silence that fills Whisper's 30 s window.

Without that silence Whisper loops, and encoding it is most of a call's cost. Its frames barely depend on the
speech before them, so they are encoded once and merged into a few, each weighted by the frames it stands for.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.engine import FRAME, WINDOW_FRAMES
from disfl_stream.acoustic.whisper.network import Memory, Network

SLOTS = 24
_SOUND_FRAMES = 250  # Silence that follows a sound is nearer the real thing than silence alone.
_FIRST_SILENT = 300
_ROUNDS = 8


@dataclass(frozen=True)
class Silence:
    memory: Memory
    slot_of_frame: NDArray[np.intp]

    def weights(self, frames: int) -> Floats:
        """The log of the number of frames that each slot stands for, after `frames` real ones."""
        counts = np.bincount(self.slot_of_frame[frames:], minlength=SLOTS)
        return np.asarray(np.log(counts + 1e-9), np.float32)


def write_silence(network: Network, folder: Path) -> None:
    samples = np.zeros(WINDOW_FRAMES * FRAME, np.float32)
    samples[: _SOUND_FRAMES * FRAME] = np.random.default_rng(0).normal(0, 0.03, _SOUND_FRAMES * FRAME)
    mel, no_bias = network.mel(samples, padding=0), np.zeros(WINDOW_FRAMES, np.float32)
    memories = network.encode(mel, range(WINDOW_FRAMES), network.no_frames, no_bias)
    for half, memory in zip(("encoder", "decoder"), memories, strict=True):
        silent = [tensor[_FIRST_SILENT:] for tensor in memory]
        slots = _cluster(np.concatenate(silent[::2], axis=1).reshape(WINDOW_FRAMES - _FIRST_SILENT, -1))
        merged = [np.tensordot(_means(slots), tensor, 1) for tensor in silent]
        slot_of_frame = np.pad(slots, (_FIRST_SILENT, 0), mode="edge")
        np.savez(folder / f"{half}-silence.npz", memory=merged, slot_of_frame=slot_of_frame)


def read_silence(folder: Path, half: str) -> Silence:
    with np.load(folder / f"{half}-silence.npz") as saved:
        return Silence(list(saved["memory"]), saved["slot_of_frame"])


def _cluster(keys: Floats) -> NDArray[np.intp]:
    """K-means from the farthest points. A few frames are like no other, and need their own slots."""
    products = keys @ keys.T
    distances = np.diag(products)[:, None] + np.diag(products) - 2 * products
    seeds = [len(keys) // 2]
    while len(seeds) < SLOTS:
        seeds.append(int(distances[seeds].min(axis=0).argmax()))
    slots: NDArray[np.intp] = distances[seeds].argmin(axis=0)
    for _ in range(_ROUNDS):
        means = _means(slots)
        pull = means @ products
        slots = ((pull * means).sum(axis=1, keepdims=True) - 2 * pull).argmin(axis=0)
    return slots


def _means(slots: NDArray[np.intp]) -> Floats:
    members = np.eye(SLOTS, dtype=np.float32)[slots].T
    means: Floats = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return means
