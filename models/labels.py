"""What a tagger says about a word."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from disfl_stream.acoustic.words import Seconds, Word


class Label(StrEnum):
    FLUENT = "fluent"
    REPAIR = "repair"
    FILLER = "filler"
    REPARANDUM = "reparandum"
    EDIT = "edit"
    MARKER = "marker"


class Kind(StrEnum):
    REPETITION = "repetition"
    CORRECTION = "correction"
    RESTART = "restart"


@dataclass(frozen=True, slots=True)
class Tag:
    """A reparandum, its editing term and its repair share `kind` and `span`."""

    label: Label
    p: float
    kind: Kind | None = None
    span: int | None = None  # the index, among the words tagged, of the reparandum's first word
    safe: bool = False  # words still to come are unlikely to change the label


class Tagger(Protocol):
    """Labels one source's words. An instance serves one thread at a time."""

    @property
    def name(self) -> str:
        """`crf`, `span-gcn` or `none`: what labels the words now."""

    @property
    def language(self) -> str:
        """The code of the language that it takes the words to be in."""

    @property
    def reason(self) -> str | None:
        """Why that is not the tagger that was asked for."""

    def tag(self, words: Sequence[Word], silence: Seconds | None = None) -> list[Tag]:
        """One tag for each word, with the shipped threshold applied.

        Live, `words` is a short window, and `silence` the time since its last word. With `silence=None`
        nothing follows, and `words` may be a whole transcript.
        """

    def tag_all(self, passages: Sequence[Sequence[Word]]) -> list[list[Tag]]:
        """`tag` for finished passages that have nothing to do with each other, in batches."""
