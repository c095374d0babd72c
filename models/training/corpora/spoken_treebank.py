"""Treebanks of spoken French (CoNLL-U), in which a reparandum is the subtree of a relation of that name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import word_key
from disfl_stream.models.decoding import runs
from disfl_stream.models.lexicon import FRENCH
from disfl_stream.models.roles import Role, copied_length
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.corpora.treebank import Sentence, read_conllu
from disfl_stream.models.training.transcripts import Token, Transcript

_LONGEST_REPAIR = 8
_UNCLEAR = "XXX"

Row = list[str]


@dataclass(frozen=True, slots=True)
class Utterance:
    """Words are as a recogniser writes them: "j'ai" and "du" are one each."""

    notes: dict[str, str]
    tokens: Transcript
    tags: list[str]  # the part of speech of each token's last part


def read_blocks(path: Path) -> Iterator[tuple[dict[str, str], list[Row]]]:
    """Each sentence's comments and rows."""
    notes: dict[str, str] = {}
    rows: list[Row] = []
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        if line.startswith("#"):
            name, _, value = line[1:].partition("=")
            notes[name.strip()] = value.strip()
        elif line.strip():
            rows.append(line.split("\t"))
            if len(rows[-1]) != 10:
                raise InputError(f"{path}, line {number}: CoNLL-U has 10 columns, not {len(rows[-1])}.")
        elif rows:
            yield notes, rows
            notes, rows = {}, []


def extras(row: Row) -> dict[str, str]:
    return {name: value for name, _, value in (field.partition("=") for field in row[9].split("|"))}


def read_utterances(path: Path) -> list[Utterance]:
    utterances = (_utterance(notes, rows) for notes, rows in read_blocks(path))
    return [utterance for utterance in utterances if utterance.tokens]


def read_trees(path: Path) -> Iterator[tuple[str, Sentence]]:
    """Each sentence's id and tree. Fillers are blank, since a tagger's windows leave them out."""
    for (notes, _), words in zip(read_blocks(path), read_conllu(path), strict=True):
        yield (
            notes.get("sent_id", ""),
            [
                replace(word, text="") if FRENCH.filler.fullmatch(word_key(word.text)) else word
                for word in words
            ],
        )


def _utterance(notes: dict[str, str], rows: list[Row]) -> Utterance:
    by_id = {row[0]: row for row in rows}
    written = _written_words(rows)
    owner = {row[0]: index for index, (_, parts) in enumerate(written) for row in parts}
    tokens, in_discourse = [], []
    repair_heads: dict[int, int] = {}
    for index, (text, parts) in enumerate(written):
        roots = [_ancestor(row, by_id, "reparandum") for row in parts]
        in_discourse.append(all(_is_interjected(row, by_id) for row in parts))
        token = _timed(text, parts)
        if roots[-1] is not None and all(roots) and not in_discourse[-1]:
            token = token._replace(role=Role.CORRECTION)
            repair_heads[index] = owner.get(roots[-1][6], index)
        elif any(roots) and not all(roots):
            # In "qu'on, on a", half of a word is abandoned: it cannot go, and it is not fluent.
            token = token._replace(is_sure=False)
        tokens.append(token)
    _label_structure(tokens, in_discourse, repair_heads)
    return Utterance(notes, tokens, [parts[-1][3] for _, parts in written])


def _label_structure(tokens: Transcript, in_discourse: list[bool], repair_heads: dict[int, int]) -> None:
    keys = [token.key for token in tokens]
    for phrase in FRENCH.find_markers(keys):
        if all(in_discourse[index] for index in phrase):
            _set_role(tokens, phrase, Role.MARKER)
    for reparandum in runs([token.role.is_reparandum for token in tokens]):
        repair = reparandum.stop
        while repair < len(tokens) and in_discourse[repair]:
            repair += 1
        _set_role(tokens, range(reparandum.stop, repair), Role.EDIT)
        length = copied_length(keys[reparandum.start : reparandum.stop], keys[repair:])
        if length:
            _set_role(tokens, reparandum, Role.REPETITION)
        else:
            length = min(max(repair_heads[reparandum[-1]] + 1 - repair, 1), _LONGEST_REPAIR)
        for index in range(repair, min(repair + length, len(tokens))):
            if tokens[index].role is Role.FLUENT:
                tokens[index] = tokens[index]._replace(role=Role.REPAIR)


def _set_role(tokens: Transcript, span: range, role: Role) -> None:
    for index in span:
        tokens[index] = tokens[index]._replace(role=role)


def _ancestor(row: Row, by_id: dict[str, Row], *relations: str) -> Row | None:
    """The nearest of this word and those above it that has one of `relations`."""
    for _ in by_id:  # bounded, in case the heads form a cycle
        if row[7] in relations:
            return row
        if row[6] not in by_id:
            break
        row = by_id[row[6]]
    return None


def _is_interjected(row: Row, by_id: dict[str, Row]) -> bool:
    root = _ancestor(row, by_id, "discourse", "reparandum")
    return bool(FRENCH.filler.fullmatch(row[1])) or (root is not None and root[7] == "discourse")


def _timed(text: str, parts: list[Row]) -> Token:
    begin, end = extras(parts[0]).get("AlignBegin", ""), extras(parts[-1]).get("AlignEnd", "")
    token = Token(text.replace("…", ""), breaks_off="…" in text)
    if begin.isdigit() and end.isdigit():
        return token._replace(start=int(begin) / 1000, end=int(end) / 1000)
    return token


def _written_words(rows: list[Row]) -> list[tuple[str, list[Row]]]:
    """Each word with its closing marks, and the rows of its parts."""
    words: list[tuple[str, list[Row]]] = []
    spelled_to, joins = 0, False
    for row in rows:
        if "." in row[0] or row[1] == _UNCLEAR:
            continue
        last = int(row[0].split("-")[-1])
        if row[3] == "PUNCT":
            if words and row[1] in ",.?!…" and words[-1][0][-1] not in ",.?!…":
                words[-1] = words[-1][0] + row[1], words[-1][1]
            joins = False
            continue
        if last > spelled_to:
            form = re.sub("~+$", "-", row[1]).replace(" ", "")
            if words and (joins or form.startswith("-")):
                words[-1] = words[-1][0] + form, words[-1][1]
            else:
                words.append((form, []))
            spelled_to, joins = last, form.endswith("'") and "SpaceAfter=No" in row[9]
        if "-" not in row[0]:
            words[-1][1].append(row)
    return words
