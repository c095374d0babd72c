"""The AMI Meeting Corpus, from its NXT annotations."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from disfl_stream.acoustic.errors import InputError
from disfl_stream.models.roles import Role
from disfl_stream.models.training.transcripts import Token, Transcript

SPLITS = {
    "train": ("ES2002", "ES2005", "ES2006", "IS1001", "IS1003", "TS3005", "TS3006"),
    "tune": ("IS1009",),
    "test": ("ES2008",),
}
# The live benchmark's clips come from these series, so no model may read them.
_HELD_OUT = ("EN2001", "EN2002", "EN2003", "EN2006", "ES2003", "ES2011")

_NITE = "{http://nite.sourceforge.net/}"
_DELETE, _MARKER, _EDIT, _MISTAKE, _ORDER = 1, 3, 4, 7, 9
_REPEAT, _RESTART, _STUTTER, _REPARANS, _REPARANDUM = 12, 14, 16, 18, 19
_ROLE_OF_TYPE = {_DELETE: Role.RESTART, _STUTTER: Role.REPETITION, _MARKER: Role.MARKER, _EDIT: Role.MARKER}
_ROLE_IN_PARENT = {
    _REPEAT: Role.REPETITION,
    _RESTART: Role.RESTART,
    _DELETE: Role.RESTART,
    _STUTTER: Role.REPETITION,
}

Meeting = list[Transcript]


def read_ami(folder: Path, split: str) -> list[Meeting]:
    """The meetings of `train`, `tune`, `test` or `unlabelled`, with one transcript for each speaker."""
    taken = (*_HELD_OUT, *(series for names in SPLITS.values() for series in names))
    meetings: dict[str, Meeting] = {}
    for path in sorted((folder / "words").glob("*.words.xml")):
        if path.name.startswith(SPLITS[split]) if split in SPLITS else not path.name.startswith(taken):
            labels = folder / "disfluency" / path.name.replace(".words.", ".disfluency.")
            speaker = _read_speaker(path, labels if split in SPLITS else None)
            meetings.setdefault(path.name.split(".")[0], []).append(speaker)
    if not meetings:
        raise InputError(f"No AMI meetings of the {split} split in {folder / 'words'}.")
    return list(meetings.values())


def speakers(meetings: Iterable[Meeting]) -> list[Transcript]:
    return [speaker for meeting in meetings for speaker in meeting if speaker]


def _parse(path: Path) -> Element:
    try:
        return ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def _read_speaker(words: Path, labels: Path | None) -> Transcript:
    elements = list(_parse(words))
    roles = [Role.FLUENT] * len(elements)
    if labels is not None:
        places = {element.get(f"{_NITE}id", ""): index for index, element in enumerate(elements)}
        for disfluency in _parse(labels):
            _mark(disfluency, None, places, roles)
    tokens: Transcript = []
    for element, role in zip(elements, roles, strict=True):
        text = (element.text or "").strip()
        if element.tag == "w" and text and not element.get("punc"):
            last_end = tokens[-1].end or 0.0 if tokens else 0.0
            start = float(element.get("starttime", last_end))
            # Spelled letters are written T_V_.
            text = text.replace("_", "") + ("-" if element.get("trunc") else "")
            tokens.append(Token(text, role, start, float(element.get("endtime", start)), speaker=words.name))
        elif tokens and element.get("punc"):
            tokens[-1] = tokens[-1]._replace(text=tokens[-1].text + text)
        elif tokens and element.tag == "disfmarker":
            tokens[-1] = tokens[-1]._replace(breaks_off=True)
    return tokens


def _mark(disfluency: Element, parent: int | None, places: dict[str, int], roles: list[Role]) -> None:
    """Outer annotations first, so that a word takes the kind of its innermost reparandum."""
    kind = _type(disfluency)
    role = _ROLE_OF_TYPE.get(kind or 0)
    if parent not in (_MISTAKE, _ORDER):
        if kind == _REPARANDUM:
            role = _ROLE_IN_PARENT.get(parent or 0, Role.CORRECTION)
        elif kind == _REPARANS:
            role = Role.REPAIR
    if role is not None:
        for index in _covered(disfluency, places):
            if role.is_reparandum or not roles[index].is_reparandum:
                roles[index] = role
    inner = disfluency.findall("dsfl")
    for child in inner:
        _mark(child, kind, places, roles)
    parts = {_type(child): list(_covered(child, places)) for child in inner}
    if kind not in (_MISTAKE, _ORDER) and parts.get(_REPARANDUM) and parts.get(_REPARANS):
        for index in range(max(parts[_REPARANDUM]) + 1, min(parts[_REPARANS])):
            if roles[index] is Role.MARKER:
                roles[index] = Role.EDIT


def _type(disfluency: Element) -> int | None:
    found = (
        re.search(r"ami_dsfl_(\d+)", link.get("href", "")) for link in disfluency.findall(f"{_NITE}pointer")
    )
    return next((int(match[1]) for match in found if match), None)


def _covered(disfluency: Element, places: dict[str, int]) -> Iterator[int]:
    for child in disfluency.iter(f"{_NITE}child"):
        ends = [places[name] for name in re.findall(r"id\((.*?)\)", child.get("href", "")) if name in places]
        if ends:
            yield from range(ends[0], ends[-1] + 1)
