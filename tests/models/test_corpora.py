from itertools import pairwise

import pytest

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import expected_duration
from disfl_stream.models.lexicon import ENGLISH
from disfl_stream.models.training.corpora import disfl_qa
from disfl_stream.models.training.corpora.ami import read_ami
from disfl_stream.models.training.corpora.brackets import parse_brackets, read_brackets
from disfl_stream.models.training.corpora.switchboard import read_switchboard, read_switchboard_units
from disfl_stream.models.training.corpora.treebank import read_conllu, read_ewt
from disfl_stream.models.training.evening_out import even_out
from disfl_stream.models.training.transcripts import Token, bare, fluent, interleave


def shown(tokens):
    return " ".join(token.text + f"/{token.role.name.lower()}" * bool(token.role) for token in tokens)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[to Boston + {I mean} to Denver].",
            "to/correction Boston/correction I/edit mean/edit to/repair Denver./repair",
        ),
        ("[ I + [ I + I ] ] think", "I/repetition I/repetition I/repair think"),
        ("[ [ a + a ] big + a ] cat", "a/repetition a/correction big/correction a/repair cat"),
        ("[ we would + ] let's go", "we/restart would/restart let's go"),
        ("it's {you know} C++ or 1 + 1", "it's you/marker know/marker C++ or 1 + 1"),
        ("{C and } [ it + {E sorry } he ] left", "and it/correction sorry/edit he/repair left"),
    ],
)
def test_brackets(text, expected):
    assert shown(parse_brackets(text)) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[ a + b", r"a \[ is not closed"),
        ("a b ]", r"a \] has no \["),
        ("[ a b ]", r"a bracket has no \+"),
        ("[ a + b + c ]", r"one bracket has two \+"),
        ("[ + b ]", r"no words come before \+"),
        ("{ a", "a { is not closed"),
        ("a }", "a } has no {"),
    ],
)
def test_malformed_brackets_name_the_cause_and_the_line(tmp_path, line, cause):
    (tmp_path / "own.txt").write_text(f"fine\n\n{line}\n")
    with pytest.raises(InputError, match=f"own.txt, line 3: {cause}"):
        read_brackets(tmp_path / "own.txt")


def test_a_file_with_speakers_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "plain.txt").write_bytes("[ café + tea ] now\nyes\n".encode())
    (tmp_path / "windows.txt").write_bytes("Ann Lee: [ café + tea ] now \r\n\r\nyes".encode("utf-8-sig"))
    assert read_brackets(tmp_path / "windows.txt") == read_brackets(tmp_path / "plain.txt")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("yes\ncafé".encode("cp1252"), "line 2: the text is not UTF-8"),
        (b" \n", "holds no words"),
        (None, "Cannot read"),
    ],
)
def test_unusable_files(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "own.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_brackets(tmp_path / "own.txt")


def test_ami_counts_neither_mistakes_nor_abandoned_utterances(data):
    ((speaker,),) = read_ami(data / "ami", "test")
    assert shown(bare(speaker)).startswith(
        "we/repetition we/repair need the/correction uh a/repair tv it is um red is i"
    )
    assert [token.text for token in speaker if token.breaks_off] == ["TV"]
    assert (speaker[1].start, speaker[1].end) == (0.25, 0.5)


def test_unlabelled_meetings_leave_out_those_that_are_tested_on(data):
    ((speaker,),) = read_ami(data / "ami", "unlabelled")
    assert speaker[0].speaker.startswith("IB4001")
    assert not any(token.role for token in speaker)


def test_switchboard_brackets_run_across_the_other_callers_turns(data):
    first, second = read_switchboard(data, "test")
    assert shown(first) == (
        "Well,/marker I/repetition guess,/repetition uh,/edit I/repair guess/repair so. It i-, it works."
    )
    assert shown(second) == "Uh-huh."


def test_switchboard_units_are_bare_and_lack_cut_off_words(data):
    (call,) = read_switchboard_units(data, "test")
    texts = [" ".join(token.text for token in unit) for unit in call]
    assert texts == ["well i guess uh i guess so", "it it", "works", "uh-huh"]


def test_switchboard_times_hint_at_no_label_and_make_up_no_pause(data):
    ((unit, *_, answer),) = read_switchboard_units(data, "test", timed=True)
    assert [token.end - token.start for token in unit] == pytest.approx(
        [0.5, expected_duration("i"), *[0.5] * 5]
    )
    assert [two.start - one.end for one, two in pairwise(unit)] == pytest.approx([0, 0, 1, 0, 0, 0])
    assert (answer[0].start, answer[0].end) == (2.0, 2.5)


def test_a_treebank_is_read_as_words_between_spaces(data):
    sentence = read_ewt(data / "ud_english_ewt", "train")[0][0]
    assert [(word.text, word.head) for word in sentence] == [
        ("We", 2),
        ("don't", 2),
        ("need", 2),
        ("new", 4),
        ("plans.", 2),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1\tWe\n", "line 1: CoNLL-U has 10 columns"), ("1\ta\t_\t_\t_\t_\t9\tobj\t_\t_", "bad id or head")],
)
def test_a_malformed_treebank(tmp_path, text, cause):
    (tmp_path / "bad.conllu").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_conllu(tmp_path / "bad.conllu")


def test_a_question_keeps_the_later_of_two_copies():
    question = disfl_qa.Question("Who ran to Rome, no wait, to Paris?", "Who ran to Paris?")
    expected = "Who ran to/correction Rome,/correction no/edit wait,/edit to/repair Paris?/repair"
    assert shown(disfl_qa.label(question)) == expected
    assert disfl_qa.deletions(disfl_qa.Question("Who ran, no, walked?", "Who has walked?")) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("can we can we go", "can/repetition we/repetition can/repair we/repair go"),
        ("it is, you know, th- fine", "it is, you/marker know,/marker th-/repetition fine"),
        ("very very good, good five five", "very very good, good five five"),
    ],
)
def test_labels_that_annotators_missed_are_added_for_training(text, expected):
    assert shown(even_out(fluent(text), ENGLISH)) == expected


def test_speakers_are_interleaved_by_time():
    one, two = [Token("Monday?", start=0), Token("Oh.", start=2)], [Token("Tuesday.", start=1)]
    assert shown(interleave([one, two])) == "Monday? Tuesday. Oh."
