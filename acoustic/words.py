"""A word as it was spoken."""

import re
from dataclasses import dataclass
from functools import lru_cache

Seconds = float

# A hyphen at the end marks a cut-off word, and a sign or unit belongs to its number, so both stay in the body.
_PARTS = re.compile(r"""([("“‘'\[{«¿¡]*)(.*?)((?:--+|[.,;:!?…—–)"”’'\]}»])*)""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Prosody:
    """How a word sounded. Relative values compare it with the speaker's earlier speech only."""

    pause_before_s: Seconds | None
    pause_after_s: Seconds | None
    duration_s: Seconds
    relative_duration: float
    energy_db: float
    relative_energy_db: float
    f0_hz: float | None
    relative_f0_semitones: float | None
    f0_range_semitones: float | None
    f0_slope_semitones_per_s: float | None
    formants_hz: tuple[float, ...] | None


@dataclass(frozen=True, slots=True)
class Word:
    """`text` carries the recogniser's capitals and punctuation. Plain text has no times."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    after_filled_pause: bool = False  # an "uh" that the recogniser did not write comes just before it
    prosody: Prosody | None = None

    @property
    def key(self) -> str:
        return word_key(self.text)


def split_punctuation(text: str) -> tuple[str, str, str]:
    """The opening marks, the body and the closing marks of a word."""
    match = _PARTS.fullmatch(text)
    assert match is not None
    return match[1], match[2], match[3]


@lru_cache(maxsize=1 << 16)
def word_key(text: str) -> str:
    """A word's spelling with case and the punctuation around it set aside."""
    return split_punctuation(text)[1].lower().replace("’", "'")
