"""What the taggers see of a window of words. Training and serving both call `describe`."""

from bisect import bisect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from disfl_stream.acoustic.words import Seconds, Word, expected_duration, split_punctuation
from disfl_stream.models import french_features, french_repeats
from disfl_stream.models.lexicon import Lexicon

# Each feature is a small whole number. 0 means "absent", so any group can be left out or masked.
GROUPS: dict[str, dict[str, int]] = {
    "shape": {"sort": 5, "filled": 4, "ending": 17},
    "punctuation": {"mark": 9, "case": 7},
    "copy": {
        "same_next": 11,
        "same_last": 11,
        "pair_next": 11,
        "pair_last": 11,
        "like_next": 11,
        "like_last": 11,
        "square": 13,
    },
    "timing": {"pause_before": 7, "pause_after": 7, "stretch": 7},
    "voice": {"pitch": 6, "pitch_range": 5, "pitch_slope": 6, "energy": 6},
    "french": french_features.SIZES,
    "french_repeats": french_repeats.SIZES,
}
SIZES = {name: size for group in GROUPS.values() for name, size in group.items()}

PLAIN, FRAGMENT, NUMBER, NEGATION, DATE = range(5)
OPEN, PAUSED, SILENT, CLOSED = range(4)

_COPY_REACH = 20
_DISTANCE_STEPS = (1, 2, 3, 4, 5, 6, 7, 9, 12, 16)
_LONGEST_SQUARE = 6
_SILENCE_STEPS_S = (0.8, 1.5)  # a recogniser shows the next word up to 0.8 s after this one ends
_PAUSE_STEPS_S = (0.08, 0.25, 0.6, 1.2, 3.0)
_STRETCH_STEPS = (0.6, 0.9, 1.3, 1.9, 3.0)
_MARKS = (("...", 6), ("…", 6), ("?", 4), (".", 3), ("!", 3), ("-", 5), ("—", 5), ("–", 5), (",", 2))


@dataclass(slots=True)
class Spoken:
    """A word that a model labels. Fillers and lone punctuation only leave a trace on their neighbours."""

    index: int
    word: Word
    key: str
    sort: int
    closing: str
    filler_before: bool
    filler_after: bool = False

    @property
    def ends_sentence(self) -> bool:
        return _mark(self.closing) in (3, 4)

    @property
    def trails_off(self) -> bool:
        """Whether a speaker who stops here seems to have more to say."""
        return self.breaks_off or self.closing.endswith(",")

    @property
    def breaks_off(self) -> bool:
        return self.filler_after or self.sort == FRAGMENT or self.closing.endswith(("...", "…", "-", "—"))


@dataclass(frozen=True, slots=True)
class Window:
    keys: list[str]
    features: dict[str, list[int]]


def spoken_words(words: Sequence[Word], lexicon: Lexicon) -> list[Spoken]:
    spoken: list[Spoken] = []
    filled = False
    for index, word in enumerate(words):
        is_filler = lexicon.is_filler(words, index)
        filled = filled or is_filler or word.after_filled_pause
        if filled and spoken:
            spoken[-1].filler_after = True
        if is_filler:
            continue
        key = word.key
        if any(map(str.isalnum, key)):
            spoken.append(Spoken(index, word, key, _sort(key, lexicon), _parts(word.text)[0], filled))
            filled = False
        elif spoken:
            spoken[-1].closing += word.text
    return spoken


def ending_after(silence: Seconds | None) -> int:
    """How a window ends, given the time since its last word; `None` if nothing follows."""
    return CLOSED if silence is None else bisect(_SILENCE_STEPS_S, silence)


def describe(spoken: Sequence[Spoken], ending: int, groups: Collection[str]) -> Window:
    """The features of `groups`. They rest on these words alone, never on later ones."""
    features = _shape(spoken, ending) if "shape" in groups else {}
    for group, extract in _EXTRACTORS.items():
        if group in groups:
            features |= extract(spoken)
    return Window([entry.key for entry in spoken], features)


@lru_cache(maxsize=1 << 14)
def _sort(key: str, lexicon: Lexicon) -> int:
    if key.endswith("-"):
        return FRAGMENT
    patterns = ((lexicon.number, NUMBER), (lexicon.negation, NEGATION), (lexicon.date, DATE))
    return next((sort for pattern, sort in patterns if pattern.fullmatch(key)), PLAIN)


@lru_cache(maxsize=1 << 14)
def _parts(text: str) -> tuple[str, int]:
    """A word's closing marks, and its case (1 lower, 2 title, 3 upper; 3 more after an opening quote)."""
    opening, body, closing = split_punctuation(text)
    has_no_case = body == body.lower() or body.replace("’", "'").partition("'")[0] == "I"
    case = 1 if has_no_case else 3 if body.isupper() and len(body) > 1 else 2
    return closing, case + 3 * bool(opening)


def _shape(spoken: Sequence[Spoken], ending: int) -> dict[str, list[int]]:
    return {
        "sort": [entry.sort for entry in spoken],
        "filled": [entry.filler_before + 2 * entry.filler_after for entry in spoken],
        "ending": [1 + 4 * ending + left if left < 4 else 0 for left in reversed(range(len(spoken)))],
    }


def _punctuation(spoken: Sequence[Spoken]) -> dict[str, list[int]]:
    marks = [_mark(entry.closing) for entry in spoken]
    cases = [_parts(entry.word.text)[1] for entry in spoken]
    # Where nothing is punctuated, the lack of a comma says nothing.
    return {
        "mark": marks if max(marks) > 1 else [0] * len(spoken),
        "case": cases if max(cases) > 1 else [0] * len(spoken),
    }


def _mark(closing: str) -> int:
    if not closing:
        return 1
    return next((code for mark, code in _MARKS if mark in closing), 7 if closing[0] in ":;" else 8)


def _copy(spoken: Sequence[Spoken]) -> dict[str, list[int]]:
    keys = [entry.key for entry in spoken]
    # Words are alike if they start alike, or are both numbers, negations or dates.
    likeness = [entry.sort if entry.sort > FRAGMENT else entry.key.split("'")[0][:4] for entry in spoken]
    for index, entry in enumerate(spoken[:-1]):
        if entry.sort == FRAGMENT and keys[index + 1].startswith(entry.key[:-1]):
            likeness[index] = likeness[index + 1]
    features = {"square": _squares(keys)}
    for name, items in (("same", keys), ("pair", [*pairwise(keys), None]), ("like", likeness)):
        features[f"{name}_next"], features[f"{name}_last"] = _distances(items)
    return features


def _distances(items: Sequence[object]) -> tuple[list[int], list[int]]:
    """How far each item is from its next copy, and from its last."""
    ahead, behind = [0] * len(items), [0] * len(items)
    seen: dict[object, int] = {}
    for index, item in enumerate(items):
        last = seen.get(item)
        if last is not None and index - last <= _COPY_REACH:
            ahead[last] = behind[index] = bisect(_DISTANCE_STEPS, index - last)
        seen[item] = index
    return ahead, behind


def _squares(keys: list[str]) -> list[int]:
    """Whether a word is in the first or second half of an exact repeat, and of how many words."""
    first, second = [0] * len(keys), [0] * len(keys)
    for start, key in enumerate(keys):
        for middle in range(start + 1, min(start + _LONGEST_SQUARE + 1, len(keys))):
            length = middle - start
            if keys[middle] == key and keys[start:middle] == keys[middle : middle + length]:
                first[start:middle] = second[middle : middle + length] = [min(length, 4)] * length
    return [
        one + 8 * bool(two) if one else two + 4 * bool(two) for one, two in zip(first, second, strict=True)
    ]


def _timing(spoken: Sequence[Spoken]) -> dict[str, list[int]]:
    pauses = [
        0
        if one.word.end is None or two.word.start is None
        else _step(two.word.start - one.word.end, _PAUSE_STEPS_S)
        for one, two in pairwise(spoken)
    ]
    stretches = [
        0
        if entry.word.start is None or entry.word.end is None
        else _step((entry.word.end - entry.word.start) / expected_duration(entry.key), _STRETCH_STEPS)
        for entry in spoken
    ]
    return {"pause_before": [0, *pauses], "pause_after": [*pauses, 0], "stretch": stretches}


def _voice(spoken: Sequence[Spoken]) -> dict[str, list[int]]:
    sounds = [entry.word.prosody for entry in spoken]
    return {
        "pitch": [_step(sound.relative_f0_semitones, (-3, -1, 1, 3)) if sound else 0 for sound in sounds],
        "pitch_range": [_step(sound.f0_range_semitones, (1, 3, 6)) if sound else 0 for sound in sounds],
        "pitch_slope": [
            _step(sound.f0_slope_semitones_per_s, (-15, -4, 4, 15)) if sound else 0 for sound in sounds
        ],
        "energy": [_step(sound.relative_energy_db, (-6, -2, 2, 6)) if sound else 0 for sound in sounds],
    }


def _step(value: float | None, steps: Sequence[float]) -> int:
    return 0 if value is None else 1 + bisect(steps, value)


_EXTRACTORS: dict[str, Callable[[Sequence[Spoken]], dict[str, list[int]]]] = {
    "punctuation": _punctuation,
    "copy": _copy,
    "timing": _timing,
    "voice": _voice,
    "french": french_features.describe_french,
    "french_repeats": french_repeats.describe_repeats,
}
