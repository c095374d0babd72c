"""What every kind of transcript is read into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.words import Seconds, Word

# For each word of an utterance: its mended text, or None if it is removed.
Kept = Sequence[str | None]


@dataclass(frozen=True, slots=True)
class Speaker:
    name: str | None = None
    language: str | None = None  # as the transcript states it
    source: int = 0  # tells apart two who share a name, or have none


@dataclass(frozen=True, slots=True)
class Utterance:
    """What one speaker says in one place: a line of text, a cue or a segment. It has at least one word."""

    speaker: Speaker
    words: Sequence[Word]
    start: Seconds | None = None
    end: Seconds | None = None
    starts_anew: bool = False  # no disfluency reaches into it from before

    def is_changed(self, kept: Kept) -> bool:
        return any(word.text != text for word, text in zip(self.words, kept, strict=True))


@dataclass(frozen=True, slots=True)
class Uncaptioned:
    """Audio that a live run skipped."""

    speaker: Speaker
    start: Seconds
    end: Seconds
    reason: str


@dataclass(frozen=True, slots=True)
class Transcript:
    """`rewrite` gives the original text with each utterance's kept words in place of its own."""

    form: str
    utterances: Sequence[Utterance]
    rewrite: Callable[[Sequence[Kept]], str] | None = None
    gaps: Sequence[Uncaptioned] = ()
    warnings: Sequence[str] = ()
