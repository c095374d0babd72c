"""Workplace sentences, written for this benchmark and model-labelled. Nothing is trained or tuned on them."""

from pathlib import Path

from disfl_stream.acoustic.words import Word
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import mend
from disfl_stream.models.labels import Label, Tagger
from disfl_stream.models.lexicon import lexicon_for
from disfl_stream.models.roles import Role
from disfl_stream.models.training.corpora.brackets import read_brackets
from disfl_stream.models.training.corpora.disfl_qa import keys_of
from disfl_stream.models.training.transcripts import Transcript
from disfl_stream.text import clean_with
from disfl_stream.typography import typeset

_FOLDER = Path(__file__).parent.parent / "data"
_STEMS = {"en": "workplace", "fr": "workplace_fr"}


def workplace_sentences(language: str = "en") -> list[tuple[str, str]]:
    """Each sentence as it is spoken and as it should be shown: the fluent ones, then the disfluent."""
    names = (f"{_STEMS[language]}_{sort}.txt" for sort in ("fluent", "disfluent"))
    return [_pair(tokens, language) for name in names for tokens in read_brackets(_FOLDER / name)]


def measure_workplace(tagger: Tagger, is_bare: bool, language: str = "en") -> dict[str, int]:
    """A disfluent sentence is right if its words are, whatever the capitals and punctuation."""
    counts = dict.fromkeys(
        ("fluent", "fluent_changed", "disfluent", "disfluent_right", "lost_a_meant_word"), 0
    )
    for spoken, meant in workplace_sentences(language):
        given = " ".join(Word(text).key for text in spoken.split()) if is_bare else spoken
        shown = clean_with(tagger, given, Level.STANDARD)
        if spoken == meant:
            counts["fluent"] += 1
            counts["fluent_changed"] += shown != given
        else:
            remaining = iter(keys_of(shown))
            counts["disfluent"] += 1
            counts["disfluent_right"] += keys_of(shown) == keys_of(meant)
            counts["lost_a_meant_word"] += not all(key in remaining for key in keys_of(meant))
    return counts


def _pair(tokens: Transcript, language: str) -> tuple[str, str]:
    words = [typeset(token.word(), language) for token in tokens]
    labelled = []
    for index, (token, word) in enumerate(zip(tokens, words, strict=True)):
        if lexicon_for(language).is_filler(words, index):
            label, level = Label.FILLER, Level.LIGHT
        elif token.role.is_reparandum or token.role is Role.EDIT:
            label, level = Label.REPARANDUM, Level.STANDARD
        else:
            label, level = Label.FLUENT, None
        labelled.append(LabelledWord(word, label, 1.0, removed_from=level, language=language))
    return " ".join(word.text for word in words), " ".join(map(str, mend(labelled, Level.STANDARD)))
