"""Whisper on CTranslate2: for a GPU, and for models that exist only in its format."""

import math
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.engine import FRAME, WINDOW_FRAMES, Hypothesis, Request
from disfl_stream.acoustic.whisper.vocabulary import Vocabulary

_PAD_FRAMES = 150  # With less than 3 s of silence after the speech, Whisper loops.


class Ct2Engine:
    def __init__(self, model: Any, vocabulary: Vocabulary) -> None:
        self._model = model
        self._vocabulary = vocabulary
        self._mel = FeatureExtractor(feature_size=model.n_mels)
        self._suppressed = np.flatnonzero(vocabulary.suppression).tolist()

    def decode(self, request: Request) -> Hypothesis:
        frames = len(request.audio) // FRAME
        encoded = self._encode(request.audio)
        prefix = self._vocabulary.prefix(request.context, request.committed)
        held = len(request.committed)
        (result,) = self._model.generate(
            encoded,
            [prefix],
            beam_size=1,
            max_length=2 * (len(prefix) + request.budget),  # It generates at most half of this.
            suppress_blank=False,
            suppress_tokens=self._suppressed,
        )
        tokens = result.sequences_ids[0][held : held + request.budget]
        if not held and not tokens:
            return Hypothesis([], [frames])
        (aligned,) = self._model.align(
            encoded, self._vocabulary.start, [[*request.committed, *tokens]], 2 * frames
        )
        first_frames = dict(reversed(aligned.alignments))
        starts = [first_frames.get(index, frames) for index in range(held, held + len(tokens) + 1)]
        return Hypothesis(tokens, [max(start, request.anchor_frame) for start in starts])

    def score_languages(self, audio: Floats) -> dict[str, float]:
        (chances,) = self._model.detect_language(self._encode(audio))
        return {token.strip("<|>"): math.log(chance + 1e-12) for token, chance in chances}

    def _encode(self, audio: Floats) -> Any:
        frames = len(audio) // FRAME
        mel = self._mel(audio[: frames * FRAME], min(_PAD_FRAMES, WINDOW_FRAMES - frames) * FRAME)
        return self._model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(mel[None])))
