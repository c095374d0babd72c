"""The few words of a language that the taggers know by name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.words import Word, split_punctuation
from disfl_stream.models import french


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Every entry is matched against word keys. The default knows no word."""

    filler: re.Pattern[str] = re.compile(r"(?!)")
    after_no_filler: frozenset[str] = frozenset()  # "uh huh" is an answer, however it is spaced
    markers: frozenset[tuple[str, ...]] = frozenset()
    meant_twice: frozenset[str] = frozenset()  # said twice without a hesitation, these are no stutter
    # A word, and after it what would be an editing term if it did not go on from that word: "to wait".
    plain_sense: re.Pattern[str] = re.compile(r"(?!)")
    negation: re.Pattern[str] = re.compile(r"(?!)")
    number: re.Pattern[str] = re.compile(r"\W?\d.*")
    date: re.Pattern[str] = re.compile(r"(?!)")

    def is_filler(self, words: Sequence[Word], index: int) -> bool:
        if not self.filler.fullmatch(words[index].key):
            return False
        opening, body, closing = split_punctuation(words[index].text)
        around = words[max(index - 1, 0) : index + 2]
        is_acronym = body.isupper() and any(word.text != word.text.upper() for word in around)
        is_quoted = bool(opening) and any(mark in closing for mark in "\"”'’»")
        leads_on = not closing and index + 1 < len(words) and words[index + 1].key in self.after_no_filler
        return not (is_acronym or is_quoted or leads_on)

    def find_markers(self, keys: Sequence[str]) -> Iterator[range]:
        """The places of phrases that can be discourse markers, whether or not they are here."""
        for start, key in enumerate(keys):
            for phrase in self.markers:
                if phrase[0] == key and tuple(keys[start : start + len(phrase)]) == phrase:
                    yield range(start, start + len(phrase))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = Lexicon(
    filler=re.compile(r"u+h+m*|u+m+|er|e+r+m+|e+h+m+"),
    after_no_filler=frozenset({"huh", "oh", "hum"}),
    markers=frozenset({("you", "know"), ("i", "mean"), ("like",), ("well",)}),
    meant_twice=word_set(
        """yeah yes yep no nope okay ok right alright sure oh ah mm hmm mm-hmm uh-huh very really much many
        long big far way blah bla bye ha had etc etcetera sorry thanks please"""
    ),
    plain_sense=re.compile(
        r"""((am|are|\w+'(m|re)|be|so|very|really|truly|terribly|feel|felt|say|said)
                \ ((so|very|really|truly|terribly)\ )?sorry
            |(to|please|let's|will|would|can|could|must|should|may|might|\w+'(ll|d)|cannot|\w+n't)
                \ (wait|hold|hang|excuse|pardon|forgive)
            |(say|says|said|saying|answered|voted|means|or)\ no
            |what\ i\ meant?
            |(would|\w+'d)\ rather
        )\b""",
        re.VERBOSE,
    ),
    negation=re.compile(r"no|not|never|none|nothing|nobody|neither|nor|without|cannot|\w+n't"),
    number=re.compile(
        r"\W?\d.*|(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
        r"|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty(-\w+)?"
        r"|hundred|thousand|million|billion)"
    ),
    date=re.compile(
        r"(mon|tues|wednes|thurs|fri|satur|sun|to|yester)days?|tomorrow|tonight|january|february|march|april"
        r"|june|july|august|september|october|november|december"
    ),
)

FRENCH = Lexicon(
    filler=french.FILLER,
    markers=french.MARKERS,
    meant_twice=french.MEANT_TWICE,
    negation=french.NEGATION,
    number=french.NUMBER,
    date=french.DATE,
)

_LEXICONS = {"en": ENGLISH, "fr": FRENCH}


def lexicon_for(language: str) -> Lexicon:
    return _LEXICONS.get(language, Lexicon())
