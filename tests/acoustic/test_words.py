import pytest

from disfl_stream.acoustic.words import split_punctuation


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ('("Yes,")', ('("', "Yes", ',")')),
        ("wa-", ("", "wa-", "")),
        ("wait--", ("", "wait", "--")),
        ("-5%.", ("", "-5%", ".")),
        ("...", ("", "", "...")),
    ],
)
def test_marks_are_split_from_the_body(text, parts):
    assert split_punctuation(text) == parts


@pytest.mark.parametrize("mark", "-.")
def test_a_long_run_of_marks_does_not_hang(mark):
    text = f">{mark * 1_000_000}|"
    assert split_punctuation(text) == ("", text, "")
