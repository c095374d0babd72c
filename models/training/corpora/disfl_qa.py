"""Disfl-QA: questions with a correction written in, labelled here by what must be deleted to restore them."""

import json
from pathlib import Path
from typing import NamedTuple

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import word_key
from disfl_stream.models.decoding import runs
from disfl_stream.models.lexicon import ENGLISH, word_set
from disfl_stream.models.roles import Role
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.transcripts import Token, Transcript

_CUE_WORDS = word_set(
    """no sorry wait rather or actually oh oops ah ahh hmm hm ugh eh err huh well nope instead i_mean
    i_meant mean meant make_that scratch_that i'm_sorry im_sorry i_am_sorry excuse_me never_mind nevermind
    pardon pardon_me to_say to_ask tell_me better_yet better more_specifically specifically more_precisely
    more_importantly not_that my_bad my_mistake hold_on hang_on like really just correction that_is
    let's_say i_want_to_know okay ok shoot whoops strike_that forget_that make_it i_should_say you_know
    apologies my_apologies yikes yeah wow how_about"""
)
_CUES = frozenset(tuple(cue.split("_")) for cue in _CUE_WORDS)
_LONGEST_CUE = max(map(len, _CUES))


class Question(NamedTuple):
    disfluent: str
    original: str


def read_disfl_qa(folder: Path, split: str) -> list[Question]:
    path = folder / f"{split}.json"
    try:
        return [
            Question(pair["disfluent"], pair["original"]) for pair in json.loads(read_text(path)).values()
        ]
    except (json.JSONDecodeError, AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Disfl-QA file: {error}.") from None


def keys_of(text: str) -> list[str]:
    """The words of `text`, with case and punctuation set aside."""
    return [key for key in ("".join(filter(str.isalnum, word.lower())) for word in text.split()) if key]


def deletions(question: Question) -> list[range] | None:
    """The words to delete, keeping the later of two copies; `None` if deleting is not enough."""
    said, meant = keys_of(question.disfluent), keys_of(question.original)
    extra = len(said) - len(meant)
    for start in range(len(meant) + 1 if extra >= 0 else 0):
        if said[:start] + said[start + extra :] == meant:
            return [range(start, start + extra)] if extra else []
    deleted = [True] * len(said)
    for index in reversed(range(len(said))):
        if meant and said[index] == meant[-1]:
            deleted[index] = False
            meant.pop()
    return None if meant else runs(deleted)


def label(question: Question) -> Transcript | None:
    """`None` if the question cannot be read as corrections, each followed by its repair."""
    tokens = [Token(word) for word in question.disfluent.split() if keys_of(word)]
    deleted = deletions(question)
    if not deleted:
        return None
    keys = [word_key(token.text) for token in tokens]
    for block in deleted:
        edit = _start_of_cues(keys, block)
        if edit == block.start or block.stop == len(tokens) or (edit == block.stop and len(deleted) > 1):
            return None
        repair = range(block.stop, min(block.stop + edit - block.start, len(tokens)))
        for indices, role in (
            (range(block.start, edit), Role.CORRECTION),
            (range(edit, block.stop), Role.EDIT),
            (repair, Role.REPAIR),
        ):
            for index in indices:
                if not ENGLISH.filler.fullmatch(keys[index]):
                    tokens[index] = tokens[index]._replace(role=role)
    return tokens


def _start_of_cues(keys: list[str], block: range) -> int:
    start = block.stop
    while start > block.start:
        lengths = range(min(_LONGEST_CUE, start - block.start), 0, -1)
        length = next((length for length in lengths if tuple(keys[start - length : start]) in _CUES), 0)
        if not length and not ENGLISH.filler.fullmatch(keys[start - 1]):
            break
        start -= length or 1
    return start
