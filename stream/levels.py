"""How much is cleaned, and the decision that each word carries."""

from dataclasses import dataclass
from enum import StrEnum

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Word
from disfl_stream.models.labels import Kind, Label


class Level(StrEnum):
    """Each level removes all that the one before it does."""

    VERBATIM = "verbatim"
    LIGHT = "light"
    STANDARD = "standard"
    TIDY = "tidy"

    @classmethod
    def parse(cls, name: str) -> "Level":
        try:
            return cls(name)
        except ValueError:
            raise InputError(f"Unknown level {name!r}: choose one of {', '.join(cls)}.") from None


_RANK = {level: rank for rank, level in enumerate(Level)}


@dataclass(frozen=True, slots=True)
class LabelledWord:
    """`label` is the tagger's opinion; the decision is `removed_from`, the lowest level that drops it."""

    word: Word
    label: Label
    p: float
    kind: Kind | None = None
    span: int | None = None
    removed_from: Level | None = None
    language: str = "en"  # whose grammar mends the text around it, if it is removed

    def is_kept(self, level: Level) -> bool:
        return self.removed_from is None or _RANK[level] < _RANK[self.removed_from]
