"""The spaces that French puts between a word and its punctuation."""

import re
from dataclasses import replace

from disfl_stream.acoustic.words import Word, split_punctuation

_SPACE = "\N{NO-BREAK SPACE}"  # so that a mark never starts a row of a caption
_GAPS = re.compile(r"(?<=«)(?!\s)|(?<![\s?!])(?=[?!:;»])|(?<=[?!])(?=»)")


def typeset(word: Word, language: str) -> Word:
    """A recognised word as its language prints it. Marks inside it, as in "10:30", are left alone."""
    opening, body, closing = split_punctuation(word.text)
    if language != "fr" or not body:
        return word

    return replace(word, text=_GAPS.sub(_SPACE, opening) + body + _GAPS.sub(_SPACE, closing))
