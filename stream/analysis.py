"""`analyze`: the labels of a text, and the structure of its repairs."""

from dataclasses import dataclass

from disfl_stream.disfluencies import Disfluency, LineJoiner, find_structures
from disfl_stream.models.loading import load_tagger
from disfl_stream.transcripts.conversion import utterance_lines
from disfl_stream.transcripts.labelling import label
from disfl_stream.transcripts.plain import read_plain


@dataclass(frozen=True, slots=True)
class AnalyzedWord:
    """Its fields are those of a word in a `words` event."""

    text: str
    label: str
    p: float
    kind: str | None
    span: int | None
    removed_from: str | None
    speaker: str | None


@dataclass(frozen=True, slots=True)
class Analysis:
    words: list[AnalyzedWord]
    disfluencies: list[Disfluency]


def analyze(text: str, language: str = "en", tagger: str = "auto") -> Analysis:
    """Every word of `text` with its label, and its disfluencies. `Name:` starts a speaker."""
    loaded = load_tagger(tagger, language)
    lines = list(utterance_lines(label(read_plain(text), lambda _: loaded)))
    words = [
        AnalyzedWord(
            entry.word.text,
            entry.label.value,
            float(entry.p),
            entry.kind and entry.kind.value,
            entry.span,
            entry.removed_from and entry.removed_from.value,
            line.origin.speaker,
        )
        for line in lines
        for entry in line.words
    ]
    joiner = LineJoiner()
    disfluencies = [
        structure.spelled(said, origin.speaker)
        for origin, said in (*joiner.take(lines), *joiner.held())
        for structure in find_structures(said)
    ]
    return Analysis(words, disfluencies)
