import numpy as np
import pytest

from disfl_stream.acoustic.words import Word
from disfl_stream.models.description import Description
from disfl_stream.models.features import GROUPS, Window
from disfl_stream.models.inputs import LONGEST_SPAN, read_outputs
from disfl_stream.models.labels import Label
from disfl_stream.models.roles import Candidate, Role, Scores
from disfl_stream.models.tagging import WINDOW_WORDS, ModelTagger


class RepeatFinder:
    """Takes a word for a reparandum if the next one in its window is the same."""

    def __init__(self):
        self.windows = []

    def score(self, windows):
        self.windows += windows
        return [self.score_one(window.keys) for window in windows]

    def score_one(self, keys):
        found = [index for index in range(len(keys) - 1) if keys[index] == keys[index + 1]]
        roles = [Role.REPETITION if index in found else Role.FLUENT for index in range(len(keys))]
        return Scores(
            np.eye(len(Role), dtype=np.float32)[roles], [Candidate(1.0, at, at + 1) for at in found]
        )


def make_tagger():
    model = RepeatFinder()
    return ModelTagger(model, Description("span-gcn", "en", {"shape": GROUPS["shape"]}, "")), model


def distinct_words(count):
    return [Word("w" + "x" * (index % 60) + "y" * (index // 60)) for index in range(count)]


def test_a_disfluency_is_found_wherever_the_windows_are_cut():
    tagger, _ = make_tagger()
    for at in range(150):
        words = distinct_words(150)
        words.insert(at, words[at])
        assert [index for index, tag in enumerate(tagger.tag(words)) if tag.label is Label.REPARANDUM] == [at]


def test_work_grows_linearly_and_no_window_outgrows_those_trained_on():
    tagger, model = make_tagger()
    tagger.tag(distinct_words(5000))
    assert max(len(window.keys) for window in model.windows) == WINDOW_WORDS
    assert sum(len(window.keys) for window in model.windows) <= 2 * 5000


def test_an_unchanged_live_window_is_scored_once_until_the_pause_grows():
    tagger, model = make_tagger()
    for silence in (0.1, 0.3, 0.5):
        tagger.tag(distinct_words(5), silence)
    assert len(model.windows) == 1
    tagger.tag(distinct_words(5), 2.0)
    assert len(model.windows) == 2


@pytest.mark.parametrize("texts", [[], ["um"], ["--", "..."]])
def test_words_without_content_never_reach_the_model(texts):
    tagger, model = make_tagger()
    assert len(tagger.tag([Word(text) for text in texts], 0.1)) == len(texts)
    assert not model.windows


def test_passages_do_not_see_each_other():
    tagger, _ = make_tagger()
    tags = tagger.tag_all([[Word("go")], [], [Word("go"), Word("go")]])
    assert [[tag.label for tag in part] for part in tags] == [
        [Label.FLUENT],
        [],
        [Label.REPARANDUM, Label.REPAIR],
    ]


def test_a_word_is_as_likely_a_reparandum_as_all_the_spans_that_cover_it():
    by_word = np.zeros((1, 4, len(Role)), np.float32)
    by_word[..., Role.FLUENT] = 1
    by_span = np.zeros((1, 4, LONGEST_SPAN, len(Role)), np.float32)
    by_span[0, 0, 1, Role.CORRECTION], by_span[0, 1, 0, Role.CORRECTION] = 0.5, 0.25
    by_span[0, 2, 1, Role.CORRECTION] = 1  # runs into the padding
    (scores,) = read_outputs([Window(["a", "b", "c"], {})], {"words": by_word, "spans": by_span})
    assert scores.roles[:, Role.CORRECTION].tolist() == [0.5 / 2, 0.75 / 2, 0]
    assert scores.candidates == [Candidate(0.5, 0, 2), Candidate(0.25, 1, 2)]
