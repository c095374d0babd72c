"""Voice activity: Silero's network, with its state kept for one stream."""

import numpy as np
from faster_whisper.vad import get_vad_model

from disfl_stream.acoustic.samples import Floats, frames_of

FRAME = 512
_CONTEXT = 64
_STARTS_AT = 0.5
_STOPS_AT = 0.35


class VoiceDetector:
    def __init__(self) -> None:
        self._session = get_vad_model().session
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._context: Floats = np.zeros(_CONTEXT, np.float32)
        self._speaking = False

    def detect(self, samples: Floats) -> list[bool]:
        """Whether each frame is speech. `samples` holds whole frames."""
        joined = np.concatenate([self._context, samples])
        self._context = joined[-_CONTEXT:]
        frames = frames_of(joined, _CONTEXT + FRAME, FRAME)
        chances, self._state["h"], self._state["c"] = self._session.run(
            None, {"input": np.ascontiguousarray(frames), **self._state}
        )
        speech = []
        for chance in chances.ravel().tolist():
            self._speaking = chance >= (_STOPS_AT if self._speaking else _STARTS_AT)
            speech.append(self._speaking)
        return speech
