"""Whisper on ONNX Runtime. A pass computes only what the new audio is likely to have changed."""

import math
from collections.abc import Sequence

import numpy as np

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.alignment import align
from disfl_stream.acoustic.whisper.engine import FRAME, Hypothesis, Request
from disfl_stream.acoustic.whisper.network import Network
from disfl_stream.acoustic.whisper.silence import SLOTS, Silence
from disfl_stream.acoustic.whisper.vocabulary import MOST_TOKENS, Vocabulary
from disfl_stream.acoustic.whisper.window import Store, Window

OPEN_FRAMES = 32  # A frame is encoded again until this many follow it. With 15, errors rise by a fifth.
PAD_FRAMES = 6  # The silence nearest the speech does depend on it.
LAST_TOKEN_FRAMES = 8  # No token fits after one that starts this near the audio's end.
_LEAD_FRAMES = 2  # what the spectrogram and the convolutions need before a frame
_MEL_RANGE = 2.0  # Whisper floors its input this far below the peak.
_LEAST_PEAK = 0.7  # Quieter sound is raised to this, since Whisper does not level its input.


class OnnxEngine:
    def __init__(self, network: Network, silences: tuple[Silence, Silence], vocabulary: Vocabulary) -> None:
        self._network = network
        self._closed, self._heard = map(Window, silences)
        self._vocabulary = vocabulary
        self._tokens: list[int] = []
        self._token_memory = Store(network.no_tokens, MOST_TOKENS)
        self._begin_buffer(-1)

    def decode(self, request: Request) -> Hypothesis:
        if request.start != self._start:
            self._begin_buffer(request.start)
        self._encode(request.audio)
        tokens, attention = self._generate(request)
        starts = align(attention[:, request.anchor_frame :])[request.anchor_tokens :]
        return Hypothesis(tokens, [request.anchor_frame + start for start in starts])

    def score_languages(self, audio: Floats) -> dict[str, float]:
        self._begin_buffer(-1)
        self._encode(audio)
        network, start = self._network, self._vocabulary.start[:1]
        (logits,), _, _ = network.decode(start, network.no_tokens, self._heard.memory, self._heard.bias())
        return {code: float(logits[token]) for code, token in self._vocabulary.language_tokens().items()}

    def _begin_buffer(self, start: int) -> None:
        self._start, self._peak = start, -np.inf
        self._closed.frames = self._heard.frames = 0
        del self._tokens[1:]

    def _encode(self, audio: Floats) -> None:
        frames, closed = len(audio) // FRAME, self._closed.frames
        mel = self._network.mel(
            audio[max(closed - _LEAD_FRAMES, 0) * FRAME : frames * FRAME], PAD_FRAMES * FRAME
        )
        self._peak = max(self._peak, float(mel.max()))
        positions = range(closed, frames + PAD_FRAMES)
        own, cross = self._network.encode(
            np.maximum(mel, self._peak - _MEL_RANGE) + max(_LEAST_PEAK - self._peak, 0.0),
            positions,
            self._closed.memory,
            self._closed.bias(len(positions)),
        )
        self._heard.write(closed, cross)
        closing = max(frames - OPEN_FRAMES - closed, 0)
        self._closed.write(closed, [tensor[:closing] for tensor in own])

    def _generate(self, request: Request) -> tuple[list[int], Floats]:
        """Greedy decoding. Gives the tokens, and the attention before each from the anchor on."""
        vocabulary, frames = self._vocabulary, len(request.audio) // FRAME
        bias = self._heard.bias()
        prefix = vocabulary.prefix(request.context, request.committed)
        if self._tokens[:1] != prefix[:1]:
            # The first token's activations are huge, and would set the quantiser's scale for every other row.
            self._step(0, prefix[:1], bias)
        anchor = len(prefix) - request.anchor_tokens - 1
        kept = min(_count_shared(self._tokens, prefix), anchor)

        # One parallel step checks the draft, which stands as far as greedy decoding would have chosen it.
        chosen, attention = self._step(kept, [*prefix[kept:], *request.draft], bias, len(prefix) - 1 - kept)
        agreed = _count_shared(request.draft, chosen)
        rows = list(attention[anchor - kept : len(prefix) - kept + agreed])
        tokens, token = chosen[:agreed], chosen[agreed]
        while token != vocabulary.end and len(tokens) < request.budget:
            frames_left = math.inf if request.is_final else frames - rows[-1].argmax()
            if frames_left <= 0 and (vocabulary.starts_word(token) or vocabulary.is_punctuation(token)):
                break
            if frames_left <= LAST_TOKEN_FRAMES and not vocabulary.is_punctuation(token):
                tokens.append(token)  # without the step that would look for the next
                rows.append(np.eye(1, len(rows[-1]), frames, np.float32)[0])
                break
            (following,), attention = self._step(len(prefix) + len(tokens), [token], bias)
            tokens.append(token)
            rows.append(attention[0])
            token = following
        return tokens, np.array(rows)

    def _step(self, kept: int, tokens: list[int], bias: Floats, first: int = 0) -> tuple[list[int], Floats]:
        """Put `tokens` after the first `kept`. Gives the best token after each, and their attention."""
        past = self._token_memory.before(kept)
        logits, attention, new = self._network.decode(tokens, past, self._heard.memory, bias, first)
        self._token_memory.write(kept, new)
        self._tokens[kept:] = tokens
        logits += self._vocabulary.suppression
        return logits.argmax(axis=1).tolist(), attention[:, SLOTS:]


def _count_shared(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
