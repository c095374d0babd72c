"""The paper's tables 3 and 4, and the product's own feature groups, as windows for the product's CRF."""

from bisect import bisect
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import pairwise
from statistics import quantiles
from zlib import crc32

from bench.dutrey.corpora import Entry, Side
from bench.dutrey.parts_of_speech import PartsOfSpeech
from disfl_stream.models.features import CLOSED, GROUPS, Window, describe, spoken_words
from disfl_stream.models.lexicon import Lexicon

LINGUISTIC = ("words", "parts_of_speech", "spelling", "turns")
ACOUSTIC = ("pronunciation", "duration", "f0")

_BINS = 5
_TURN_PAUSE_S = 1.0
_RANK_STEPS = (1, 2, 3, 5, 8, 16, 32)
_AFFIX_LETTERS = (1, 2, 3, 4)

Features = dict[str, list[int]]


def _duration(entry: Entry) -> float:
    return (entry.token.end or 0.0) - (entry.token.start or 0.0)


def _pronunciation(entry: Entry) -> str:
    return "".join(syllable.phonemes for syllable in entry.syllables)


def _phonemes(entry: Entry) -> int:
    """Letters stand in where there is no pronunciation. A tilde only marks a vowel as nasal."""
    return len(_pronunciation(entry).replace("~", "") or entry.token.key)


def _f0(name: str, per_syllable: bool = False) -> Callable[[Entry], float | None]:
    def measure(entry: Entry) -> float | None:
        value: float | None = getattr(entry.token.prosody, name, None)
        if value is None:
            return None
        change = value * _duration(entry) if name.endswith("per_s") else value
        return change / len(entry.syllables) if per_syllable else change

    return measure


_MEASURES: dict[str, dict[str, Callable[[Entry], float | None]]] = {
    "duration": {
        "duration": _duration,
        "phonemes": _phonemes,
        "phoneme_duration": lambda entry: _duration(entry) / _phonemes(entry),
    },
    "f0": {
        "f0_mean": _f0("relative_f0_semitones"),
        "f0_range": _f0("f0_range_semitones"),
        "f0_range_a_syllable": _f0("f0_range_semitones", per_syllable=True),
        "f0_change": _f0("f0_slope_semitones_per_s"),
        "f0_change_a_syllable": _f0("f0_slope_semitones_per_s", per_syllable=True),
    },
}


class Patterns:
    """Bins and parts of speech come from the `training` sides alone."""

    def __init__(self, training: Sequence[Side], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        entries = [entry for side in training for entry in side]
        self._part_of_speech = PartsOfSpeech((entry.token.key, entry.part_of_speech) for entry in entries)
        self._cuts = {
            name: quantiles(values, n=_BINS)
            for measures in _MEASURES.values()
            for name, measure in measures.items()
            if len(values := [value for value in map(measure, entries) if value is not None]) > 1
        }

    def window(self, side: Side, groups: Collection[str]) -> Window:
        keys = [entry.token.key for entry in side]
        sounds = [_pronunciation(entry) for entry in side]
        features = self._product_features(side, groups)
        if "parts_of_speech" in groups:
            features |= _sequence("pos", list(map(self._part_of_speech, keys)))
        if "spelling" in groups:
            features |= _spelling(keys)
        if "turns" in groups:
            features |= _turns(side)
        for group in _MEASURES.keys() & groups:
            for name in _MEASURES[group].keys() & self._cuts.keys():
                values = map(_MEASURES[group][name], side)
                bins = [None if value is None else bisect(self._cuts[name], value) for value in values]
                features |= _sequence(name, bins)
        if "pronunciation" in groups and "words" in groups and any(sounds):
            features |= _sequence("sound", sounds)
        # The CRF takes the n-grams of its keys, so a system without words has pronunciations there.
        return Window(keys if "words" in groups else sounds, dict(sorted(features.items())))

    def _product_features(self, side: Side, groups: Collection[str]) -> Features:
        """The product looks past fillers. Here they are labelled too, and have none of its features."""
        spoken = spoken_words([entry.token.word() for entry in side], self._lexicon)
        features = {}
        for name, values in describe(spoken, CLOSED, GROUPS.keys() & groups).features.items():
            features[name] = [0] * len(side)
            for entry, value in zip(spoken, values, strict=True):
                features[name][entry.index] = value
        return features


def _codes(values: Sequence[Hashable]) -> list[int]:
    return [1 + crc32(repr(value).encode()) for value in values]


def _sequence(name: str, values: Sequence[Hashable]) -> Features:
    """Unigrams and bigrams from two words before to two after, since the CRF adds each neighbour's."""
    padded = [None, *values, None]
    bigrams = _codes(list(pairwise(padded)))
    return {
        f"{name}_before": _codes(padded[:-2]),
        f"{name}_after": _codes(padded[2:]),
        f"{name}_with_last": bigrams[:-1],
        f"{name}_with_next": bigrams[1:],
    }


def _spelling(keys: list[str]) -> Features:
    features = {
        "has_punctuation": [int(not key.isalnum()) for key in keys],
        "has_digit": [int(any(map(str.isdigit, key))) for key in keys],
        "is_number": [int(key.isdigit()) for key in keys],
    }
    for letters in _AFFIX_LETTERS:
        features[f"prefix{letters}"] = _codes([key[:letters] for key in keys])
        features[f"suffix{letters}"] = _codes([key[-letters:] for key in keys])
    return features


def _turns(side: Side) -> Features:
    """A turn ends where its speaker falls silent. Sentence ends would give labels away."""
    turns, ranks = [0], [0]
    for last, entry in pairwise(side):
        is_new = (entry.token.start or 0.0) - (last.token.end or 0.0) >= _TURN_PAUSE_S
        turns.append(turns[-1] + is_new)
        ranks.append(0 if is_new else ranks[-1] + 1)
    return {
        "turn_rank": [1 + bisect(_RANK_STEPS, turn) for turn in turns],
        "word_rank": [1 + bisect(_RANK_STEPS, rank) for rank in ranks],
        "speaker_class": _codes([entry.speaker_class for entry in side]),
        "speaker_gender": _codes([entry.speaker_gender for entry in side]),
    }
