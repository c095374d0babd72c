"""Cleaning plain text."""

from disfl_stream.levels import Level
from disfl_stream.models.labels import Tagger
from disfl_stream.models.loading import load_tagger
from disfl_stream.transcripts.labelling import label
from disfl_stream.transcripts.plain import read_plain


def clean(text: str, level: str = Level.STANDARD, language: str = "en", tagger: str = "auto") -> str:
    """`text` without its disfluencies. Line breaks and `Name:` stay, and fluent text comes back unchanged."""
    return clean_with(load_tagger(tagger, language), text, Level.parse(level))


def clean_with(tagger: Tagger, text: str, level: Level) -> str:
    transcript = read_plain(text)
    assert transcript.rewrite is not None
    return transcript.rewrite(label(transcript, lambda _: tagger).kept(level))
