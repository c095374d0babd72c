"""Whisper's tokens for one stream: prompts going in, words coming out."""

from collections.abc import Sequence

import numpy as np
import tokenizers
from faster_whisper.tokenizer import Tokenizer

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import split_punctuation

# Whisper tidies speech unevenly. After text like this it writes what was said, which the tagger needs.
DISFLUENT_PROMPTS = {"en": "Um, I, I think, uh, we, we should."}
CONTEXT_TOKENS = 40
MOST_KEYTERM_TOKENS = 160
ENGLISH_ONLY_SIZE = 51_864
_MOST_TOKENS = 448


class Vocabulary:
    def __init__(
        self, tokenizer: tokenizers.Tokenizer, size: int, language: str, keyterms: Sequence[str] = ()
    ) -> None:
        is_multilingual = size > ENGLISH_ONLY_SIZE
        if not is_multilingual and language != "en":
            raise InputError(f"This model knows only English. For {language!r}, choose one without '.en'.")
        try:
            self._tokenizer = tokens = Tokenizer(tokenizer, is_multilingual, "transcribe", language)
        except ValueError:
            raise InputError(f"Whisper has no language {language!r}. Give a code such as en or fr.") from None
        terms = ", ".join(keyterms) + "." if keyterms else ""
        if (count := len(self.encode(terms))) > MOST_KEYTERM_TOKENS:
            raise InputError(
                f"The key terms take {count} tokens; Whisper has room for {MOST_KEYTERM_TOKENS}."
            )
        self.prompt = f"{terms} {DISFLUENT_PROMPTS.get(language, '')}".strip()
        self._prompt_tokens = self.encode(self.prompt)
        self.start: list[int] = tokens.sot_sequence
        self.end: int = tokens.eot
        self.suppression = np.zeros(size, np.float32)
        self.suppression[[*tokens.non_speech_tokens, *range(self.end + 1, size)]] = -np.inf

    def encode(self, text: str) -> list[int]:
        """Special tokens that are spelled out in a user's text have no effect."""
        return (
            [token for token in self._tokenizer.encode(" " + text) if token < self._tokenizer.eot]
            if text
            else []
        )

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens))

    def prefix(self, context: Sequence[int], committed: Sequence[int]) -> list[int]:
        earlier = [*self._prompt_tokens, *context]
        lead = [self._tokenizer.sot_prev, *earlier] if earlier else []
        return [*lead, *self.start, self._tokenizer.no_timestamps, *committed]

    def room_after(self, context: Sequence[int], committed: Sequence[int]) -> int:
        return max(_MOST_TOKENS - len(self.prefix(context, committed)), 0)

    def starts_word(self, token: int) -> bool:
        return self.decode([token]).startswith(" ") and not self.is_punctuation(token)

    def is_punctuation(self, token: int) -> bool:
        """Whether it is a mark that follows a word. A quote after a space opens the next one."""
        text = self.decode([token])
        return text.strip(" '") != "" and text != ' "' and split_punctuation("a" + text.lstrip())[1] == "a"
