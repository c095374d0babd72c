import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Word, word_key
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import mend
from disfl_stream.models.labels import Label
from disfl_stream.models.loading import load_tagger
from disfl_stream.settling import label_passages
from disfl_stream.text import clean

TAGGERS = ["span-gcn", "crf"]
PIECES = """I I we the the to to Monday Monday, Tuesday. five five uh, um Um, no, sorry, I mean you know, like
th- think (yes) "go" -- ... not send it?""".split()  # noqa: SIM905


def words_of(text):
    return [Word(word) for word in text.split()]


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize(
    "text",
    [
        "the gap is 5 mm",
        "I like this",
        "do you know him",
        "uh-huh",
        "call five five five one two one two",
        "very very slow",
        "she had had enough",
    ],
)
def test_real_words_and_meant_repeats_stay_at_every_level(text, tagger):
    assert {clean(text, level, tagger=tagger) for level in Level} == {text}


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I I I think", "I think"),
        ("Um, we need, uh, 3 iPhones.", "We need 3 iPhones."),
        ("Uh.", ""),
    ],
)
def test_stutters_and_fillers_go_without_debris(text, expected, tagger):
    assert clean(text, tagger=tagger) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the spell the spelling checker", "the spelling checker"),
        ("on Monday, I mean Tuesday", "on Tuesday"),
        ("send it to Mark, sorry, to Maria", "send it to Maria"),
        ("I want a flight to Boston, uh, I mean to Denver.", "I want a flight to Denver."),
    ],
)
def test_false_starts_and_corrections_go(text, expected):
    assert clean(text) == expected
    assert clean(text, "light") == text.replace(" uh,", "")


@pytest.mark.parametrize(
    "text",
    [
        "If you'll excuse me, I'll take this call.",
        "We are sorry, we are closed today.",
        "I asked for two. No one answered.",
        "Three weeks. Four weeks. It depends.",
        "Do not restart it, do not touch it.",
        "Can you hear me, can you see my screen?",
    ],
)
def test_a_clause_like_the_next_one_stays(text):
    assert clean(text) == text


@pytest.mark.parametrize("tagger", TAGGERS)
def test_the_levels(tagger):
    text = "um so I I think it's, you know, fine"
    expected = [
        text,
        "so I think it's, you know, fine",
        "so I think it's, you know, fine",
        "so I think it's fine",
    ]
    assert [clean(text, level, tagger=tagger) for level in Level] == expected


def test_an_unknown_level_names_the_known_ones():
    with pytest.raises(InputError, match="verbatim, light, standard, tidy"):
        clean("hello", "spotless")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        (" \n\t", " \n\t"),
        ("  Two  spaces\tand a tab. \n", "  Two  spaces\tand a tab. \n"),
        ("Um, first.\r\n\r\nUh.\r\nThe the end.\r\n", "First.\r\n\r\n\r\nThe end.\r\n"),
        ("Um, first.\rUh.\rLast.", "First.\r\rLast."),
        ("we should\nwe should go home", "\nwe should go home"),
        ("we should\n\nwe should go home", "we should\n\nwe should go home"),
        ("Ann: Um, we should\nBen: we should go.", "Ann: We should\nBen: we should go."),
        ("The plan\nThe plan is simple.", "The plan\nThe plan is simple."),
    ],
)
def test_line_breaks_stay_and_only_a_wrapped_sentence_is_read_across_them(text, expected):
    assert clean(text) == expected


def test_spans_are_numbered_in_order_through_a_whole_text():
    words = label_passages([words_of("We we agree."), words_of("So the the plan is fine.")], load_tagger())
    assert [entry.span for entry in words if entry.label is Label.REPARANDUM] == [0, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We need, ~uh, more.", "We need more."),
        ("Yes, ~uh, we do.", "Yes, we do."),
        ("Ann, ~uh, Ben and Cy.", "Ann, Ben and Cy."),
        ("It is fine, ~um. Next point.", "It is fine. Next point."),
        ("Done. ~Um, iPhones sell.", "Done. iPhones sell."),
        ("So *the. The plan", "So the plan"),
        ('He said ~"um, go home."', 'He said "go home."'),
        ("(we agree, ~um)", "(we agree)"),
    ],
)
def test_capitals_and_punctuation_are_mended(text, expected):
    labels = {"~": Label.FILLER, "*": Label.REPARANDUM}
    words = [
        LabelledWord(Word(word[1:]), labels[word[0]], 1, removed_from=Level.LIGHT)
        if word[0] in labels
        else LabelledWord(Word(word), Label.FLUENT, 1)
        for word in text.split()
    ]
    assert " ".join(map(str, mend(words, Level.STANDARD))) == expected


@pytest.mark.parametrize("tagger", TAGGERS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=70))
def test_each_level_only_deletes_from_the_one_before(tagger, pieces):
    text = " ".join(pieces)
    assert clean(text, "verbatim", tagger=tagger) == text
    before = pieces
    for level in Level:
        after = clean(text, level, tagger=tagger).split()
        remaining = map(word_key, before)
        assert all(word_key(word) in remaining for word in after)
        before = after


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=20), st.sampled_from(Level))
def test_more_words_change_only_the_last_punctuation_of_mended_text(pieces, level):
    words = label_passages([list(map(Word, pieces))], load_tagger("crf"))
    whole = mend(words, level)
    for count in range(len(words)):
        if part := mend(words[:count], level):
            part[-1].closing = whole[len(part) - 1].closing
        assert part == whole[: len(part)]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text())
def test_any_text_keeps_its_lines(text):
    assert clean(text, "tidy").count("\n") == text.count("\n")
