"""Measures on text without times: written English, Disfl-QA, speed, and the parser."""

import random
import time
from collections.abc import Sequence
from pathlib import Path

from disfl_stream.acoustic.words import word_key
from disfl_stream.levels import Level
from disfl_stream.models.labels import Tagger
from disfl_stream.models.parsing import RELATIONS, Parser
from disfl_stream.models.training.corpora.disfl_qa import Question, deletions, keys_of
from disfl_stream.models.training.corpora.treebank import Sentence
from disfl_stream.models.training.parser_training import tree_windows
from disfl_stream.models.training.transcripts import Transcript
from disfl_stream.text import clean_with

Documents = Sequence[Sequence[Sentence]]


def measure_written(tagger: Tagger, documents: Documents, is_bare: bool) -> dict[str, float]:
    """Each document is one paragraph, and every word removed from it counts as wrong."""
    paragraphs = [[word.text for sentence in document for word in sentence] for document in documents]
    text = "\n\n".join(
        " ".join(word_key(word) if is_bare else word for word in words) for words in paragraphs
    )
    words = len(keys_of(text))
    removed = words - len(keys_of(clean_with(tagger, text, Level.STANDARD)))
    return {"words": words, "removed": removed, "wrong_removals_per_1000": round(1000 * removed / words, 2)}


def measure_questions(tagger: Tagger, questions: Sequence[Question]) -> dict[str, float]:
    """Case and punctuation are set aside in comparing, as they are in deciding what deletion can restore."""
    restorable = [question for question in questions if deletions(question) is not None]
    text = "\n\n".join(" ".join(question.disfluent.split()) for question in restorable)
    shown = clean_with(tagger, text, Level.STANDARD).split("\n\n")
    right = sum(
        keys_of(line) == keys_of(question.original) for line, question in zip(shown, restorable, strict=True)
    )
    return {"restorable": len(restorable), "restored_percent": round(100 * right / len(restorable), 1)}


def measure_speed(tagger: Tagger, transcripts: Sequence[Transcript]) -> int:
    """Words per CPU-second, on one long transcript."""
    words = [token.text for transcript in transcripts for token in transcript]
    began = time.process_time()
    clean_with(tagger, " ".join(words), Level.STANDARD)
    return round(len(words) / (time.process_time() - began))


def measure_parser(folder: Path, documents: Documents) -> dict[str, float]:
    """Attachment scores on bare words, in windows that pay no heed to sentences."""
    windows = list(tree_windows(documents, random.Random(0)))
    trees = Parser(folder).parse([keys for keys, _, _ in windows])
    arcs = [
        (head == tree.heads[index], relation == RELATIONS[tree.relations[index]])
        for (_, heads, relations), tree in zip(windows, trees, strict=True)
        for index, (head, relation) in enumerate(zip(heads, relations, strict=True))
    ]
    return {
        "unlabelled": round(100 * sum(attached for attached, _ in arcs) / len(arcs), 1),
        "labelled": round(100 * sum(map(all, arcs)) / len(arcs), 1),
    }
