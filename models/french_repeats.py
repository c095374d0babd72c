"""The `french_repeats` feature group: whether words said twice are a stumble or are said for effect.

A stumble breaks off and then goes on ("je vais, je vais partir"). Emphasis repeats a phrase that could stand
alone, and stops there ("on a gagné, on a gagné !").
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import TYPE_CHECKING

from disfl_stream.models import french
from disfl_stream.models.french_features import CLASS_COUNT, combine, mark_after

if TYPE_CHECKING:
    from disfl_stream.models.features import Spoken

_LONGEST = 8
_HESITATES, _NOTHING_YET = 4, 5  # beside the four marks

_TRAITS = {
    "length": 4,
    "is_whole": 2,
    "first_class": CLASS_COUNT,
    "last_class": CLASS_COUNT,
    "next_class": CLASS_COUNT,
    "between": _HESITATES + 1,
    "after": _NOTHING_YET + 1,
    "is_in_a_run": 2,
}
_FEATURES = {
    "repeat_start": ("is_whole", "length", "first_class"),
    "repeat_end": ("last_class", "after"),
    "repeat_next": ("is_whole", "length", "next_class"),
    "repeat_marks": ("is_whole", "between", "after"),
    "repeat_length": ("is_whole", "length", "after"),
    "repeat_run": ("last_class", "is_in_a_run"),
}
SIZES = {name: 1 + prod(_TRAITS[trait] for trait in traits) for name, traits in _FEATURES.items()}


def describe_repeats(spoken: Sequence["Spoken"]) -> dict[str, list[int]]:
    """Every word of a first copy carries the traits of the shortest repeat that it is in."""
    keys = [entry.key for entry in spoken]
    is_punctuated = any(entry.closing for entry in spoken)
    features = {name: [0] * len(spoken) for name in SIZES}

    def pause_after(index: int) -> int:
        return _HESITATES if spoken[index].filler_after else mark_after(spoken[index], is_punctuated)

    for start, middle, stop in _repeats(keys):
        said, is_last = keys[start:middle], stop == len(keys)
        traits = {
            "length": min(len(said), 4) - 1,
            "is_whole": french.can_end_a_phrase(said[-1]),
            "first_class": french.word_class(french.parts(said[0])[0]),
            "last_class": french.word_class(french.parts(said[-1])[-1]),
            "next_class": 0 if is_last else french.word_class(french.parts(keys[stop])[0]),
            "between": pause_after(middle - 1),
            "after": _NOTHING_YET if is_last and not spoken[-1].closing else pause_after(stop - 1),
            "is_in_a_run": said in (keys[stop : stop + len(said)], keys[max(start - len(said), 0) : start]),
        }
        for name, chosen in _FEATURES.items():
            features[name][start:middle] = [combine(traits, chosen, _TRAITS)] * len(said)
    return features


def _repeats(keys: list[str]) -> Iterator[tuple[int, int, int]]:
    """Where each first copy starts, and where the second starts and stops; the longest first."""
    for length in range(_LONGEST, 0, -1):
        for start in range(len(keys) - 2 * length + 1):
            middle = start + length
            if keys[start] == keys[middle] and keys[start:middle] == keys[middle : middle + length]:
                yield start, middle, middle + length
