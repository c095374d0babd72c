"""`[reparandum + {edit} repair]`, the notation that `train` reads."""

import re
from collections.abc import Sequence

from disfl_stream.disfluencies import FILLER, find_structures
from disfl_stream.formats.analysing import AnalysingWriter
from disfl_stream.levels import LabelledWord
from disfl_stream.models.decoding import runs
from disfl_stream.models.labels import Label

_OWN_BRACKETS = str.maketrans("[]{}", "()()")
_LONE_PLUS = re.compile(r"(?<!\S)\+(?!\S)")
_BRACE_CODE = re.compile(r"[ACDEF](?!\S)")  # Right after a brace, these are Switchboard's codes.


class BracketsWriter(AnalysingWriter):
    def _text(self, words: Sequence[LabelledWord], speaker: str | None) -> str:
        texts = [_inert(entry.word.text) for entry in words]
        for run in runs([entry.label in (Label.FILLER, Label.EDIT, Label.MARKER) for entry in words]):
            texts[run.start] = ("{ " if _BRACE_CODE.match(texts[run.start]) else "{") + texts[run.start]
            texts[run.stop - 1] += "}"
        repairs = [structure for structure in find_structures(words) if structure.kind != FILLER]
        inner: list[tuple[int, int]] = []
        for structure in reversed(repairs):
            start, stop = structure.reparandum.start, structure.repair.stop
            while inner and inner[-1][0] < stop:  # A bracket closes after those that open inside it.
                stop = max(stop, inner.pop()[1])
            inner.append((start, stop))
            texts[start] = "[" + texts[start]
            texts[structure.reparandum.stop - 1] += " +"
            texts[stop - 1] += " ]" if stop == structure.reparandum.stop else "]"
        return (f"{_inert(speaker)}: " if speaker else "") + " ".join(texts) + "\n"


def _inert(text: str) -> str:
    return _LONE_PLUS.sub("(+)", text.translate(_OWN_BRACKETS))
