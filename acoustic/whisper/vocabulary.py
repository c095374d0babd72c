"""Whisper's tokens for one stream: prompts going in, words coming out."""

from collections.abc import Sequence

import numpy as np
import tokenizers
from faster_whisper.tokenizer import _LANGUAGE_CODES, Tokenizer

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import split_punctuation

# Whisper tidies speech unevenly. After text like this it writes what was said, which the tagger needs.
# In unclear sound it borrows a prompt's words, so these say nothing.
DISFLUENT_PROMPTS = {
    "en": "Um, the, the, uh, of, of a, uh.",
    "fr": "Euh, le, le... euh, de, de la, euh.",
}
CONTEXT_TOKENS = 40
MOST_KEYTERM_TOKENS = 160
ENGLISH_ONLY_SIZE = 51_864
MOST_TOKENS = 448


def check_languages(languages: Sequence[str]) -> None:
    for language in languages:
        if language not in _LANGUAGE_CODES:
            raise InputError(f"Whisper has no language {language!r}. Give a code such as en or fr.")


class Vocabulary:
    def __init__(
        self,
        tokenizer: tokenizers.Tokenizer,
        size: int,
        languages: Sequence[str],
        keyterms: Sequence[str] = (),
    ) -> None:
        """It starts in the first of `languages`; none means that any may be spoken."""
        self._is_multilingual = size > ENGLISH_ONLY_SIZE
        if not self._is_multilingual and tuple(languages) != ("en",):
            raise InputError("This model knows only English. For other languages, choose one without '.en'.")
        self._all_tokens = tokenizer
        self._keyterms = ", ".join(keyterms) + "." if keyterms else ""
        for language in reversed(languages or ["en"]):
            self.set_language(language)
        if (count := len(self.encode(self._keyterms))) > MOST_KEYTERM_TOKENS:
            raise InputError(
                f"The key terms take {count} tokens; Whisper has room for {MOST_KEYTERM_TOKENS}."
            )
        self.end: int = self._tokenizer.eot
        self.suppression = np.zeros(size, np.float32)
        self.suppression[[*self._tokenizer.non_speech_tokens, *range(self.end + 1, size)]] = -np.inf

    def set_language(self, language: str) -> None:
        self._tokenizer = Tokenizer(self._all_tokens, self._is_multilingual, "transcribe", language)
        self.language = language
        self.start: list[int] = self._tokenizer.sot_sequence
        if None in self.start:
            raise InputError(f"This model does not know the language {language!r}.")
        self.prompt = f"{self._keyterms} {DISFLUENT_PROMPTS.get(language, '')}".strip()
        self._prompt_tokens = self.encode(self.prompt)

    def language_tokens(self) -> dict[str, int]:
        tokens = range(self._tokenizer.sot + 1, self._tokenizer.translate)
        return {str(self._all_tokens.id_to_token(token)).strip("<|>"): token for token in tokens}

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
        return max(MOST_TOKENS - len(self.prefix(context, committed)), 0)

    def starts_word(self, token: int) -> bool:
        return self.decode([token]).startswith(" ") and not self.is_punctuation(token)

    def is_punctuation(self, token: int) -> bool:
        """Whether it is a mark that follows a word. A quote after a space opens the next one."""
        text = self.decode([token])
        return text.strip(" '") != "" and text != ' "' and split_punctuation("a" + text.lstrip())[1] == "a"
