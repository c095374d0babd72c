"""Loads the models, and times them to see how many speakers the machine can carry."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from disfl_stream.acoustic.recogniser import MOST_NEW_AUDIO_S
from disfl_stream.acoustic.samples import to_samples
from disfl_stream.acoustic.whisper.engine import Request
from disfl_stream.acoustic.whisper.loading import load_engine
from disfl_stream.acoustic.words import Word
from disfl_stream.models.loading import load_tagger
from disfl_stream.settings import Settings
from disfl_stream.sources import CORES

_PASS_IN_TIMED_PASSES = 3.0  # A real pass also decodes its words and labels them.


def warm_up(settings: Settings) -> int:
    """Gives the number of speakers that fit when each takes its longest step."""
    with ThreadPoolExecutor(1) as pool:
        tagging = pool.submit(lambda: load_tagger(settings.tagger, settings.language).tag([Word("ready")]))
        engine, _ = load_engine(settings.model, settings.language, settings.device, settings.keyterms)
        tagging.result()
    noise = np.random.default_rng(0).normal(0, 0.01, to_samples(MOST_NEW_AUDIO_S)).astype(np.float32)
    timings = []
    for start in range(2):
        began = time.perf_counter()
        engine.decode(Request(noise, start, [], [], 0, 0, [], 0, is_final=True))
        timings.append(time.perf_counter() - began)
    return max(int(CORES * MOST_NEW_AUDIO_S / (min(timings) * _PASS_IN_TIMED_PASSES)), 2)
