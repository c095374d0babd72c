"""How large a Whisper this machine runs live with room to spare."""

import os
import time
from contextlib import suppress

import numpy as np

from disfl_stream.acoustic.samples import to_samples
from disfl_stream.acoustic.whisper.checkpoint import cache_folder
from disfl_stream.acoustic.whisper.engine import Engine, Request

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
TIMED_AUDIO_S = 1.5
_SIZES = ("tiny", "base", "small")
_TIMED_PASSES_PER_S = 3.5  # what live speech costs, in timed passes
_SMALL_IN_BASES = 3.5
_MOST_OF_ONE_CORE = 0.4
_MOST_OF_THE_MACHINE = 0.1  # It is usually running a video call too.


def time_pass(engine: Engine) -> float:
    """In CPU seconds, so that whatever else the machine is doing does not count."""
    noise = np.random.default_rng(0).normal(0, 0.01, to_samples(TIMED_AUDIO_S)).astype(np.float32)
    for start in range(2):  # The first also touches the weights.
        began = time.thread_time()
        engine.decode(Request(noise, start, [], [], 0, 0, [], 0, is_final=True))
    return max(time.thread_time() - began, 0.005)


def size_for(base_pass_s: float, cores: int = CORES) -> str:
    cost = base_pass_s * _TIMED_PASSES_PER_S
    if cost * _SMALL_IN_BASES <= min(_MOST_OF_ONE_CORE, _MOST_OF_THE_MACHINE * cores):
        return "small"
    return "base" if cost <= _MOST_OF_ONE_CORE else "tiny"


def remembered_size(device: str) -> str | None:
    with suppress(OSError, UnicodeError):
        if (size := (cache_folder() / f"size-{device}").read_text().strip()) in _SIZES:
            return size
    return None


def remember_size(device: str, size: str) -> None:
    with suppress(OSError):  # Then the next start times a pass again.
        cache_folder().mkdir(parents=True, exist_ok=True)
        (cache_folder() / f"size-{device}").write_text(size)
