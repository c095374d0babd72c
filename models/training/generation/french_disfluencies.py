"""Putting repetitions, corrections and restarts into fluent French sentences."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from disfl_stream.acoustic.words import split_punctuation, word_key
from disfl_stream.models import french
from disfl_stream.models.lexicon import FRENCH
from disfl_stream.models.roles import Role
from disfl_stream.models.training.chance import draw
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.generation.french_sentences import CLASSES
from disfl_stream.models.training.generation.slips import Maker, Slip, choose_slips, cut_off
from disfl_stream.models.training.transcripts import Transcript

_FILLERS = {"euh": 16, "heu": 1, "hum": 1}
_MARKERS = {"ben": 3, "bah": 3, "bon": 3, "en fait": 3, "enfin": 2, "du coup": 2, "genre": 1, "tu vois": 1}
_TERMS = {"non": 9, "enfin": 9, "pardon": 7, "non pardon": 2, "non non": 1, "enfin non": 1, "ah non": 1}
_TERMS |= {"je veux dire": 3, "enfin je veux dire": 1, "ou plutôt": 3, "non plutôt": 1, "non en fait": 1}
_TERMS |= {"non attends": 1, "non attendez": 1, "excusez-moi": 1, "excuse-moi": 1, "désolé": 1}
_TERMS |= {"je voulais dire": 1, "je me trompe": 1, "non je veux dire": 1, "pardon je veux dire": 1}
_QUALIFIERS = {"non": 6, "enfin": 2, "plutôt": 1}
_MEANT_LEADS = {"{one},": 6, "{one}, {two},": 3, "{one}, {two} et": 2, "{one} et": 2, "{one} ou": 1}
_SET_APART = frozenset({"elle", "elles", "lui", "ça"})  # as in "elle, elle sait"
_LONGEST_EMPHASIS = 6
_GOOD_FRENCH = frozenset({("un", "des"), ("une", "des"), ("à", "en"), ("pour", "dans"), ("pour", "en")})
_SWAPS = [
    group.split()
    for group in (
        "le la les",
        "un une des",
        "le un",
        "la une",
        "mon ma mes",
        "son sa ses",
        "ce cette ces",
        "votre vos notre",
        "de du des",
        "à au aux",
        "dans sur à en pour",
        "je on il",
        "il elle ils",
        "c'est c'était",
        "j'ai j'avais j'étais",
        "a avait est",
        "est était sera",
        "ont sont",
        "peut pourrait va doit",
        "vais veux voudrais dois peux",
        "qui que",
    )
]
_LEANING = french.DETERMINERS | french.PREPOSITIONS
_DANGLING = _LEANING | french.AUXILIARIES | french.SUBORDINATORS | french.CLITICS | {"je", "on", "il"}


def may_be_meant_twice(keys: Sequence[str]) -> bool:
    """Whether saying these words twice is good French: "nous nous", "très très", "oui oui", "deux deux"."""
    return all(key in FRENCH.meant_twice or FRENCH.number.fullmatch(key) for key in keys)


class FrenchStumbler:
    """`sentences` tell which words can follow which, and how sentences begin."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._sequels: dict[str, list[str]] = defaultdict(list)
        self._openings: list[list[str]] = []
        for sentence in sentences:
            keys = [word_key(text) for text in sentence]
            for last, key in pairwise(keys):
                if _is_content(key):
                    self._sequels[last].append(key)
            self._openings += [keys[:stop] for stop in (2, 3, 4) if _dangles(keys[stop - 1 : stop])]

    def stumble(self, sentence: Sequence[str], slips: int, rng: random.Random) -> Transcript:
        """`sentence` with up to `slips` disfluencies, and perhaps fillers and markers elsewhere."""
        makers: dict[Maker, int] = {
            _repeat: 22,
            cut_off: 6,
            _undo_elision: 9,
            _swap_small_word: 16,
            _leave_out_a_word: 4,
            self._start_afresh: 4,
            self._correct: 40,
        }
        words = [split_punctuation(text)[1] or text for text in sentence]
        pieces = _hesitate(sentence, rng)
        for slip in choose_slips(words, makers, slips, rng):
            _insert(pieces, sentence, _as_people_slip(slip, sentence, rng), rng)
        return [
            token._replace(role=Role.FLUENT) if FRENCH.filler.fullmatch(token.key) else token
            for token in parse_brackets(" ".join(pieces), forgiving=True)
        ]

    def elaborate(self, sentence: Sequence[str], rng: random.Random) -> list[str]:
        """`sentence` with a phrase made into a list or a contrast: the shape of a correction, but meant."""
        words = [split_punctuation(text)[1] or text for text in sentence]
        places = [at for at in range(1, len(words)) if _is_content(words[at].lower())]
        if not places:
            return list(sentence)
        target = rng.choice(places)
        at = max(target - rng.choice((1, 1, 2, 2, 3, 4)), 0)
        others = _group_of(words[target]) or self._sequels.get(words[target - 1].lower()) or words
        one, two = (" ".join([*words[at:target], rng.choice(others)]) for _ in range(2))
        lead = draw(_MEANT_LEADS, rng).format(one=one, two=two).split()
        if words[target] in (*one.split(), *two.split()):
            return list(sentence)
        return [*sentence[:at], *lead, *sentence[at:]]

    def _start_afresh(self, words: list[str], rng: random.Random) -> Slip | None:
        if not _is_subject(words[0]):
            return None  # only a subject shows that a sentence has begun again
        return Slip(0, rng.choice(self._openings), 0, 0.15, 0.6)

    def _correct(self, words: list[str], rng: random.Random) -> Slip | None:
        weights = [5 if _group_of(word) else int(_is_content(word.lower())) for word in words]
        if not any(weights):
            return None
        target = rng.choices(range(len(words)), weights)[0]
        others = _group_of(words[target]) or self._sequels.get(words[target - 1].lower() if target else "")
        if not others or (other := rng.choice(others)).lower() == words[target].lower():
            return None
        at = target
        while at and words[at - 1].lower() in _LEANING and rng.random() < 0.8:
            at -= 1
        if rng.random() < 0.2:
            at = max(at - rng.randint(1, 3), 0)
        beyond = [word for word in words[target + 1 : target + 2] if _is_content(word) and rng.random() < 0.4]
        said = words[at:target] + other.split() + beyond
        if at < target and words[target - 1].lower() in french.DETERMINERS and rng.random() < 0.35:
            said[target - 1 - at] = _swapped(words[target - 1], rng) or words[target - 1]
        # Without an editing term, or else a filler and a like word, a correction is just a list.
        if (at < target or FRENCH.number.fullmatch(other)) and rng.random() < 0.15:
            return Slip(at, said, target + 1 + len(beyond) - at, 0.0, 1.0)
        # Unpunctuated, "devis non signé" could be one too, unless a filler tells them apart.
        is_doubtful = at == target and not _group_of(other)
        return Slip(at, said, target + 1 + len(beyond) - at, 1.0, 0.6 if is_doubtful else 0.25)


def qualify(sentence: Sequence[str], rng: random.Random) -> list[str]:
    """`sentence` with a word that can be an editing term, in its plain sense: "un devis non signé"."""
    places = [at for at in range(1, len(sentence)) if _is_content(word_key(sentence[at]))]
    places = [at for at in places if not _group_of(word_key(sentence[at])) and sentence[at - 1][-1].isalpha()]
    if not places:
        return list(sentence)
    at = rng.choice(places)
    return [*sentence[:at], draw(_QUALIFIERS, rng), *sentence[at:]]


def emphasise(sentence: Sequence[str], rng: random.Random) -> list[str]:
    """`sentence` with the end of a clause said again for effect: "on a gagné, on a gagné"."""
    stops = [at + 1 for at, text in enumerate(sentence) if closes_a_phrase(text)]
    if not stops:
        return list(sentence)
    stop = rng.choice(stops)
    first = max((at + 1 for at in range(stop - 1) if not sentence[at][-1].isalnum()), default=0)
    starts = [
        at
        for at in range(max(first, stop - _LONGEST_EMPHASIS), stop)
        if at == first or _is_subject(sentence[at])
    ]
    start = rng.choice([*starts, *starts, stop - 1])
    again = [sentence[start].lower(), *sentence[start + 1 : stop]]
    return [*sentence[: stop - 1], split_punctuation(sentence[stop - 1])[1] + ",", *again, *sentence[stop:]]


def closes_a_phrase(text: str) -> bool:
    return text[-1] in ",.?!" and french.can_end_a_phrase(word_key(text))


def _as_people_slip(slip: Slip, sentence: Sequence[str], rng: random.Random) -> Slip:
    """Some slips take several tries: "le le le la"."""
    stop = slip.at + len(slip.words)
    is_repeat = list(map(word_key, sentence[slip.at : stop])) == list(map(word_key, slip.words))
    if is_repeat and closes_a_phrase(sentence[stop - 1]):
        return slip._replace(filler_chance=1.0)  # or it would be emphasis
    tries: list[str] = []
    if not (
        slip.edit_chance == 1
        or _is_content(slip.words[0].lower())
        or may_be_meant_twice([slip.words[0].lower()])
    ):
        while rng.random() < (0.4 if tries else 0.15):
            tries += slip.words[: rng.randint(1, min(len(slip.words), 3))]
    return slip._replace(words=tries + slip.words)


def _repeat(words: list[str], rng: random.Random) -> Slip | None:
    weights = [0.3 if _is_content(word.lower()) else 2.0 for word in words]
    weights[0] *= 2.5
    at = rng.choices(range(len(words)), weights)[0]
    said = words[at : at + rng.choices((1, 2, 3, 4, 5), (45, 30, 15, 7, 3))[0]]
    keys = [word.lower() for word in said]
    is_emphatic = len(keys) == 1 and (keys[0] in _SET_APART or (at == 0 and _is_content(keys[0])))
    if is_emphatic or may_be_meant_twice(keys):
        return None
    return Slip(at, said, len(said), 0.03, 0.25)


def _undo_elision(words: list[str], rng: random.Random) -> Slip | None:
    """A word is said in full before the speaker knows that a vowel follows: "je j'ai"."""
    places = [at for at, word in enumerate(words) if len(french.parts(word.lower())) > 1]
    if not places:
        return None
    target = rng.choice(places)
    full = french.parts(words[target].lower())[0]
    at = max(target - rng.choice((0, 0, 0, 1)), 0)
    said = [*words[at:target], rng.choice(("le", "la")) if full == "le" else full]
    return Slip(at, said, len(said), 0.03, 0.25)


def _swap_small_word(words: list[str], rng: random.Random) -> Slip | None:
    swaps = [(at, other) for at, word in enumerate(words) if (other := _swapped(word, rng))]
    if not swaps:
        return None
    target, other = rng.choice(swaps)
    is_verb = other in french.AUXILIARIES
    at = max(target - (1 if is_verb else rng.choices((0, 1, 2), (70, 24, 6))[0]), 0)
    return Slip(at, [*words[at:target], other], target - at + 1, 0.08, 0.45 if is_verb else 0.25)


def _leave_out_a_word(words: list[str], rng: random.Random) -> Slip | None:
    """The repair has a word that the first try lacked: "c'est simple + c'est très simple"."""
    places = [at for at, word in enumerate(words[1:-1], 1) if word in french.INTENSIFIERS or word == "ne"]
    if not places:
        return None
    target = rng.choice(places)
    at = max(target - rng.choice((1, 1, 2)), 0)
    return Slip(at, [*words[at:target], words[target + 1]], target + 2 - at, 0.4, 0.25)


def _insert(pieces: list[str], sentence: Sequence[str], slip: Slip, rng: random.Random) -> None:
    between = ["{" + draw(_FILLERS, rng) + ",}"] if rng.random() < slip.filler_chance else []
    if rng.random() < slip.edit_chance:
        between.insert(int(rng.random() < 0.85), "{" + draw(_TERMS, rng) + ",}")
    said = " ".join(slip.words) + "," * bool(between and not slip.words[-1].endswith("-"))
    stop = slip.at + slip.repair_words
    pieces[slip.at : stop or 1] = sentence[slip.at : stop or 1]
    if slip.at == 0 and sentence[0][0].isupper():
        said = said[0].upper() + said[1:]
        if not _is_content(word_key(sentence[0])):
            pieces[0] = pieces[0].lower()
    if slip.repair_words:
        pieces[stop - 1] += " ]"
    pieces[slip.at] = f"[ {said} + {' '.join(between)} {'' if slip.repair_words else ']'} {pieces[slip.at]}"


def _hesitate(sentence: Sequence[str], rng: random.Random) -> list[str]:
    """Fillers and markers in fluent stretches too, so that they are no proof of a repair."""
    chance = rng.choice((0.0, 0.0, 0.05, 0.12))
    pieces = list(sentence)
    for index, text in enumerate(sentence):
        if rng.random() < chance:
            aside = "{" + draw(_MARKERS, rng) + ",}" if rng.random() < 0.25 else draw(_FILLERS, rng) + ","
            pieces[index] = f"{aside} {text}"
    return pieces


def _swapped(word: str, rng: random.Random) -> str | None:
    key = word.lower()
    others = [other for group in _SWAPS if key in group for other in group if other != key]
    others = [other for other in others if (other, key) not in _GOOD_FRENCH]
    return rng.choice(others) if others else None


def _group_of(word: str) -> list[str]:
    if word.isdigit():
        return [str(int(word) + step) for step in (-1, 1, 2, 10)]
    return next((group for group in CLASSES.values() if word in group), [])


def _is_content(key: str) -> bool:
    return key.isalpha() and not french.word_class(key)


def _is_subject(text: str) -> bool:
    return french.word_class(french.parts(word_key(text))[0]) in (1, 2)


def _dangles(keys: list[str]) -> bool:
    return bool(keys) and french.parts(keys[0])[-1] in _DANGLING
