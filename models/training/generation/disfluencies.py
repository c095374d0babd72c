"""Putting repetitions, corrections and restarts into fluent sentences, shaped as people shape them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from disfl_stream.acoustic.words import split_punctuation, word_key
from disfl_stream.models.lexicon import ENGLISH, word_set
from disfl_stream.models.roles import Role, copied_length
from disfl_stream.models.training.chance import draw
from disfl_stream.models.training.corpora.treebank import Sentence
from disfl_stream.models.training.generation import vocabulary
from disfl_stream.models.training.generation.slips import Maker, Slip, choose_slips, cut_off
from disfl_stream.models.training.transcripts import Token, Transcript

_SMALL = frozenset(word for group in vocabulary.SMALL_WORDS for word in group)
_SUBJECTS = frozenset(word for group in vocabulary.SMALL_WORDS[:10] for word in group)
# A phrase cannot end on one of these, so a listener knows that it was broken off.
_DANGLING = word_set(
    """a an the my our your their to of for with from at and but if because is are was were i we they he she
    i'm we're they're it's that's there's i've we've i'll we'll you're very be gonna would should could"""
)
_OPEN_TAGS = ("NN", "VB", "JJ", "RB")
_MODIFIER_TAGS = ("JJ", "RB", "NN", "CD")
_MEANT_LEADS = {
    "{one}, {two},": 4,
    "{one}, {two} and": 4,
    "{one}, {two}, or": 2,
    "{one} and": 2,
    "{one} or": 2,
    "{one}, but": 1,
    "{one}, not": 2,
    "{one}, then": 1,
    "{one} rather than": 1,
    "{one}, or maybe": 1,
}
_AFFIRMED = {negated: verb for verb, negated in vocabulary.NEGATED.items()}


class Style(NamedTuple):
    """How often each sort of slip is made."""

    repeat: int
    cut_off: int
    swap_small_word: int = 0
    swap_any_word: int = 0
    change_course: int = 0
    add_words: int = 0
    change_form: int = 0
    start_afresh: int = 0
    flip_negation: int = 0
    correct_fact: int = 0


CONVERSATION = Style(6, 2, 20, 20, 18, 22, 5, 7, flip_negation=2, correct_fact=6)
ERRANDS = Style(10, 3, 14, 0, 5, 5, 2, 5, flip_negation=12, correct_fact=44)
# Loose slips in prose would teach a model to take typing errors and parallel phrases for them.
PROSE = Style(25, 6, swap_small_word=8, flip_negation=10, correct_fact=51)


class Stumbler:
    """`treebank` tells which words are alike; `speech` how people begin and continue their phrases."""

    def __init__(self, treebank: Iterable[Sentence], speech: Iterable[Sequence[str]]) -> None:
        tags: dict[str, Counter[str]] = defaultdict(Counter)
        self._alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._forms: dict[str, set[str]] = defaultdict(set)
        self._lemma: dict[str, str] = {}
        for sentence in treebank:
            for last, word in zip([None, *sentence], sentence, strict=False):
                key = word_key(word.text)
                tags[key][word.tag] += 1
                if key.isalpha() and key not in _SMALL and word.tag.startswith(_OPEN_TAGS):
                    spelling = key.title() if word.tag.startswith("NNP") else key
                    self._alike[word.tag, ""].append(spelling)
                    self._alike[word.tag, word_key(last.text) if last else ""].append(spelling)
                    self._forms[word.lemma].add(key)
                    self._lemma[key] = word.lemma
        self._tag = {key: counts.most_common(1)[0][0] for key, counts in tags.items()}
        self._sequels: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        self._between: dict[tuple[str, str], list[str]] = defaultdict(list)
        for spoken in speech:
            keys = [word_key(text) for text in spoken]
            for before, key, after in zip(keys, keys[1:], [*keys[2:], ""], strict=False):
                self._between[before, after].append(key)
            for at in range(len(keys) - 1):
                for length in range(0 if at == 0 else 1, min(at, 2) + 1):
                    self._sequels[tuple(keys[at - length : at])].append(keys[at : at + 4])

    def stumble(self, sentence: Sequence[str], slips: int, style: Style, rng: random.Random) -> Transcript:
        """`sentence` with up to `slips` disfluencies."""
        words = [split_punctuation(text)[1] or text for text in sentence]
        makers: dict[Maker, int] = {
            self._repeat: style.repeat,
            cut_off: style.cut_off,
            self._swap_small_word: style.swap_small_word,
            self._swap_any_word: style.swap_any_word,
            self._change_course: style.change_course,
            self._add_words: style.add_words,
            self._change_form: style.change_form,
            self._start_afresh: style.start_afresh,
            self._flip_negation: style.flip_negation,
            self._correct_fact: style.correct_fact,
        }
        tokens = [Token(text) for text in sentence]
        for slip in choose_slips(words, makers, slips, rng):
            _insert(tokens, slip, rng)
        return _hesitate(tokens, rng)

    def elaborate(self, sentence: Sequence[str], rng: random.Random) -> Transcript:
        """`sentence` with a phrase made into a list or a contrast: the shape of a correction, but meant."""
        words = [split_punctuation(text)[1] or text for text in sentence]
        weights = [self._weight(word) for word in words]
        if not any(weights):
            return [Token(text) for text in sentence]
        target = rng.choices(range(len(words)), weights)[0]
        at = max(target - rng.choice((0, 1, 1, 2, 2, 3)), 0)
        last = words[target - 1].lower() if target else ""
        one, two = (
            " ".join([*words[at:target], self._other_word(words[target], last, rng)]) for _ in range(2)
        )
        lead = draw(_MEANT_LEADS, rng).format(one=one, two=two)
        return _hesitate([Token(text) for text in (*sentence[:at], *lead.split(), *sentence[at:])], rng)

    def _repeat(self, words: list[str], rng: random.Random) -> Slip | None:
        at = _phrase_start(words, rng)
        said = words[at : at + rng.choices((1, 2, 3, 4, 5), (45, 30, 15, 7, 3))[0]]
        if all(
            ENGLISH.number.fullmatch(word.lower()) or self._tag.get(word.lower()) in ("UH", "RB", "JJ")
            for word in said
        ):
            return None  # it may be meant
        earlier = said[: rng.randint(1, len(said))] if rng.random() < 0.15 else []
        return Slip(at, earlier + said, len(said))

    def _swap_small_word(self, words: list[str], rng: random.Random) -> Slip | None:
        target = _phrase_start(words, rng) + rng.choice((0, 0, 1))
        groups = [
            group for group in vocabulary.SMALL_WORDS if words[target:] and words[target].lower() in group
        ]
        if not groups:
            return None
        other = re.sub(r"^i\b", "I", rng.choice(rng.choice(groups)))
        is_verb = self._tag.get(words[target].lower(), "").startswith(("VB", "MD"))
        back = rng.choices((0, 1, 2), (15, 75, 10) if is_verb else (65, 28, 7))[0]
        beyond = rng.choices((0, 1, 2), (65, 27, 8))[0] if "'" not in other + words[target] else 0
        return _replace(words, target, 1, [other], back, beyond, 0.12)

    def _change_course(self, words: list[str], rng: random.Random) -> Slip | None:
        """The same start, a word or two in another direction, and then the start again."""
        at = _phrase_start(words, rng)
        start = words[at : at + rng.choices((1, 2, 3), (50, 38, 12))[0]]
        sequels = self._sequels.get(tuple(word.lower() for word in start[-2:]))
        if not sequels or at + len(start) >= len(words) or start[0].lower() not in _SMALL:
            return None
        detour = _broken_off(rng.choice(sequels), rng)
        return Slip(at, start + detour, len(start) + 1, 0.04) if detour else None

    def _swap_any_word(self, words: list[str], rng: random.Random) -> Slip | None:
        """A word that others have said between the same two words: "the problems + uh issues with"."""
        target = rng.randrange(1, len(words))
        frame = words[target - 1].lower(), "".join(words[target + 1 : target + 2]).lower()
        others = [other for other in self._between.get(frame, ()) if other != words[target].lower()]
        if not others:
            return None
        back = rng.choices((0, 1, 2), (40, 42, 18))[0]
        return _replace(words, target, 1, [rng.choice(others)], back, int(rng.random() < 0.15), 0.1)

    def _add_words(self, words: list[str], rng: random.Random) -> Slip | None:
        """The repair has words that the first try lacked: "the button + the red button", "it + if it"."""
        modifiers = [
            at
            for at, word in enumerate(words[:-1])
            if self._tag.get(word.lower(), "").startswith(_MODIFIER_TAGS)
        ]
        if modifiers and rng.random() < 0.55:
            target = rng.choice(modifiers)
            if not self._tag.get(words[target + 1].lower(), "").startswith(("NN", "VB", "JJ")):
                return None
            return _replace(words, target, 1, [], rng.choices((0, 1, 2), (25, 55, 20))[0], 1, 0.1)
        target = _phrase_start(words, rng)
        length = rng.choice((1, 1, 2, 2, 3))
        if target < length or words[target].lower() not in _SMALL:
            return None
        return _replace(words, target - length, length, [], 0, rng.choice((1, 1, 2, 2, 3)), 0.05)

    def _change_form(self, words: list[str], rng: random.Random) -> Slip | None:
        places = [
            at
            for at, word in enumerate(words)
            if len(self._forms.get(self._lemma.get(word, ""), ())) > 1 or len(word) > 7
        ]
        if not places:
            return None
        target = rng.choice(places)
        word = words[target]
        stems = {word[:length] for length in range(4, len(word)) if word[:length] in self._lemma}
        forms = sorted((self._forms.get(self._lemma.get(word, ""), set()) | stems) - {word})
        return (
            _replace(words, target, 1, [rng.choice(forms)], rng.choice((0, 1, 1, 2)), 0, 0.05)
            if forms
            else None
        )

    def _start_afresh(self, words: list[str], rng: random.Random) -> Slip | None:
        at = int(words[0].lower() in ("and", "but", "so", "because"))
        opening = _broken_off(rng.choice(self._sequels[()]), rng)
        return Slip(at, opening, 0) if opening and opening[0] in _SMALL and len(words) > at + 2 else None

    def _flip_negation(self, words: list[str], rng: random.Random) -> Slip | None:
        flips = vocabulary.NEGATED | _AFFIRMED
        places = [at for at, word in enumerate(words) if word.lower() in flips or word == "not"]
        if not places:
            return None
        target = rng.choice(places)
        if words[target] == "not":
            return _replace(words, target, 1, [], rng.choice((1, 2, 2)), rng.choice((0, 0, 1)), 0.6)
        back = rng.choices((0, 1, 2), (20, 70, 10))[0]
        return _replace(
            words, target, 1, [flips[words[target].lower()]], back, rng.choice((0, 0, 0, 1, 2)), 0.6
        )

    def _correct_fact(self, words: list[str], rng: random.Random) -> Slip | None:
        weights = [self._weight(word) for word in words]
        if not any(weights):
            return None
        target, length = rng.choices(range(len(words)), weights)[0], 1
        if _is_number(words[target]):
            while target and _is_number(words[target - 1]):
                target -= 1
            while target + length < len(words) and _is_number(words[target + length]):
                length += 1
        other = self._other_word(words[target], words[target - 1].lower() if target else "", rng).split()
        leading = next(
            (back for back in range(min(target, 3)) if words[target - back - 1].lower() not in _SMALL),
            min(target, 3),
        )
        back = rng.choices(
            (0, min(leading, 1), leading, rng.randint(1, 3), min(target, 8)), (38, 24, 24, 7, 7)
        )[0]
        beyond = rng.choices((0, 1, 2, 3), (76, 16, 5, 3))[0]
        if (
            beyond
            and words[min(target + length + beyond, len(words)) - 1].lower() in _DANGLING
            and rng.random() < 0.7
        ):
            beyond = 0
        # Without an editing term, or else a filler and a word said again, a correction is just a list.
        slip = _replace(words, target, length, other, back, beyond, 0.88 if min(back, target) else 1.0)
        return slip._replace(filler_chance=1.0) if slip else None

    def _weight(self, word: str) -> int:
        key = word.lower()
        if _is_number(word) or ENGLISH.date.fullmatch(key) or (word.istitle() and key in vocabulary.CLASS_OF):
            return 14
        if key in vocabulary.CLASS_OF or any(key in group for group in vocabulary.OPPOSITES):
            return 1 if key in _SMALL else 7
        return 2 * (key not in _SMALL and self._tag.get(key, "NN").startswith(_OPEN_TAGS[:3]))

    def _other_word(self, word: str, last: str, rng: random.Random) -> str:
        key = word.lower()
        if _is_number(word):
            if any(map(str.isdigit, word)):
                return re.sub(r"\d", lambda digit: rng.choice((digit[0], str(rng.randint(1, 9)))), word)
            return vocabulary.number(rng, in_digits=False)
        groups = [group for group in vocabulary.OPPOSITES if key in group]
        if key in vocabulary.CLASS_OF and key not in _SMALL and (word.istitle() or rng.random() < 0.8):
            groups.append(vocabulary.CLASS_OF[key])
        if groups:
            return rng.choice(rng.choice(groups))
        tag = self._tag.get(key, "NNP" if word.istitle() else "NN")
        in_context = self._alike.get((tag, last), [])
        return rng.choice(in_context if len(in_context) > 5 else self._alike.get((tag, ""), [word]))


def _is_number(word: str) -> bool:
    return bool(ENGLISH.number.fullmatch(word.lower()))


def _phrase_start(words: list[str], rng: random.Random) -> int:
    """People stumble where they plan: at the start of a sentence, a clause or a phrase."""
    weights = [4 if key in _SUBJECTS else 2 if key in _SMALL else 0.25 for key in map(str.lower, words)]
    weights[0] *= 2.5
    return rng.choices(range(len(words)), weights)[0]


def _broken_off(words: list[str], rng: random.Random) -> list[str]:
    stops = [stop for stop in range(1, len(words) + 1) if words[stop - 1] in _DANGLING]
    if stops:
        return words[: rng.choice(stops)]
    return words[:1] if rng.random() < 0.5 else []


def _replace(
    words: list[str], target: int, length: int, other: list[str], back: int, beyond: int, edit_chance: float
) -> Slip | None:
    """`other` is said for `length` words; the speaker goes `beyond` it, then begins `back` words earlier."""
    at, stop = max(target - back, 0), target + length
    if [word.lower() for word in other] == [word.lower() for word in words[target:stop]]:
        return None
    after = words[stop : stop + beyond]
    return Slip(at, words[at:target] + other + after, stop - at + len(after), edit_chance)


def _insert(tokens: Transcript, slip: Slip, rng: random.Random) -> None:
    following = [token.key for token in tokens[slip.at : slip.at + len(slip.words)]]
    if copied_length([word.lower() for word in slip.words], following):
        role = Role.REPETITION
    else:
        role = Role.CORRECTION if slip.repair_words else Role.RESTART
    said = [Token(word, role) for word in slip.words]
    has_term = rng.random() < slip.edit_chance
    if rng.random() < (0.2 if has_term or role is Role.REPETITION else slip.filler_chance):
        said.append(Token(draw(vocabulary.FILLERS, rng) + ","))
    if has_term or rng.random() < 0.08:
        term = draw(vocabulary.EDITING_TERMS if has_term else vocabulary.MARKERS, rng)
        said += [Token(word, Role.EDIT) for word in (term + ",").split()]
        if rng.random() < 0.06:
            said.append(Token(draw(vocabulary.FILLERS, rng) + ","))
    if len(said) > len(slip.words) and not slip.words[-1].endswith("-"):
        said[len(slip.words) - 1] = Token(slip.words[-1] + ",", role)
    for index in range(slip.at, min(slip.at + slip.repair_words, len(tokens))):
        if tokens[index].role is Role.FLUENT:
            tokens[index] = tokens[index]._replace(role=Role.REPAIR)
    first = tokens[slip.at]
    if slip.at == 0 and first.text[0].isupper():
        said[0] = said[0]._replace(text=said[0].text[0].upper() + said[0].text[1:])
        is_name = first.key not in _SMALL and vocabulary.CLASS_OF.get(first.key, "x")[0].istitle()
        if not is_name and not re.match(r"I\b", first.text):
            tokens[0] = first._replace(text=first.text[0].lower() + first.text[1:])
    tokens[slip.at : slip.at] = said


def _hesitate(tokens: Transcript, rng: random.Random) -> Transcript:
    """Fillers and markers in fluent stretches too, so that they are no proof of a repair."""
    chance = rng.choice((0.0, 0.0, 0.04, 0.1))
    hesitant: Transcript = []
    for token in tokens:
        if (
            token.role is Role.FLUENT
            and (not hesitant or hesitant[-1].role is Role.FLUENT)
            and rng.random() < chance
        ):
            is_marker = rng.random() < 0.3
            phrase = draw(vocabulary.MARKERS if is_marker else vocabulary.FILLERS, rng)
            if is_marker and hesitant and hesitant[-1].text[-1].isalnum():
                hesitant[-1] = hesitant[-1]._replace(text=hesitant[-1].text + ",")
            hesitant += [
                Token(word, Role.MARKER if is_marker else Role.FLUENT) for word in (phrase + ",").split()
            ]
        hesitant.append(token)
    return hesitant
