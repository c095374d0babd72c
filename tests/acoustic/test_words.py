import pytest

from disfl_stream.acoustic.words import split_punctuation, word_key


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


def test_an_accent_gives_one_key_however_it_is_coded():
    assert word_key("Tre\u0300s,") == word_key("très") == "très"


@pytest.mark.parametrize("mark", "-.")
def test_a_long_run_of_marks_does_not_hang(mark):
    text = f">{mark * 1_000_000}|"
    assert split_punctuation(text) == ("", text, "")
