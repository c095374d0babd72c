"""`analyze`, `--format csv`, `--format brackets` and `--stats`."""

import csv
import io
import random

import pytest

from disfl_stream import analyze
from disfl_stream.acoustic.words import Word
from disfl_stream.formats.brackets import BracketsWriter
from disfl_stream.formats.catalogue import write_all
from disfl_stream.formats.table import CsvWriter
from disfl_stream.formats.writer import Style
from disfl_stream.levels import LabelledWord
from disfl_stream.models.labels import Kind, Label
from disfl_stream.models.roles import Role
from disfl_stream.models.training.corpora.brackets import parse_brackets, read_brackets
from disfl_stream.updates import End, Line, Origin
from tests.files import WHISPER, ZOOM
from tests.files import cli as cli

ANN = Origin(0, "Ann")
LABELS = {"r": Label.REPARANDUM, "e": Label.EDIT, "p": Label.REPAIR, "f": Label.FILLER, "m": Label.MARKER}


def line(text, kind=Kind.CORRECTION, origin=ANN):
    """Each word is written `text/r0`: the first letter stands for its label, and the digit is its span."""
    words = []
    for index, token in enumerate(text.split()):
        word, _, code = token.partition("/")
        span = int(code[1:]) if code[1:] else None
        label = LABELS.get(code[:1], Label.FLUENT)
        words.append(
            LabelledWord(Word(word, index, index + 1), label, 1, None if span is None else kind, span)
        )
    return Line(origin, 0, 0, tuple(words), len(words), done=True)


def brackets(*lines):
    return write_all(BracketsWriter(Style(with_speakers=False)), lines)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


FLIGHT = line("Fly to/r0 Boston,/r0 uh,/f I/e0 mean/e0 to/p0 Denver./p0")


def test_analyze_gives_words_and_disfluencies():
    analysis = analyze("Ann: Um, we we need it.\nBob: Fine.")
    assert [(word.speaker, word.text, word.label, word.removed_from) for word in analysis.words] == [
        ("Ann", "Um,", "filler", "light"),
        ("Ann", "we", "reparandum", "light"),
        ("Ann", "we", "repair", None),
        ("Ann", "need", "fluent", None),
        ("Ann", "it.", "fluent", None),
        ("Bob", "Fine.", "fluent", None),
    ]
    assert [(each.kind, each.reparandum, each.edit, each.repair) for each in analysis.disfluencies] == [
        ("filler", "", "Um", ""),
        ("repetition", "we", "", "we"),
    ]
    assert analyze(" \n").words == []


def test_a_row_has_the_parts_of_a_repair():
    assert write_all(CsvWriter(Style()), [FLIGHT]) == (
        "file,speaker,start,end,kind,reparandum,edit,repair\n"
        'main,Ann,1.00,8.00,correction,to Boston,"uh, I mean",to Denver\n'
    )


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-5", "@SUM(A1)"])
def test_a_cell_is_never_a_formula(cli, cell):
    written = write_all(
        CsvWriter(Style()), [line(f"{cell}/r0 a;{cell}/e0 {cell}/p0", origin=Origin(0, cell))]
    )
    (row,) = rows(written)
    assert row["speaker"] == row["reparandum"] == row["repair"] == f"'{cell}"
    assert row["edit"] == f"a;'{cell}"
    done = cli("--text", "--format", "csv", "=a.txt", files={"=a.txt": "Um, yes."})
    assert rows(done.stdout)[0]["file"] == "'=a.txt"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (FLIGHT, "Fly [to Boston, + {uh, I mean} to Denver.]"),
        (line("We/r0 were/r0 it rained.", Kind.RESTART), "[We were + ] it rained."),
        (line("May/r0 no/e0 June/r1 no/e1 July/p1"), "[May + {no} [June + {no} July]]"),
        (line("we/r0 go/r0 we/p0 ran/r1 go/p0 on/p1"), "[we go + we [ran + go on]]"),
        (line("Um,/f it is, like,/m [sic] 1 + {2}"), "{Um,} it is, {like,} (sic) 1 (+) (2)"),
        (line("x/r0 A/e0 y/p0"), "[x + { A} y]"),
    ],
)
def test_brackets(said, expected):
    assert brackets(said) == expected + "\n"


def test_training_reads_the_same_roles_back():
    roles = [token.role for token in parse_brackets(brackets(FLIGHT))]
    assert roles == [Role.FLUENT, *[Role.CORRECTION] * 2, *[Role.EDIT] * 3, *[Role.REPAIR] * 2]


def test_training_reads_back_whatever_is_found(cli, tmp_path):
    chance = random.Random(0)
    vocabulary = [
        "I",
        "I",
        "we",
        "the",
        "to the",
        "to",
        "um,",
        "I mean",
        "no,",
        "th-",
        "so.",
        "+",
        "[a]",
        "A",
    ]
    text = "\n".join(" ".join(chance.choices(vocabulary, k=14)) + " end." for _ in range(150))
    assert cli("--text", "a.txt", "--output", "a.brackets", files={"a.txt": text}).returncode == 0
    tokens = [token for transcript in read_brackets(tmp_path / "a.brackets") for token in transcript]
    found = [word.label == "reparandum" for word in analyze(text, tagger="crf").words]
    assert [token.role.is_reparandum for token in tokens] == found
    assert sum(found) > 100


def test_a_live_line_waits_only_while_its_disfluency_is_open():
    writer = BracketsWriter(Style())
    assert writer.write([line("Fly to/r0 Boston,/r0 uh,/f")]) == ""
    assert writer.write([line("Right.", origin=Origin(1, "Bob"))]) == "Bob: Right.\n"
    assert writer.write([line("to/p0 Denver./p0")]) == "Ann: Fly [to Boston, + {uh,} to Denver.]\n"
    assert writer.write([line("a/r1 b/p1"), End(ANN)]) == "Ann: [a + b]\n"


def test_only_so_many_speakers_who_broke_off_are_waited_for():
    writer = BracketsWriter(Style())
    written = writer.write([line("to/r0 Boston,/r0", origin=Origin(source)) for source in range(100)])
    assert 80 < written.count("\n") < 100 == (written + writer.end()).count("\n")


def test_one_table_for_several_files(cli):
    done = cli("--text", "a.vtt", "b.json", "--format", "csv", files={"a.vtt": ZOOM, "b.json": WHISPER})
    found = rows(done.stdout)
    assert [(row["file"], row["kind"]) for row in found] == [
        (file, kind)
        for file in ("a.vtt", "b.json")
        for kind in ("filler", "repetition", "repetition", "filler")
    ]
    across_cues, timed = found[2], found[6]
    assert 1 < float(across_cues["start"]) < 4 < float(across_cues["end"]) < 6
    assert list(timed.values())[1:] == ["Zoé Müller", "2.75", "4.00", "repetition", "to the", "", "to the"]


def test_stats_per_speaker_and_100_words(cli):
    files = {"a.txt": "Ann: Um, we we need it.\nBob: Fine.\n", "b.txt": "Ann: That is all for today.\n"}
    done = cli("--text", "a.txt", "b.txt", "--stats", files=files)
    assert [row.split()[:5] for row in done.stdout.splitlines()[1:]] == [
        ["file", "speaker", "words", "fillers", "repetitions"],
        ["a.txt", "Ann", "5", "20.0", "20.0"],
        ["a.txt", "Bob", "1", "0.0", "0.0"],
        ["b.txt", "Ann", "5", "0.0", "0.0"],
        ["all", "Ann", "10", "10.0", "10.0"],
        ["all", "Bob", "1", "0.0", "0.0"],
        ["all", "all", "11", "9.1", "9.1"],
    ]


def test_stats_stay_out_of_a_format(cli):
    done = cli("--text", "a.vtt", "--stats", "--format", "csv", files={"a.vtt": ZOOM})
    assert len(rows(done.stdout)) == 4
    assert "per 100 words" in done.stderr
