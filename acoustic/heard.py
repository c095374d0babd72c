"""Whisper's tokens, grouped into timed words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from disfl_stream.acoustic.buffer import SpeechBuffer
from disfl_stream.acoustic.samples import to_seconds
from disfl_stream.acoustic.whisper.engine import EDGE_FRAMES, FRAME, Hypothesis
from disfl_stream.acoustic.whisper.vocabulary import Vocabulary
from disfl_stream.acoustic.words import Word

_STRAY_HYPHEN = re.compile(r"^-+(?!\d)")
_BROKEN_CHARACTER = "\ufffd"  # Tokens are bytes, and can stop inside a character.


@dataclass(frozen=True, slots=True)
class Heard:
    """`start` and `end` count samples."""

    text: str
    body: tuple[int, ...]
    punctuation: tuple[int, ...]
    start: int
    end: int

    @property
    def word(self) -> Word:
        return Word(self.text, to_seconds(self.start), to_seconds(self.end))


def spell(
    vocabulary: Vocabulary, body: tuple[int, ...], punctuation: tuple[int, ...], start: int, end: int
) -> Heard:
    spelling = _STRAY_HYPHEN.sub("", vocabulary.decode(body).strip())
    text = spelling + vocabulary.decode(punctuation).replace(" ", "")
    shown = "".join(filter(str.isprintable, text)).replace(_BROKEN_CHARACTER, "")
    return Heard(shown, body, punctuation, start, end)


def read_words(
    hypothesis: Hypothesis, vocabulary: Vocabulary, buffer: SpeechBuffer, earliest: int
) -> tuple[tuple[int, ...], list[Heard]]:
    """The punctuation that belongs to the word before these, and those for which the audio has room."""
    tokens = tuple(hypothesis.tokens)
    positions = [min(buffer.start + frame * FRAME, buffer.now) for frame in hypothesis.frames]
    is_body = [not vocabulary.is_punctuation(token) for token in tokens]
    first = is_body.index(True) if any(is_body) else len(tokens)
    starts = [at for at in range(first, len(tokens)) if at == first or vocabulary.starts_word(tokens[at])]
    heard = []
    for begin, end in pairwise([*starts, len(tokens)]):
        if positions[begin] >= buffer.now - EDGE_FRAMES * FRAME:
            break
        split = max(at for at in range(begin, end) if is_body[at]) + 1
        span = buffer.trim(max(positions[begin], earliest), max(positions[split], earliest))
        heard.append(spell(vocabulary, tokens[begin:split], tokens[split:end], *span))
    return tokens[:first], [entry for entry in heard if entry.word.key]


def tokens_of(words: Sequence[Heard]) -> list[int]:
    return [token for entry in words for token in entry.body + entry.punctuation]
