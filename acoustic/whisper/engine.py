"""What the recogniser asks of a Whisper runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from disfl_stream.acoustic.samples import Floats

FRAME = 320  # samples in one encoder frame
WINDOW_FRAMES = 1500  # the 30 s that Whisper was trained on
EDGE_FRAMES = 2  # A token that starts this close to the audio's end is a guess.


@dataclass(frozen=True, slots=True)
class Request:
    """One pass over a stream's buffer."""

    audio: Floats
    start: int  # The buffer's place in the stream. While it stays the same, the buffer has only grown.
    context: Sequence[int]  # text from before the buffer
    committed: Sequence[int]  # text in the buffer that will not change
    anchor_tokens: int  # the length of the last committed word
    anchor_frame: int  # where that word starts
    draft: Sequence[int]  # what the last pass made of the rest
    budget: int  # the most tokens to give
    is_final: bool  # the speech has stopped, so the audio's last frames are no guess


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """The tokens after the committed ones, the frame where each starts, and then where the last one ends."""

    tokens: Sequence[int]
    frames: Sequence[int]


class Engine(Protocol):
    """Serves one stream, over weights that all streams share."""

    def decode(self, request: Request) -> Hypothesis: ...

    def score_languages(self, audio: Floats) -> dict[str, float]:
        """Log probabilities, up to a constant, by language code."""
