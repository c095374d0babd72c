"""Universal Dependencies treebanks (CoNLL-U), as words are written between spaces."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.models.training.corpora.files import read_text


@dataclass(frozen=True, slots=True)
class TreeWord:
    """A written word with its punctuation and clitics. The root of a sentence is its own head."""

    text: str
    head: int
    relation: str
    tag: str  # the language's own part of speech, such as NNS
    lemma: str


Sentence = list[TreeWord]


def read_ewt(folder: Path, split: str) -> list[list[Sentence]]:
    """The documents of the English Web Treebank's `train`, `dev` or `test` split."""
    names = read_text(folder / "file-lists" / f"files.{split}").split()
    return [read_conllu(folder / "sources" / name) for name in names]


def read_conllu(path: Path) -> list[Sentence]:
    sentences: list[Sentence] = []
    rows: list[list[str]] = []
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        if line.strip() and not line.startswith("#"):
            rows.append(line.split("\t"))
            if len(rows[-1]) != 10:
                raise InputError(f"{path}, line {number}: CoNLL-U has 10 columns, not {len(rows[-1])}.")
        elif rows:
            try:
                sentences.append(_sentence(rows))
            except (KeyError, ValueError):
                raise InputError(f"{path}, line {number - 1}: this sentence has a bad id or head.") from None
            rows = []
    return sentences


def _sentence(rows: list[list[str]]) -> Sentence:
    written = list(_written_words(rows))
    owner = {row[0]: index for index, (_, parts) in enumerate(written) for row in parts}
    heads = {row[0]: row[6] for row in rows}
    words = []
    for index, (text, parts) in enumerate(written):
        main = min(parts, key=lambda row: _depth(row[0], heads))
        head = index if main[6] == "0" else owner[main[6]]
        words.append(TreeWord(text, head, main[7].split(":")[0], main[4], main[2]))
    return words


def _depth(token: str, heads: dict[str, str]) -> int:
    for depth in range(len(heads) + 1):
        if token == "0":
            return depth
        token = heads[token]
    raise ValueError("the heads form a cycle")


def _written_words(rows: list[list[str]]) -> Iterator[tuple[str, list[list[str]]]]:
    text, spelled_to, spaced = "", 0, True
    parts: list[list[str]] = []
    for row in rows:
        if "." in row[0]:
            continue
        last = int(row[0].split("-")[-1])
        if last > spelled_to:
            text, spelled_to, spaced = text + row[1], last, "SpaceAfter=No" not in row[9]
        if "-" not in row[0]:
            parts.append(row)
            if spaced and last == spelled_to:
                yield text, parts
                text, parts = "", []
    if parts:
        yield text, parts
