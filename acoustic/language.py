"""Decides which language a source speaks."""

from collections.abc import Collection

import numpy as np

from disfl_stream.acoustic.samples import NO_SAMPLES, Floats, to_samples
from disfl_stream.acoustic.whisper.engine import Engine

ENOUGH_SPEECH_S = 4.0
_LONGEST_S = 20.0
_GUESS_AGAIN_AFTER = 1.5  # times as much speech


class LanguageChoice:
    """A greeting gives only a guess, which holds until there is enough speech to decide."""

    def __init__(self, engine: Engine, candidates: Collection[str], first_guess: str) -> None:
        self.language = first_guess
        self.is_decided = False
        self._engine = engine
        self._candidates = candidates
        self._audio = NO_SAMPLES
        self._speech = self._guessed_from = self._earlier_speech = 0
        self._earlier_scores: dict[str, float] = {}

    def hear(self, audio: Floats, speech_samples: int, is_final: bool) -> None:
        """Each utterance is scored apart and weighs by its length: Whisper goes by how its input begins."""
        self._audio = np.concatenate([self._audio, audio])[-to_samples(_LONGEST_S) :]
        self._speech += speech_samples
        self.is_decided = self._earlier_speech + self._speech >= to_samples(ENOUGH_SPEECH_S)
        if not (self.is_decided or is_final or self._speech > self._guessed_from * _GUESS_AGAIN_AFTER):
            return
        scores = {
            language: self._earlier_scores.get(language, 0.0) + self._speech * score
            for language, score in self._engine.score_languages(self._audio).items()
        }
        self.language = max(self._candidates or scores, key=scores.__getitem__)
        self._guessed_from = self._speech
        if is_final:
            self._earlier_scores, self._earlier_speech = scores, self._earlier_speech + self._speech
            self._audio, self._speech, self._guessed_from = NO_SAMPLES, 0, 0
