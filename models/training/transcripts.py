"""Labelled words, as every corpus reader and the generator give them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from disfl_stream.acoustic.words import Prosody, Seconds, Word, word_key
from disfl_stream.models.roles import Role


class Token(NamedTuple):
    text: str
    role: Role = Role.FLUENT
    start: Seconds | None = None
    end: Seconds | None = None
    is_sure: bool = True  # a role in doubt is not trained on
    breaks_off: bool = False  # the transcriber heard the speaker stop short after this word
    speaker: str = ""
    prosody: Prosody | None = None

    @property
    def key(self) -> str:
        return word_key(self.text)

    @property
    def is_fragment(self) -> bool:
        return self.key.endswith("-") and self.role.is_reparandum

    def word(self) -> Word:
        return Word(self.text, self.start, self.end, prosody=self.prosody)


Transcript = list[Token]


def fluent(text: str) -> Transcript:
    return [Token(word) for word in text.split()]


def bare(transcript: Iterable[Token]) -> Transcript:
    """As the benchmarks give it: lower case, without punctuation or cut-off words."""
    return [
        token._replace(text=token.key) for token in transcript if token.key and not token.key.endswith("-")
    ]


def interleave(speakers: Sequence[Transcript]) -> Transcript:
    """The words of a meeting in the order in which one microphone hears them."""
    return sorted((token for speaker in speakers for token in speaker), key=lambda token: token.start or 0.0)
