"""ParisStories: anecdotes in informal spoken French."""

from itertools import groupby
from pathlib import Path

from disfl_stream.models.training.corpora.spoken_treebank import read_utterances
from disfl_stream.models.training.transcripts import Transcript

_FILES = {"train": ("train", "dev"), "test": ("test",)}


def read_parisstories(folder: Path, split: str) -> list[Transcript]:
    """One transcript for each `train` or `test` story. Few have times, so none are kept."""
    utterances = [
        utterance
        for file in _FILES[split]
        for utterance in read_utterances(folder / f"fr_parisstories-ud-{file}.conllu")
    ]
    return [
        [token._replace(start=None, end=None) for utterance in story for token in utterance.tokens]
        for _, story in groupby(utterances, lambda utterance: utterance.notes["sent_id"].rpartition("_")[0])
    ]
