"""What the core reports. Updates hold every word, so that each reader can choose its own level."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

from disfl_stream.acoustic.words import Seconds
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import mend
from disfl_stream.settling import Revision


@dataclass(frozen=True, slots=True, eq=False)
class Origin:
    """A source's place in its room."""

    source: int = 0
    speaker: str | None = None
    joined_s: Seconds = 0.0
    line_numbers: Iterator[int] = field(default_factory=count)  # shared by the room's sources


@dataclass(frozen=True, slots=True)
class Words:
    origin: Origin
    revision: Revision
    now: Seconds = 0.0  # on the room's clock, any wait for recognition included


@dataclass(frozen=True, slots=True)
class Line:
    """`first` is the index of its first word among the source's; its first `settled` words are final."""

    origin: Origin
    number: int
    first: int
    words: tuple[LabelledWord, ...]
    settled: int
    done: bool
    _texts: dict[Level, tuple[str, str]] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def start(self) -> Seconds | None:
        return self.words[0].word.start if self.words else None

    @property
    def end(self) -> Seconds | None:
        return self.words[-1].word.end if self.words else None

    def text(self, level: Level) -> tuple[str, str]:
        """The settled text and the pending text. Worked out once, however many read it."""
        if level not in self._texts:
            whole = settled = clean_text(self.words, level)
            if not self.done:
                pieces = mend(self.words[: self.settled], level)
                if pieces:
                    pieces[-1].closing = ""  # A removal can still take it away.
                settled = " ".join(map(str, pieces))
            self._texts[level] = settled, whole[len(settled) :]
        return self._texts[level]


@dataclass(frozen=True, slots=True)
class Turn:
    origin: Origin
    words: tuple[LabelledWord, ...]


class State(StrEnum):
    LISTENING = "listening"
    NO_SOUND = "no_sound"
    PAUSED = "paused"
    BEHIND = "behind"


@dataclass(frozen=True, slots=True)
class Status:
    origin: Origin
    state: State
    language: str
    tagger: str
    reason: str | None
    lag_s: Seconds


@dataclass(frozen=True, slots=True)
class Gap:
    origin: Origin
    start: Seconds
    end: Seconds
    reason: str


@dataclass(frozen=True, slots=True)
class Ack:
    """For the sender alone: how much of its audio is settled, and where that is on the room's clock."""

    origin: Origin
    seconds: Seconds
    time: Seconds


@dataclass(frozen=True, slots=True)
class Flushed:
    """For the sender alone: all that it sent before its flush has been reported."""

    origin: Origin


@dataclass(frozen=True, slots=True)
class Failure:
    origin: Origin
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class End:
    origin: Origin


Update = Words | Line | Turn | Status | Gap | Ack | Flushed | Failure | End


def clean_text(words: tuple[LabelledWord, ...], level: Level) -> str:
    return " ".join(map(str, mend(words, level)))


def with_words(line: Line) -> list[Update]:
    """A line for a reader who has not had its words."""
    return [Words(line.origin, Revision(line.first, line.first + line.settled, line.words)), line]
