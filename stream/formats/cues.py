"""Breaks a caption line into cues that can be read in the time they show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.words import Seconds
from disfl_stream.levels import Level
from disfl_stream.mending import mend
from disfl_stream.models.lexicon import word_set
from disfl_stream.updates import Line

ROW_CHARACTERS = 42
LONGEST_CUE_S = 7.0
_BREAK_BEFORE = word_set(
    "and but or so because that which who when where if to of in on at for from with by about"
)
_NO_BREAK_AFTER = _BREAK_BEFORE | word_set("a an the my our your their his her i we mr. mrs. ms. dr.")


@dataclass(frozen=True, slots=True)
class Cue:
    start: Seconds
    end: Seconds
    rows: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Token:
    text: str
    start: Seconds
    end: Seconds


def cues_of(line: Line, level: Level, lead: str = "") -> list[Cue]:
    """`lead`, such as a speaker's name, goes before the first word."""
    tokens = []
    for piece in mend(line.words, level):
        word = line.words[piece.index].word
        tokens.append(_Token(str(piece), word.start or 0.0, word.end or 0.0))
    if not tokens:
        return []
    tokens[:0] = [_Token(text, tokens[0].start, tokens[0].start) for text in lead.split()]
    return [
        Cue(part[0].start, part[-1].end, tuple(map(_text, _rows(part)))) for part in _split(tokens, _fits_cue)
    ]


def split_text(words: Sequence[str], width: int) -> list[str]:
    """Pieces of at most `width` characters, broken where a reader would. A longer word stays whole."""
    tokens = [_Token(word, 0.0, 0.0) for word in words]
    return [_text(part) for part in _split(tokens, lambda part: len(_text(part)) <= width)]


def _fits_cue(tokens: Sequence[_Token]) -> bool:
    return tokens[-1].end - tokens[0].start <= LONGEST_CUE_S and len(_rows(tokens)) <= 2


def _rows(tokens: Sequence[_Token]) -> list[Sequence[_Token]]:
    return _split(tokens, lambda part: len(_text(part)) <= ROW_CHARACTERS)


def _split(tokens: Sequence[_Token], fits: Callable[[Sequence[_Token]], bool]) -> list[Sequence[_Token]]:
    if len(tokens) <= 1 or fits(tokens):
        return [tokens]
    places = range(1, len(tokens))
    # One break is better than several, if there is one that will do.
    enough = (
        []
        if len(_text(tokens)) > 4 * ROW_CHARACTERS
        else [at for at in places if fits(tokens[:at]) and fits(tokens[at:])]
    )
    best = max(enough or places, key=lambda at: _break_score(tokens, at))
    return _split(tokens[:best], fits) + _split(tokens[best:], fits)


def _break_score(tokens: Sequence[_Token], at: int) -> float:
    before, after = tokens[at - 1], tokens[at]
    imbalance = abs(len(_text(tokens[:at])) / len(_text(tokens)) - 0.5)
    return (
        0.3 * before.text.endswith((",", ".", "?", "!", ";", ":", "—"))
        + 0.15 * (after.text.lower() in _BREAK_BEFORE)
        - 0.25 * (before.text.lower() in _NO_BREAK_AFTER)
        + 0.3 * min(after.start - before.end, 1.5)
        - imbalance
    )


def _text(tokens: Sequence[_Token]) -> str:
    return " ".join(token.text for token in tokens)
