"""Cleaning plain text."""

import re

from disfl_stream.acoustic.words import Word
from disfl_stream.levels import Level
from disfl_stream.mending import mend
from disfl_stream.models.labels import Tagger
from disfl_stream.models.loading import load_tagger
from disfl_stream.settling import label_all

_WORD_AND_SPACE = re.compile(r"(\S+)(\s*)")


def clean(text: str, level: str = Level.STANDARD, language: str = "en", tagger: str = "auto") -> str:
    """`text` without its disfluencies. Line breaks stay, and fluent text comes back unchanged."""
    return clean_with(load_tagger(tagger, language), text, Level.parse(level))


def clean_with(tagger: Tagger, text: str, level: Level) -> str:
    tokens: list[tuple[str, str]] = _WORD_AND_SPACE.findall(text)
    pieces = mend(label_all([Word(token) for token, _ in tokens], tagger), level)
    spaces = [text[: len(text) - len(text.lstrip())], *(space for _, space in tokens)]
    parts, previous = [], -1
    for piece in pieces:
        parts += [_space_across(spaces[previous + 1 : piece.index + 1]), str(piece)]
        previous = piece.index
    trailing = spaces[previous + 1 :]
    parts.append(_space_across(trailing) if "\n" in "".join(trailing) else trailing[-1])
    return "".join(parts)


def _space_across(spaces: list[str]) -> str:
    """The white space that stands for a run of removed words: all of its line breaks, or else its first gap."""
    return "".join(space for space in spaces if "\n" in space) or spaces[0]
