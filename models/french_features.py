"""The `french` feature group: how far a speaker may have gone back, seen through elision and word classes.

The words of a possible reparandum all carry its traits, so that a linear chain can weigh it as a whole.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from disfl_stream.models import french

if TYPE_CHECKING:
    from disfl_stream.models.features import Spoken

UNLIKE, OPEN_CLASS, SAME_CLASS, SAME_SORT, SAME_STEM, SAME_WORD, NOT_YET_SAID = range(7)
_ONLY_A_FILLER = len(french.EDITING_TERMS)
_MEANT = _ONLY_A_FILLER + 1
_REACH = 8
_STEM_LETTERS = 4
CLASS_COUNT = len(french.CLASSES) + 1
_TERMS = {phrase: tier for tier, phrases in enumerate(french.EDITING_TERMS) for phrase in phrases}
_LONGEST_TERM = max(map(len, _TERMS))
_STEMS = {"la": "le", "les": "le", "une": "un", "du": "de", "des": "de", "au": "à", "aux": "à"}

_TRAITS = {
    "length": 5,
    "unsaid": 4,  # its words that the repair does not say again
    "unlike": 3,  # its words that face a word of another class in the repair
    "anchor": NOT_YET_SAID + 1,  # how like its first word is to the repair's
    "last_pair": NOT_YET_SAID + 1,
    "first_class": CLASS_COUNT,
    "last_class": CLASS_COUNT,
    "next_class": CLASS_COUNT,
    "mark": 4,
    "filler": 2,
    "tier": _MEANT + 1,
    "place": 4,
    "is_term": 2,
}
_RETRACE = {
    "retrace_shape": ("length", "unsaid", "anchor"),
    "retrace_fit": ("unsaid", "unlike", "last_pair", "filler"),
    "retrace_end": ("last_class", "unsaid"),
    "retrace_start": ("first_class", "unsaid", "anchor"),
    "retrace_join": ("last_class", "next_class", "anchor"),
    "retrace_mark": ("mark", "unsaid", "filler"),
    "retrace_place": ("place", "unsaid"),
}
_CUED = {
    "cued_anchor": ("is_term", "tier", "anchor"),
    "cued_shape": ("is_term", "tier", "length", "unlike"),
    "cued_fit": ("is_term", "tier", "last_pair", "unsaid"),
    "cued_end": ("is_term", "tier", "last_class"),
    "cued_start": ("is_term", "anchor", "next_class"),
    "cued_mark": ("is_term", "tier", "mark", "filler"),
    "cued_place": ("is_term", "place"),
}
SIZES = {"class": CLASS_COUNT, "classes": 1 + CLASS_COUNT**2} | {
    name: 1 + prod(_TRAITS[trait] for trait in traits) for name, traits in (_RETRACE | _CUED).items()
}


class _Guess(NamedTuple):
    """A reparandum from `start` to `stop`, and then an editing term up to `repair`."""

    start: int
    stop: int
    repair: int
    tier: int = 0


class _Phrase:
    def __init__(self, spoken: Sequence["Spoken"]) -> None:
        self._spoken = spoken
        self._keys = [entry.key for entry in spoken]
        parts = [(entry.key,) if _is_a_letter(entry) else french.parts(entry.key) for entry in spoken]
        self._stems = [_STEMS.get(words[0], words[0]) for words in parts]
        self._last_parts = [words[-1] for words in parts]
        self.first_classes = [french.word_class(words[0]) for words in parts]
        self.last_classes = [french.word_class(words[-1]) for words in parts]
        self._is_punctuated = any(entry.closing for entry in spoken)

    def retraces(self) -> list[_Guess]:
        """Stretches that end where a word like their first is said, the least likely first."""
        guesses = [
            _Guess(start, stop, stop)
            for stop in range(1, len(self._keys))
            for start in range(max(stop - _REACH, 0), stop)
            if self._kinship(start, stop) >= (SAME_CLASS if stop - start <= 2 else SAME_STEM)
        ]
        return sorted((guess for guess in guesses if not self._is_chain(guess)), key=self._fit)

    def cued(self) -> list[_Guess]:
        """For each editing term or filler, the stretch before it that is most like what follows it."""
        guesses = [
            max(
                (_Guess(start, stop, repair, tier) for start in range(max(stop - _REACH, 0), stop)),
                key=self._fit,
            )
            for stop, repair, tier in self._cues()
        ]
        return sorted(guesses, key=lambda guess: -guess.tier)

    def traits(self, guess: _Guess) -> dict[str, int]:
        start, stop, repair, tier = guess
        pairs = self._pairs(guess)
        last = self._spoken[stop - 1]
        return {
            "length": min(stop - start, 5) - 1,
            "unsaid": min(self._unsaid(guess), 3),
            "unlike": min(pairs.count(UNLIKE), 2),
            "anchor": pairs[0],
            "last_pair": pairs[-1],
            "first_class": self.first_classes[start],
            "last_class": self.last_classes[stop - 1],
            "next_class": self.first_classes[repair] if repair < len(self._keys) else 0,
            "mark": mark_after(last, self._is_punctuated),
            "filler": last.filler_after,
            "tier": tier,
        }

    def _cues(self) -> Iterator[tuple[int, int, int]]:
        stop = 1
        while stop <= len(self._keys):
            repair, tier = stop, _ONLY_A_FILLER
            while term := self._term_at(repair):
                repair, tier = repair + len(term), min(tier, _TERMS[term])
            if self._spoken[stop - 1].filler_after:
                yield stop, repair, tier
            elif repair > stop:
                yield stop, repair, _MEANT if self._is_meant(stop, repair) else tier
            stop = repair + 1

    def _is_meant(self, stop: int, repair: int) -> bool:
        """Whether a term is part of the sentence, as in "il a dit non" and "un devis non signé"."""
        if self._keys[stop - 1] in french.BEFORE_A_MEANT_TERM and not self._spoken[stop - 1].closing:
            return True
        if repair != stop + 1 or repair == len(self._keys) or self._spoken[stop].closing:
            return False
        is_plain = not (self.first_classes[repair] or self._spoken[repair].sort)
        is_strong = _TERMS[(self._keys[stop],)] == 0 or self._spoken[stop].filler_after
        return is_plain and not is_strong and self._kinship(stop - 1, repair) < SAME_SORT

    def _is_chain(self, guess: _Guess) -> bool:
        """Whether one whole phrase only leads to the next, as in "de la clé de la porte"."""
        last = guess.stop - 1
        is_whole = not (self.last_classes[last] or self._keys[last].endswith("-"))
        again = self._last_parts[guess.stop : 2 * guess.stop - guess.start + 2]
        stem = self._last_parts[last][:_STEM_LETTERS]
        is_cut_short = 2 * guess.stop - guess.start > len(self._keys)
        return is_whole and not is_cut_short and all(word[:_STEM_LETTERS] != stem for word in again)

    def _term_at(self, start: int) -> tuple[str, ...]:
        phrases = (tuple(self._keys[start : start + length]) for length in range(_LONGEST_TERM, 0, -1))
        return next((phrase for phrase in phrases if phrase in _TERMS), ())

    def _pairs(self, guess: _Guess) -> list[int]:
        shift = guess.repair - guess.start
        return [self._kinship(index, index + shift) for index in range(guess.start, guess.stop)]

    def _fit(self, guess: _Guess) -> float:
        pairs = [UNLIKE if kinship == NOT_YET_SAID else kinship for kinship in self._pairs(guess)]
        return 1.5 * pairs[0] + sum(pairs) / len(pairs) - 0.9 * self._unsaid(guess) + 0.1 * len(pairs)

    def _unsaid(self, guess: _Guess) -> int:
        again = slice(guess.repair, guess.repair + guess.stop - guess.start + 1)
        said = {*self._keys[again], *self._last_parts[again]}
        return sum(key not in said for key in self._keys[guess.start : guess.stop])

    def _kinship(self, one: int, two: int) -> int:
        if two >= len(self._keys):
            return NOT_YET_SAID
        first, second = self._keys[one], self._keys[two]
        if first == second:
            return SAME_WORD
        if self._stems[one] == self._stems[two] or (first.endswith("-") and second.startswith(first[:-1])):
            return SAME_STEM
        if self._spoken[one].sort and self._spoken[one].sort == self._spoken[two].sort:
            return SAME_SORT
        if len(first) >= _STEM_LETTERS and first[:_STEM_LETTERS] == second[:_STEM_LETTERS]:
            return SAME_STEM
        if self.first_classes[one] != self.first_classes[two]:
            return UNLIKE
        return SAME_CLASS if self.first_classes[one] else OPEN_CLASS


def describe_french(spoken: Sequence["Spoken"]) -> dict[str, list[int]]:
    phrase = _Phrase(spoken)
    features = {name: [0] * len(spoken) for name in SIZES}
    features["class"] = phrase.last_classes
    for index, following in enumerate(phrase.first_classes[1:]):
        features["classes"][index] = 1 + phrase.last_classes[index] * CLASS_COUNT + following
    for guesses, table in ((phrase.retraces(), _RETRACE), (phrase.cued(), _CUED)):
        best = {index: guess for guess in guesses for index in range(guess.start, guess.repair)}
        shared = {guess: phrase.traits(guess) for guess in set(best.values())}
        for index, guess in best.items():
            place = (index == guess.start) + 2 * (index + 1 in (guess.stop, guess.repair))
            traits = shared[guess] | {"place": place, "is_term": index >= guess.stop}
            for name, chosen in table.items():
                features[name][index] = combine(traits, chosen, _TRAITS)
    return features


def _is_a_letter(entry: "Spoken") -> bool:
    """A capital that is spelled out, and no elided word."""
    return len(entry.key) == 1 and entry.word.text.isupper() and not set(entry.closing) & set("'’")


def mark_after(entry: "Spoken", is_punctuated: bool) -> int:
    """0 where nothing is punctuated; otherwise 1 for no mark, 2 for a lesser one and 3 for a stop."""
    return 3 if set(entry.closing) & set(".?!") else 2 if entry.closing else int(is_punctuated)


def combine(traits: dict[str, int], chosen: Sequence[str], sizes: dict[str, int]) -> int:
    """One feature's value, from 1, for the `chosen` traits together."""
    code = 0
    for name in chosen:
        code = code * sizes[name] + traits[name]
    return 1 + code
