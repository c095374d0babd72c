"""ParisStories: anecdotes in informal spoken French."""

from itertools import groupby
from pathlib import Path

from disfl_stream.models.training.corpora.spoken_treebank import read_trees, read_utterances
from disfl_stream.models.training.corpora.treebank import Sentence
from disfl_stream.models.training.transcripts import Transcript

_FILES = {"train": ("train", "dev"), "test": ("test",)}


def read_parisstories(folder: Path, split: str) -> list[Transcript]:
    """One transcript for each `train` or `test` story. Few have times, so none are kept."""
    utterances = [utterance for path in _paths(folder, split) for utterance in read_utterances(path)]
    return [
        [token._replace(start=None, end=None) for utterance in story for token in utterance.tokens]
        for _, story in groupby(utterances, lambda utterance: _story(utterance.notes["sent_id"]))
    ]


def read_parisstories_trees(folder: Path, split: str) -> list[list[Sentence]]:
    trees = [pair for path in _paths(folder, split) for pair in read_trees(path)]
    return [[tree for _, tree in story] for _, story in groupby(trees, lambda pair: _story(pair[0]))]


def _paths(folder: Path, split: str) -> list[Path]:
    return [folder / f"fr_parisstories-ud-{file}.conllu" for file in _FILES[split]]


def _story(sentence_id: str) -> str:
    return sentence_id.rpartition("_")[0]
