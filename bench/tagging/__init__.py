"""The taggers' accuracy, delay and cost on text, through the shipped path."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench.tagging.intervals import middle_95, resampled_f1
from bench.tagging.replay import measure_replay
from bench.tagging.workplace import measure_workplace, workplace_sentences
from bench.tagging.written import measure_parser, measure_questions, measure_speed, measure_written
from disfl_stream.models.labels import Kind, Tagger
from disfl_stream.models.loading import WEIGHTS, load_tagger
from disfl_stream.models.parsing import PARSER_FOLDER
from disfl_stream.models.training.corpora.ami import Meeting, read_ami, speakers
from disfl_stream.models.training.corpora.disfl_qa import read_disfl_qa
from disfl_stream.models.training.corpora.switchboard import read_switchboard
from disfl_stream.models.training.corpora.treebank import read_ewt
from disfl_stream.models.training.scoring import count_each, evaluate, total
from disfl_stream.models.training.transcripts import Transcript, bare, interleave

__all__ = ["measure", "measure_curve", "workplace_sentences"]

SHIPPED = ("span-gcn", "crf")
CURVE_DEADLINES_S = (0.0, 1.3)


def measure(data: Path, taggers: Sequence[str] = SHIPPED) -> dict[str, Any]:
    """Every figure for each of `taggers`. `data` holds the unpacked corpora."""
    meetings = _test_meetings(data)
    documents = read_ewt(data / "ud_english_ewt", "test")
    questions = read_disfl_qa(data / "disfl_qa", "test")
    calls = [bare(side) for side in read_switchboard(data, "test")]
    apart = speakers(meetings)
    untimed = [[token._replace(start=None, end=None) for token in speaker] for speaker in apart]
    punctuated = [
        [token for token in speaker if bare([token])] for speaker in speakers(read_ami(data / "ami", "test"))
    ]
    results: dict[str, Any] = {
        "parser": measure_parser(WEIGHTS / "en" / "span-gcn" / PARSER_FOLDER, documents)
    }
    for choice in taggers:
        tagger = load_tagger(choice)
        results[choice] = {
            "ami": _in_detail(tagger, apart),
            "ami_without_times": evaluate(tagger, untimed).summary(),
            "ami_punctuated": evaluate(tagger, punctuated).summary(),
            "ami_interleaved": evaluate(tagger, [interleave(meeting) for meeting in meetings]).summary(),
            "ami_settled": measure_replay(apart, tagger),
            "switchboard": _in_detail(tagger, calls),
            "disfl_qa": measure_questions(tagger, questions),
            "ewt": measure_written(tagger, documents, is_bare=False),
            "ewt_bare": measure_written(tagger, documents, is_bare=True),
            "workplace": measure_workplace(tagger, is_bare=False),
            "workplace_bare": measure_workplace(tagger, is_bare=True),
            "text_words_per_s": measure_speed(tagger, apart),
        }
    return results


def measure_curve(data: Path, choice: str) -> list[dict[str, float]]:
    """Settled accuracy and delay with deadlines shorter than the shipped one."""
    transcripts = speakers(_test_meetings(data))
    return [measure_replay(transcripts, load_tagger(choice), deadline_s) for deadline_s in CURVE_DEADLINES_S]


def _test_meetings(data: Path) -> list[Meeting]:
    return [[bare(speaker) for speaker in meeting] for meeting in read_ami(data / "ami", "test")]


def _in_detail(tagger: Tagger, transcripts: Sequence[Transcript]) -> dict[str, Any]:
    tallies = count_each(tagger, transcripts)
    whole = total(tallies)
    by_kind = {
        kind.value: {
            "words": whole.gold[kind],
            "precision": round(whole.precision(kind), 1),
            "recall": round(whole.recall(kind), 1),
            "f1": round(whole.f1(kind), 1),
        }
        for kind in Kind
    }
    return whole.summary() | {"f1_interval": middle_95(resampled_f1(tallies)), "by_kind": by_kind}
