"""Training the dependency parser on what it will see: bare lower-case words, cut anywhere."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed

from disfl_stream.acoustic.words import word_key
from disfl_stream.models.training.corpora.treebank import Sentence

_WINDOW_WORDS = (8, 40)
_BATCH_WINDOWS = 32
_FEW_WORDS = 5000
_LEARNING_RATE = 0.003
_MODEL = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "parser",
    "extra_state_tokens": False,
    "hidden_width": 64,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": 64,
            "attrs": ["NORM", "SUFFIX"],
            "rows": [4000, 1000],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 64,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 2,
        },
    },
}


def train_parser(
    documents: Sequence[Sequence[Sentence]],
    folder: Path,
    epochs: int,
    seed: int,
    report: Callable[[int, float], None],
) -> None:
    fix_random_seed(seed)
    rng = random.Random(seed)
    nlp = spacy.blank("xx")
    # spaCy drops rare moves, and fails on a treebank so small that all are rare.
    is_tiny = sum(len(sentence) for document in documents for sentence in document) < _FEW_WORDS
    nlp.add_pipe("parser", config={"model": _MODEL} | ({"min_action_freq": 1} if is_tiny else {}))
    optimizer = nlp.initialize(lambda: _examples(nlp, documents, rng))
    for epoch in range(epochs):
        examples = _examples(nlp, documents, rng)
        rng.shuffle(examples)
        losses: dict[str, float] = {}
        for at in range(0, len(examples), _BATCH_WINDOWS):
            optimizer.learn_rate = _LEARNING_RATE * (1 - (epoch + at / len(examples)) / epochs)
            nlp.update(examples[at : at + _BATCH_WINDOWS], drop=0.1, sgd=optimizer, losses=losses)
        report(epoch + 1, losses["parser"] / len(examples))
    # The strings met in training are not needed to parse, and would slow every start.
    fresh = spacy.blank("xx")
    fresh.add_pipe("parser", config={"model": _MODEL}).from_bytes(  # type: ignore[attr-defined]
        nlp.get_pipe("parser").to_bytes(exclude=["vocab"])  # type: ignore[attr-defined]
    )
    fresh.to_disk(folder, exclude=["tokenizer"])


def tree_windows(
    documents: Sequence[Sequence[Sentence]], rng: random.Random
) -> Iterator[tuple[list[str], list[int], list[str]]]:
    """Words, heads and relations. A word whose head is cut off becomes a root."""
    for document in documents:
        spoken = [
            (number, index, word)
            for number, sentence in enumerate(document)
            for index, word in enumerate(sentence)
            if any(map(str.isalnum, word.text))
        ]
        at = 0
        while at < len(spoken):
            window = spoken[at : at + rng.randint(*_WINDOW_WORDS)]
            at += len(window)
            place = {(number, index): new for new, (number, index, _) in enumerate(window)}
            heads = [place.get((number, word.head), new) for new, (number, _, word) in enumerate(window)]
            relations = [
                "ROOT" if heads[new] == new else entry[2].relation for new, entry in enumerate(window)
            ]
            yield [word_key(word.text) for _, _, word in window], heads, relations


def _examples(nlp: Language, documents: Sequence[Sequence[Sentence]], rng: random.Random) -> list[Example]:
    return [
        Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, heads=heads, deps=relations))
        for words, heads, relations in tree_windows(documents, rng)
    ]
