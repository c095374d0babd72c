"""The French words that the tagger and the mending of punctuation know by name. All are word keys."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in text.split(","))


# "Eu" is a participle, "heu" is not. "Mh" and "hmm" can be answers, so they stay.
FILLER = re.compile(r"h?e+u+h+m*|he+u+m*|eu+m+|hu+m+|hem")
MARKERS = _phrases(
    "ben, bah, beh, bon, hein, quoi, genre, voilà, enfin, en fait, du coup, tu vois, tu sais, vous voyez"
)
NEGATION = re.compile(r"ne|n'\w+|pas|non|jamais|rien|aucune?|ni|sans")
# "Un" and "une" are nearly always articles, and people stumble on them as on other articles.
NUMBER = re.compile(
    r"\W?\d.*|(zéro|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze|seize"
    r"|vingts?|trente|quarante|cinquante|soixante|septante|huitante|nonante|cents?|mille|millions?|milliards?)"
    r"(-[\w-]+)?"
)
DATE = re.compile(
    r"(lun|mar|mercre|jeu|vendre|same)dis?|dimanches?|(après-)?demain|(avant-)?hier|aujourd'hui|janvier"
    r"|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre"
)

# From those that nearly always announce a correction to those that seldom do.
EDITING_TERMS = (
    _phrases(
        """pardon, je veux dire, je voulais dire, ou plutôt, excusez-moi, excuse-moi, désolé, désolée, oups,
        je me trompe, je me reprends, je corrige, ou plus exactement, autant pour moi, au temps pour moi"""
    ),
    _phrases("non, ah non, mais non, attends, attendez"),
    _phrases("enfin, fin, 'fin"),
    _phrases("plutôt, en fait, disons, ben, bah, bon, hein, ah, oh, voilà, quoi, genre, comment dire"),
)
# After these, with no mark between, such a term is meant: "il a dit non", "je suis désolé".
BEFORE_A_MEANT_TERM = _words(
    "dit dis dire disent répondu répond réponds répondre demande demandé demander que ou et suis sommes"
)

SUBJECTS = _words("je tu il elle on ils elles ce ça cela")
DETERMINERS = _words(
    "le la les un une des du cet cette ces mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs"
)
PREPOSITIONS = _words("de à au aux en dans sur sous pour par avec chez vers entre sans depuis avant après")
CONJUNCTIONS = _words("et mais ou donc puis alors car")
SUBORDINATORS = _words("que qui si quand comme parce où dont lorsque puisque")
CLITICS = _words("me te se lui y ne")
AUXILIARIES = _words(
    """ai as a avons avez ont avais avait avions aviez avaient aurais aurait aura suis es est sommes êtes sont
    étais était étions étiez étaient sera serait vais vas va allons allez vont peux peut pouvons pouvez
    peuvent pourrait dois doit devons devez doivent veux veut voulez faut"""
)
ANSWERS = _words("oui ouais non ok okay d'accord voilà ah oh eh mh hmm allô merci bonjour bon ben bah hein")
INTENSIFIERS = _words("très trop tout bien beaucoup vraiment super vite plus moins tellement si assez")
MEANT_TWICE = ANSWERS | (INTENSIFIERS - _words("plus moins")) | _words("nous vous faire")
# A word's class is its place here, counted from 1. Other words are of class 0.
CLASSES = (
    SUBJECTS,
    _words("nous vous"),
    DETERMINERS,
    PREPOSITIONS,
    CONJUNCTIONS,
    SUBORDINATORS,
    CLITICS,
    AUXILIARIES,
    ANSWERS,
    INTENSIFIERS,
    _words("moi toi eux"),
    _words("pas jamais rien"),
)
_PHRASE_ENDS = ANSWERS | _words("moi toi eux pas jamais rien bien beaucoup vite super")

# For mending.
CLAUSE_STARTS = _words("je tu il elle on nous vous ils elles ça j'ai c'est c'était mais donc est-ce")
LEANING_WORDS = (
    DETERMINERS | PREPOSITIONS | SUBORDINATORS | CLITICS | AUXILIARIES | _words("et ou on c'est j'ai")
) - {"lui"}
OPENERS = _words("oui ouais non ok okay bon ben bah alors donc voilà bonjour merci d'accord enfin bref")

_ELISION = re.compile(r"([cdjlmnst]|\w*qu)(?:'(.+))?")  # a key has lost a last apostrophe


@lru_cache(maxsize=1 << 14)
def parts(key: str) -> tuple[str, ...]:
    """The words that elision has joined, in full: "qu'il" is "que" and "il"."""
    match = None if key in ANSWERS else _ELISION.fullmatch(key)
    if match is None:
        return (key,)
    first = "si" if match[1] == "s" and match[2] in ("il", "ils") else match[1] + "e"
    return (first, *parts(match[2])) if match[2] else (first,)


@lru_cache(maxsize=1 << 14)
def word_class(word: str) -> int:
    return next((number for number, words in enumerate(CLASSES, 1) if word in words), 0)


def can_end_a_phrase(key: str) -> bool:
    """Unlike "le" or "je vais", "gagné" or "pas" needs no word after it."""
    last = parts(key)[-1]
    return not key.endswith("-") and (not word_class(last) or last in _PHRASE_ENDS)
