import shutil

import pytest

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.acoustic.words import Word
from disfl_stream.models import loading
from disfl_stream.models.fallback import BUDGET_S, RETRY_S, FallbackTagger
from disfl_stream.models.loading import load_tagger
from disfl_stream.settling import Settler


class Loaded:
    """The shipped span-GCN on a machine whose speed and health the test sets."""

    name, reason = "span-gcn", None

    def __init__(self):
        self.now, self.call_s, self.error = 0.0, 0.01, None
        self.inner = load_tagger("span-gcn")
        self.language = self.inner.language
        self.tagger = FallbackTagger(lambda: self, lambda: load_tagger("crf"), lambda: self.now)

    def tag(self, words, silence=None):
        self.now += self.call_s
        if self.error:
            raise ModelError(self.error)
        return self.inner.tag(words, silence)

    def names_over(self, calls, silence=0.1):
        return [self.tagger.tag([Word("hello")], silence) and self.tagger.name for _ in range(calls)]


def test_a_slow_network_hands_over_and_takes_back():
    machine = Loaded()
    machine.call_s = 2 * BUDGET_S
    assert machine.names_over(6)[-1] == "crf"
    assert "cannot keep up" in machine.tagger.reason
    machine.call_s = 0.01
    assert machine.names_over(1) == ["crf"]
    machine.now += RETRY_S
    assert set(machine.names_over(10)) == {"span-gcn"}
    assert machine.tagger.reason is None


def test_one_stall_or_a_long_transcript_is_no_reason_to_hand_over():
    machine = Loaded()
    machine.names_over(5)
    machine.call_s = 10.0
    assert set(machine.names_over(1) + machine.names_over(10, silence=None)) == {"span-gcn"}


def test_a_failure_in_mid_call_is_answered_by_the_crf():
    machine = Loaded()
    machine.error = "out of memory"
    assert machine.names_over(1) == ["crf"]
    assert machine.tagger.reason == "out of memory"


def test_no_word_is_lost_or_repeated_across_the_changes():
    machine = Loaded()
    clauses = (
        "so we we should ship it today",
        "and then I I can write the notes",
        "because they they asked for a summary",
        "but the the client is still away",
        "which is is not a big problem",
        "unless you you want an answer now",
        "although our our budget looks fine",
        "since it it was approved in March",
    )
    texts = " ".join(clauses).lower().split()
    settler, shown, names = Settler(machine.tagger), [], []
    for index, text in enumerate(texts):
        machine.call_s = 2 * BUDGET_S if 10 < index < 20 else 0.01
        machine.now += RETRY_S / 20
        settler.revise(index, [Word(text, 0.3 * index, 0.3 * index + 0.3)], max(index - 1, 0))
        revision = settler.settle(None if index == len(texts) - 1 else 0.3 * index + 0.4)
        shown[revision.start :] = revision.words
        names += [machine.tagger.name] * (names[-1:] != [machine.tagger.name])
    assert names == ["span-gcn", "crf", "span-gcn"]
    assert [entry.word.key for entry in shown] == texts
    assert sum(entry.removed_from is not None for entry in shown) == 8


@pytest.mark.parametrize(
    "damaged", ["network.onnx", "tokenizer.json", "meta.json", "parser/parser/model", "parser/config.cfg"]
)
def test_weights_that_do_not_load_leave_the_crf_in_charge(damaged, tmp_path, monkeypatch):
    shutil.copytree(loading.WEIGHTS, tmp_path / "weights")
    monkeypatch.setattr(loading, "WEIGHTS", tmp_path / "weights")
    (tmp_path / "weights" / "en" / "span-gcn" / damaged).write_bytes(b"damaged")
    tagger = load_tagger("auto")
    assert tagger.name == "crf"
    assert "span-gcn" in tagger.reason
    assert "\n" not in tagger.reason
    assert tagger.tag([Word(text) for text in ("I", "I", "think")])[0].label == "reparandum"
    with pytest.raises(ModelError):
        load_tagger("span-gcn")
