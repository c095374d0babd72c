"""Tells `Ann Lee:` from `The problem is:`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from disfl_stream.models.lexicon import word_set

# What may be a name. A colon that no space follows belongs to a time or an address.
LABEL = r"(?P<name>[^\W_][^:\r\n<>{}\[\]\"!?]{0,59}+)"
COLON = r":(?!\S)"
_MOST_NAME_WORDS = 5
_ASIDE = re.compile(r"\([^()]*\)")
_PARTICLES = word_set("al bin da de del den der di dos du el la le of ten van von")


def names_among(labels: Iterable[str | None]) -> set[str]:
    """`labels` has an entry for each line. A name is written like one, or starts several lines."""
    counts = Counter(label for label in labels if label)
    return {label for label, count in counts.items() if _is_name(label, count)}


def spelled_alike(name: str) -> str | None:
    """One speaker is one, whichever way the spaces and accents of the name are encoded."""
    return " ".join(unicodedata.normalize("NFC", name).split()) or None


def _is_name(label: str, count: int) -> bool:
    words = _ASIDE.sub(" ", label).split()
    if len(words) > _MOST_NAME_WORDS:
        return False
    return (
        len(words) == 1 or count > 1 or not any(word.islower() and word not in _PARTICLES for word in words)
    )
