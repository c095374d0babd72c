import pytest

from bench.tagging import measure, workplace_sentences
from bench.tagging.replay import COMMIT_MARGIN_S, PASS_S, replay
from disfl_stream.models.labels import Kind, Label, Tag
from disfl_stream.models.tagging import PassThrough
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.scoring import count, total
from disfl_stream.models.training.transcripts import Token

KEPT, FILLER = Tag(Label.FLUENT, 1.0), Tag(Label.FILLER, 1.0)
REMOVED = Tag(Label.REPARANDUM, 1.0, Kind.REPETITION, 0)


def test_a_missed_span_is_a_miss_for_each_of_its_words():
    tokens = parse_brackets("[ I + I ] flew [ to uh old Rome + to Paris ] very very late")
    tags = [REMOVED, KEPT, KEPT, KEPT, FILLER, KEPT, KEPT, KEPT, KEPT, REMOVED, KEPT, KEPT]
    tally = count([tokens], [tags])
    assert (tally.precision(), tally.recall()) == (50, 25)
    assert tally.f1() == pytest.approx(100 / 3)
    assert (tally.recall(Kind.REPETITION), tally.recall(Kind.CORRECTION)) == (100, 0)
    assert tally.wrong_removals_per_1000() == pytest.approx(1000 / 7)
    assert total([tally, tally]).summary() == tally.summary()


def test_a_word_settles_no_sooner_than_the_recogniser_commits_it():
    tokens = [Token("word", start=start, end=start + 0.2) for start in (0, 0.3, 0.6, 500, 500.3)]
    delays = replay(tokens, PassThrough("")).delays_s
    assert len(delays) == len(tokens)
    assert all(COMMIT_MARGIN_S - 1e-6 <= delay <= COMMIT_MARGIN_S + PASS_S + 1e-6 for delay in delays)


def test_the_workplace_sentences():
    pairs = workplace_sentences()
    assert [spoken == meant for spoken, meant in pairs] == [True] * 200 + [False] * 200
    assert ("Send it to Dennis, sorry, to Carla.", "Send it to Carla.") in pairs


def test_the_benchmark_reads_every_corpus(data):
    results = measure(data, ["crf"])["crf"]
    assert results["ami"]["by_kind"]["repetition"]["recall"] == 100
    assert results["switchboard"]["by_kind"]["repetition"]["words"] == 2
    assert results["ewt"]["words"] == 200
    assert results["disfl_qa"]["restorable"] == 1
