"""Capitals and punctuation around removed words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.words import split_punctuation, word_key
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.models import french
from disfl_stream.models.labels import Label
from disfl_stream.models.lexicon import lexicon_for, word_set

_SENTENCE_END = re.compile(r"[?!]|(?<!\.)\.(?!\.)")
_ABBREVIATION = re.compile(r"m|mrs?|ms|dr|prof|st|vs|e\.g|i\.e|(\w\.)+\w")
_PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"', "“": "”", "‘": "’", "'": "'", "«": "»"}
_STOPS = ".?!\N{NO-BREAK SPACE}"  # French has a space before ? and !
_INTERJECTED = (Label.FILLER, Label.MARKER)


@dataclass(frozen=True, slots=True)
class _Grammar:
    """The small words that show where a comma or a capital belongs. The default knows none."""

    clause_starts: frozenset[str] = frozenset()
    leaning_words: frozenset[str] = frozenset()
    openers: frozenset[str] = frozenset()
    other_small_words: frozenset[str] = frozenset()

    def is_common(self, key: str) -> bool:
        return key in self.clause_starts or key in self.leaning_words or key in self.other_small_words


_GRAMMARS = {
    "en": _Grammar(
        word_set(
            """i we you he she they it there but so which how what why when where who please i'm i'll i've i'd
            we're we'll we've you're they're it's that's there's let's"""
        ),
        word_set(
            """a an the and but or so to of in on at for from with by as if that because about into my our
            your their his its is are was were be have has had do does did will would can could should not
            think said"""
        ),
        word_set(
            """yes yeah yep no okay ok well oh hi hello thanks sorry sure alright however anyway first second
            finally actually unfortunately"""
        ),
        word_set("this these those then some just maybe"),
    ),
    "fr": _Grammar(french.CLAUSE_STARTS, french.LEANING_WORDS, french.OPENERS),
}


@dataclass(slots=True)
class Piece:
    """A kept word as it is printed. Only `closing` depends on the words after it."""

    index: int
    opening: str
    body: str
    closing: str

    def __str__(self) -> str:
        return self.opening + self.body + self.closing


def ends_sentence(text: str) -> bool:
    _, body, closing = split_punctuation(text)
    return bool(_SENTENCE_END.search(closing)) and not (
        closing == "." and _ABBREVIATION.fullmatch(body.lower())
    )


def runs_on(last: str, first: str) -> bool:
    """Whether a line break only wraps a sentence, so that a disfluency can reach across it."""
    starts_anew = first[0].isupper() and not re.match(r"I\b", first) and last[-1] not in ",-—"
    return not (ends_sentence(last) or starts_anew or first.endswith(":"))


def mend(words: Sequence[LabelledWord], level: Level) -> list[Piece]:
    """The words that `level` keeps. Those away from any removal are unchanged."""
    pieces: list[Piece] = []
    removed: list[LabelledWord] = []
    for index, entry in enumerate(words):
        if not entry.is_kept(level):
            removed.append(entry)
            continue
        piece = Piece(index, *split_punctuation(entry.word.text))
        if removed:
            _bridge(pieces, removed, piece)
            removed = []
        pieces.append(piece)
    if removed and pieces:
        _bridge(pieces, removed, None)
    return pieces


def _bridge(before: list[Piece], removed: list[LabelledWord], after: Piece | None) -> None:
    opening, closing = _unpaired_marks(removed)
    starts_sentence = not before or ends_sentence(str(before[-1])) or str(before[-1]) == "«"
    if before and not starts_sentence:
        starts_sentence = _close(before, removed, after)
    if before:
        before[-1].closing += closing
    if after is None:
        return
    after.opening = opening + after.opening
    first = split_punctuation(removed[0].word.text)[1]
    if starts_sentence or opening:
        if first[:1].isupper() and after.body.islower():
            after.body = after.body[0].upper() + after.body[1:]
    elif _has_stray_capital(after, removed):
        after.body = after.body.lower()


def _close(before: list[Piece], removed: list[LabelledWord], after: Piece | None) -> bool:
    """Mend the punctuation of the word before a removal, and say whether it now ends a sentence."""
    last = before[-1]
    marks = split_punctuation(removed[-1].word.text)[2]
    stop = "".join(mark for mark in marks if mark in _STOPS) if ends_sentence(removed[-1].word.text) else ""
    interjected = all(entry.label in _INTERJECTED for entry in removed)
    leans = last.body in _grammar_of(removed).leaning_words
    if after is None or (stop and interjected and not (after.body.islower() or leans)):
        last.closing = last.closing.rstrip(",;:\N{NO-BREAK SPACE}" if stop else ",") + stop
        return bool(stop)
    if interjected and marks.strip() in ("—", ";", ":"):
        last.closing = last.closing.rstrip(",") + marks
    elif (
        last.closing.endswith(",")
        and removed[0].label in _INTERJECTED
        and not _comma_is_meant(before, removed, after)
    ):
        last.closing = last.closing[:-1]
    return False


def _comma_is_meant(before: list[Piece], removed: list[LabelledWord], after: Piece) -> bool:
    """Whether the comma before a filler would be there without it."""
    last, following = word_key(before[-1].body), word_key(after.body)
    grammar, lexicon = _grammar_of(removed), lexicon_for(removed[0].language)
    if last in grammar.leaning_words:
        return False
    in_list = (
        len(before) > 1 and before[-2].closing == "," and word_key(before[-2].body) not in grammar.openers
    )
    between_names = before[-1].body.istitle() and after.body.istitle() and not grammar.is_common(last)
    between_numbers = all(map(lexicon.number.fullmatch, (last, following)))
    starts = grammar.clause_starts
    starts_clause = following in starts and (last not in starts or last in lexicon.meant_twice)
    return last in grammar.openers or starts_clause or in_list or between_names or between_numbers


def _has_stray_capital(piece: Piece, removed: list[LabelledWord]) -> bool:
    """Whether a word has its capital only because a removed word seemed to end a sentence."""
    if not split_punctuation(removed[-1].word.text)[2].strip(",") or re.fullmatch(r"I(['’]\w+)?", piece.body):
        return False
    said_in_lower_case = {split_punctuation(entry.word.text)[1] for entry in removed}
    is_title = piece.body == piece.body.capitalize()
    is_common = _grammar_of(removed).is_common(word_key(piece.body))
    return is_title and (is_common or piece.body.lower() in said_in_lower_case)


def _grammar_of(removed: list[LabelledWord]) -> _Grammar:
    return _GRAMMARS.get(removed[0].language) or _Grammar()


def _unpaired_marks(removed: list[LabelledWord]) -> tuple[str, str]:
    """Quotes and brackets on removed words whose partners are on kept ones."""
    opening, closing = "", ""
    for entry in removed:
        marks_before, _, marks_after = split_punctuation(entry.word.text)
        opening += marks_before
        for mark in marks_after:
            if opening and _PAIRS.get(opening[-1]) == mark:
                opening = opening[:-1]
            elif mark in _PAIRS.values():
                closing += mark
    return opening, closing
