"""The corpora that stand in for the paper's, as bare words without cut-off ones."""

import re
from pathlib import Path
from typing import NamedTuple

from disfl_stream.models.roles import Role
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.corpora.parisstories import read_parisstories
from disfl_stream.models.training.corpora.rhapsodie import Syllable, read_rhapsodie
from disfl_stream.models.training.transcripts import Token, bare

_SWITCHBOARD_ROLES = ((r"<rms? ", Role.CORRECTION), (r"<i ", Role.EDIT), (r"<rp", Role.REPAIR))


class Entry(NamedTuple):
    token: Token
    part_of_speech: str
    syllables: tuple[Syllable, ...] = ()
    speaker_class: str = ""
    speaker_gender: str = ""


Side = list[Entry]


def rhapsodie(data: Path, split: str) -> list[Side]:
    sides = []
    for side in read_rhapsodie(data / "rhapsodie", split):
        tags = [tag for utterance in side.utterances for tag in utterance.tags]
        notes = side.utterances[0].notes
        speaker = notes.get("speaker_role", ""), notes.get("speaker_sex", "")
        entries = zip(side.tokens, tags, side.syllables, strict=True)
        sides.append([Entry(token, tag, tuple(syllables), *speaker) for token, tag, syllables in entries])
    return _bare(sides)


def parisstories(data: Path) -> list[Side]:
    stories = read_parisstories(data / "parisstories", "train")
    return _bare([[Entry(token, "") for token in story] for story in stories])


def switchboard(data: Path, split: str) -> list[Side]:
    """The `heldout` or `test` calls: the only ones whose words have times, labels and parts of speech."""
    sides: list[Side] = []
    path = data / "swbd_timings" / "labels" / f"swbd_disf_{split}_partial_data_timings.csv"
    for line in read_text(path).splitlines():
        if line.startswith("Speaker:"):
            sides.append([])
        elif line.strip():
            _, start, end, word, tag, marks = line.split("\t")
            role = next((role for mark, role in _SWITCHBOARD_ROLES if re.search(mark, marks)), Role.FLUENT)
            sides[-1].append(Entry(Token(word.replace("$unc$", ""), role, float(start), float(end)), tag))
    return _bare(sides)


def _bare(sides: list[Side]) -> list[Side]:
    stripped = (
        [entry._replace(token=token) for entry in side for token in bare([entry.token])] for side in sides
    )
    return [side for side in stripped if side]
