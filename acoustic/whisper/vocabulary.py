"""Whisper's tokens for one language: prompts going in, words coming out."""

from collections.abc import Sequence

import numpy as np
import tokenizers
from faster_whisper.tokenizer import Tokenizer

from disfl_stream.acoustic.errors import InputError

# Whisper tidies speech unevenly. After text like this it writes what was said, which the tagger needs.
DISFLUENT_PROMPTS = {"en": "Um, I, I think, uh, we, we should."}
CONTEXT_TOKENS = 40


class Vocabulary:
    def __init__(self, tokenizer: tokenizers.Tokenizer, size: int, language: str) -> None:
        is_multilingual = size >= 51_865
        if not is_multilingual and language != "en":
            raise InputError(f"This model knows only English. For {language!r}, choose one without '.en'.")
        try:
            self._tokenizer = tokens = Tokenizer(tokenizer, is_multilingual, "transcribe", language)
        except ValueError:
            raise InputError(f"Whisper has no language {language!r}. Give a code such as en or fr.") from None
        self.prompt = DISFLUENT_PROMPTS.get(language, "")
        self._lead = [tokens.sot_prev, *(self.encode(self.prompt) if self.prompt else [])]
        self.start: list[int] = tokens.sot_sequence
        self.end: int = tokens.eot
        self.suppression = np.zeros(size, np.float32)
        self.suppression[[*tokens.non_speech_tokens, *range(self.end + 1, size)]] = -np.inf

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(" " + text))

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens))

    def prefix(self, context: Sequence[int], committed: Sequence[int]) -> list[int]:
        return [
            *self._lead,
            *context[-CONTEXT_TOKENS:],
            *self.start,
            self._tokenizer.no_timestamps,
            *committed,
        ]

    def starts_word(self, token: int) -> bool:
        return self.decode([token]).startswith(" ")

    def is_punctuation(self, token: int) -> bool:
        return not self.decode([token]).strip('.,;:!?…—–-"”»')
