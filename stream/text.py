"""Cleaning plain text."""

import re

from disfl_stream.acoustic.words import Word
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import ends_sentence, mend
from disfl_stream.models.labels import Tagger
from disfl_stream.models.loading import load_tagger
from disfl_stream.settling import label_passages

_LINE_BREAK = re.compile(r"[\r\n]")
_WORD_AND_SPACE = re.compile(r"(\S+)(\s*)")


def clean(text: str, level: str = Level.STANDARD, language: str = "en", tagger: str = "auto") -> str:
    """`text` without its disfluencies. Line breaks stay, and fluent text comes back unchanged."""
    return clean_with(load_tagger(tagger, language), text, Level.parse(level))


def clean_with(tagger: Tagger, text: str, level: Level) -> str:
    tokens: list[tuple[str, str]] = _WORD_AND_SPACE.findall(text)
    pieces = mend(label_text(tagger, text), level)
    spaces = [text[: len(text) - len(text.lstrip())], *(space for _, space in tokens)]
    parts, previous = [], -1
    for piece in pieces:
        parts += [_space_across(spaces[previous + 1 : piece.index + 1]), str(piece)]
        previous = piece.index
    trailing = spaces[previous + 1 :]
    parts.append(_space_across(trailing) if _LINE_BREAK.search("".join(trailing)) else trailing[-1])
    return "".join(parts)


def label_text(tagger: Tagger, text: str) -> list[LabelledWord]:
    """One entry for each run of characters between white space."""
    passages: list[list[Word]] = []
    previous: list[str] = []
    for line in map(str.split, text.splitlines()):
        if line:
            if not (previous and _runs_on(previous[-1], line[0])):
                passages.append([])
            passages[-1] += map(Word, line)
        previous = line
    return label_passages(passages, tagger)


def _runs_on(last: str, first: str) -> bool:
    """Whether a line break only wraps a sentence, so that a disfluency can reach across it."""
    starts_anew = first[0].isupper() and not re.match(r"I\b", first) and last[-1] not in ",-—"
    return not (ends_sentence(last) or starts_anew or first.endswith(":"))


def _space_across(spaces: list[str]) -> str:
    """The white space that stands for a run of removed words: its line breaks, or else its first gap."""
    return "".join(space for space in spaces if _LINE_BREAK.search(space)) or spaces[0]
