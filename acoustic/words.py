"""A word as it was spoken."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

Seconds = float

# A last hyphen marks a cut-off word, and a sign or unit belongs to its number, so both stay in the body.
_OPENING = "(\"“‘'[{«¿¡\u00a0"
_CLOSING_BACKWARDS = re.compile(r"""(?:--++|[.,;:!?…—–)"”’'\]}»\u00a0])*+""")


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
    rest = text.lstrip(_OPENING)
    closing = _CLOSING_BACKWARDS.match(rest[::-1])  # Forwards, a long run of marks takes quadratic time.
    assert closing is not None
    end = len(rest) - closing.end()
    return text[: len(text) - len(rest)], rest[:end], rest[end:]


@lru_cache(maxsize=1 << 16)
def word_key(text: str) -> str:
    """A word's spelling with case, the coding of accents and the punctuation around it set aside."""
    return unicodedata.normalize("NFC", split_punctuation(text)[1]).lower().replace("’", "'")


def expected_duration(key: str) -> Seconds:
    """Roughly how long a word of this spelling takes. A digit takes longer than a letter."""
    return 0.09 + 0.045 * len(key) + 0.15 * sum(map(str.isdigit, key))
