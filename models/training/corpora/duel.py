"""The French part of DUEL. It states no licence, so it is only ever tested on."""

import re
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.transcripts import Transcript

_TIER = re.compile(r'name = "[AB]-utts"(.*?)(?=name = "|\Z)', re.DOTALL)
_TEXT = re.compile(r'text = "((?:[^"]|"")*)"')
# In order. Lengthening and pauses are the annotators' marks, and would give the labels away.
_REWRITES = (
    (r"<v ?= ?'([^>]*)' ?>[^<]*?([{]?)[^<{}]*([}]?)\s*</v>", r" \2 \1 \3 "),  # the standard spelling
    (r"<[^>]*>", " "),
    (r":", ""),
    (r'[.?!,"]', " "),
    (r"\{[FX]", "{"),
    (r"\(", " [ "),
    (r"\)", " ] "),
    (r"\+", " + "),
    (r"(?<!\S)[-']+", ""),
    (r"(?<!\S)([cdjlmnst]|\w*qu)' +(?=[aeiouyhàâéèêîô])", r"\1'"),
)


def read_duel(folder: Path) -> list[Transcript]:
    """One transcript for each speaker in each task."""
    sides = [
        parse_utterances(_TEXT.findall(tier))
        for path in sorted(folder.glob("r*/*.TextGrid"))
        for tier in _TIER.findall(read_text(path))
    ]
    if not sides:
        raise InputError(f"No DUEL transcripts in {folder}.")
    return sides


def parse_utterances(utterances: list[str]) -> Transcript:
    tokens: Transcript = []
    for text in utterances:
        for pattern, replacement in _REWRITES:
            text = re.sub(pattern, replacement, text)
        tokens += parse_brackets(text, forgiving=True)
    return tokens
