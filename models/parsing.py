"""Dependency trees for windows of words, from a small spaCy pipeline."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from disfl_stream.acoustic.errors import ModelError

PARSER_FOLDER = "parser"
# Universal Dependencies' relations. 0 stands for any other, and for a word that was not parsed.
RELATIONS = (
    *("", "ROOT", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "compound"),
    *("conj", "cop", "csubj", "dep", "det", "discourse", "expl", "fixed", "flat", "iobj", "list", "mark"),
    *("nmod", "nsubj", "nummod", "obj", "obl", "parataxis", "reparandum", "vocative", "xcomp"),
)
_RELATION_NUMBERS = {relation: number for number, relation in enumerate(RELATIONS)}


class Tree(NamedTuple):
    heads: list[int]
    relations: list[int]

    @classmethod
    def without_arcs(cls, words: int) -> "Tree":
        return cls(list(range(words)), [0] * words)


class Parser:
    def __init__(self, folder: Path) -> None:
        self._spacy = _import_spacy()
        try:
            self._pipeline = self._spacy.load(folder, exclude=["tokenizer"])
        except (OSError, KeyError, ValueError) as error:
            raise ModelError(
                f"Cannot load the parser in {folder}: {str(error).strip().splitlines()[0]}"
            ) from None

    def parse(self, windows: Sequence[Sequence[str]]) -> list[Tree]:
        """Not for two threads at once."""
        # spaCy keeps every word that it meets, unless told to forget them.
        with self._pipeline.memory_zone():
            docs = [self._spacy.tokens.Doc(self._pipeline.vocab, list(keys)) for keys in windows]
            return [
                Tree([word.head.i for word in doc], [_RELATION_NUMBERS.get(word.dep_, 0) for word in doc])
                for doc in self._pipeline.pipe(docs)
            ]


def _import_spacy() -> Any:
    """Import spaCy without torch and its own command line, which take seconds and go unused."""
    info = ModuleType("spacy.cli.info")
    vars(info)["info"] = lambda *args, **options: import_module(info.__name__).info(*args, **options)
    stand_ins = {
        name: module for name, module in (("torch", None), (info.__name__, info)) if name not in sys.modules
    }
    sys.modules.update(stand_ins)  # type: ignore[arg-type]
    try:
        return import_module("spacy")
    finally:
        for name in stand_ins:
            del sys.modules[name]
