"""Recognisers that fail in ways that the real one cannot be made to on demand."""

import time

import numpy as np

from disfl_stream import audio_pipeline
from disfl_stream.acoustic import buffer, voice
from disfl_stream.acoustic.whisper.engine import FRAME, Hypothesis
from disfl_stream.acoustic.whisper.loading import load_engine


class ScriptedEngine:
    """Says `script(request)` after the committed words, spread evenly over the open audio."""

    def __init__(self, vocabulary, script, delay_s=0.0):
        self.requests = []
        self.longest_s = 0.0
        self._vocabulary, self._script, self._delay_s = vocabulary, script, delay_s

    def decode(self, request):
        time.sleep(self._delay_s)
        self.requests = [*self.requests[-200:], request]
        self.longest_s = max(self.longest_s, len(request.audio) / 16000)
        tokens = self._vocabulary.encode(self._script(request))[: request.budget]
        first = request.anchor_frame + 15 * bool(request.committed)
        last = max(len(request.audio) // FRAME - 20 * request.is_final, first)
        return Hypothesis(tokens, np.linspace(first, last, len(tokens) + 1).astype(int).tolist())


class LoudnessDetector:
    """Takes any sound for speech, at almost no cost."""

    def detect(self, samples):
        return samples.reshape(-1, voice.FRAME).any(axis=1).tolist()


def use_script(monkeypatch, script, delay_s=0.0):
    """Every new source gets a scripted engine. Gives the list that they are added to."""
    _, vocabulary = load_engine("auto", ["en"])
    engines = []

    def load(*_):
        engines.append(ScriptedEngine(vocabulary, script, delay_s))
        return engines[-1], vocabulary

    monkeypatch.setattr(audio_pipeline, "load_engine", load)
    monkeypatch.setattr(buffer, "VoiceDetector", LoudnessDetector)
    return engines


def sound(seconds):
    return np.full(round(seconds * 16000), 0.1, np.float32)
