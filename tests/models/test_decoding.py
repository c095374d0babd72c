import numpy as np
import pytest

from disfl_stream.acoustic.words import Word
from disfl_stream.models.decoding import Thresholds, decode
from disfl_stream.models.features import CLOSED, OPEN, PAUSED, spoken_words
from disfl_stream.models.labels import Kind, Label
from disfl_stream.models.lexicon import ENGLISH
from disfl_stream.models.roles import Candidate, Role, Scores

ROLES = {"c": Role.CORRECTION, "s": Role.RESTART, "e": Role.EDIT, "m": Role.MARKER, "r": Role.REPAIR}
LIMITS = Thresholds(remove=0.5, remove_weighty=0.7, safe=0.02, safe_in_a_pause=0.1)


def decoded(text, candidates=None, ending=CLOSED):
    """`word/c.9` gives the word a 0.9 probability of being a correction's reparandum."""
    parts = [piece.partition("/") for piece in text.split()]
    words = [Word(word) for word, _, _ in parts]
    spoken = spoken_words(words, ENGLISH)
    roles = np.zeros((len(spoken), len(Role)), np.float32)
    for row, entry in zip(roles, spoken, strict=True):
        if opinion := parts[entry.index][2]:
            row[ROLES[opinion[0]]] = float(opinion[1:])
        row[Role.FLUENT] = 1 - row.sum()
    return decode(words, spoken, Scores(roles, candidates), ENGLISH, LIMITS, ending)


def labels(text, candidates=None):
    return " ".join(tag.label.value for tag in decoded(text, candidates))


def test_the_parts_of_a_correction_share_a_kind_and_a_span():
    tags = decoded("fly to/c.9 Boston/c.9 uh I/e.9 mean/e.9 to Denver today")
    assert [tag.label for tag in tags] == [
        *(Label.FLUENT, Label.REPARANDUM, Label.REPARANDUM, Label.FILLER, Label.EDIT, Label.EDIT),
        *(Label.REPAIR, Label.REPAIR, Label.FLUENT),
    ]
    assert {(tag.kind, tag.span) for tag in tags if tag.span is not None} == {(Kind.CORRECTION, 1)}


def test_a_repetition_is_known_by_its_words_and_a_restart_has_no_repair():
    assert decoded("we/c.9 can/c.9 we can go")[0].kind is Kind.REPETITION
    assert decoded("we/s.9 can/s.9 let's go")[0].kind is Kind.RESTART
    assert labels("we/s.9 can/s.9 let's go") == "reparandum reparandum fluent fluent"


def test_of_two_overlapping_spans_the_likelier_is_taken():
    text = "in/c.4 the/c.9 on/c.4 a table"
    assert labels(text, [Candidate(0.6, 0, 2), Candidate(0.3, 1, 3)]).split()[:3] == ["reparandum"] * 2 + [
        "repair"
    ]
    assert (
        labels(text, [Candidate(0.3, 0, 2), Candidate(0.6, 1, 3)]).split()[:3]
        == ["fluent"] + ["reparandum"] * 2
    )


def test_nothing_is_removed_before_its_repair_is_heard():
    tags = decoded("to/c.9 Mark/c.9 sorry/e.9")
    assert all(tag.label is Label.FLUENT and not tag.safe for tag in tags)


@pytest.mark.parametrize("word", ["not", "Friday", "Maria"])
def test_negations_dates_and_names_need_more_certainty(word):
    assert labels(f"it/c.6 {word}/c.6 it is").startswith("fluent fluent")
    assert labels(f"it/c.8 {word}/c.8 it is").startswith("reparandum reparandum")
    assert labels("it/c.6 was/c.6 it is").startswith("reparandum reparandum")


def test_repeated_digits_stay_whatever_the_model_says():
    assert "reparandum" not in labels("call five/c1 five/c1 five one")
    assert labels("fifteen/c1 uh fifty") == "reparandum filler repair"


def test_a_list_of_numbered_things_stays():
    assert "reparandum" not in labels("room/c1 101,/c1 room 102 Q1/c1 Q2")
    assert labels("room/c1 101,/c1 uh room 102").startswith("reparandum reparandum")


def test_a_sentence_said_twice_stays_but_a_stop_at_a_hesitation_means_nothing():
    assert "reparandum" not in labels("Well/c1 done./c1 Well done.")
    assert labels("We/c1 need./c1 We need more.").startswith("reparandum reparandum")


@pytest.mark.parametrize(
    "text",
    [
        "Good/c1 point./c1 Good question.",
        "Who/c1 is/c1 it/c1 for?/c1 Who is paying?",
        "I need two./c1 No/e1 one else came.",
        "if you'll/c1 excuse/e1 me/e1 I'll go",
        "we/c1 are/c1 so sorry, we are closed",
        "we/c1 have/c1 to/c1 wait,/e1 we have to know",
        "she/c1 said/c1 no,/e1 she said it twice",
    ],
)
def test_a_whole_clause_stays_unless_something_takes_it_back(text):
    assert set(labels(text).split()) == {"fluent"}


@pytest.mark.parametrize(
    "text",
    [
        "Monday./c1 No,/e1 Tuesday.",
        "Monday./c1 I/e1 mean/e1 Tuesday.",
        "Monday./c1 Sorry/e1 Tuesday.",
        "Monday./c1 Uh, Tuesday.",
        "We've/c1 got./c1 We've only got two.",
        "to,/c1 wait,/e1 from Rome",
        "said/c1 uh no/e1 wrote it",
    ],
)
def test_a_cue_or_words_said_again_make_it_a_correction(text):
    assert labels(text).startswith("reparandum")


def test_no_part_goes_of_a_reparandum_that_stays():
    candidates = [Candidate(0.6, 0, 4), Candidate(0.3, 0, 3)]
    assert "reparandum" not in labels("Who/c1 is/c1 it/c1 for?/c1 Who is paying?", candidates)


def test_in_punctuated_text_a_correction_without_a_cue_needs_more_certainty():
    assert labels("do/c.6 stop/c.6 do go").startswith("reparandum")
    assert labels("do/c.6 stop,/c.6 do go.").startswith("fluent")
    for cued in ("do/c.6 stop—/c.6 do go.", "do/c.6 stop,/c.6 um, do go.", "do/c.8 stop,/c.8 do go."):
        assert labels(cued).startswith("reparandum")


def test_a_word_that_is_often_meant_twice_goes_only_after_a_hesitation():
    assert labels("very/c1 very slow") == "fluent fluent fluent"
    assert labels("very/c1 uh very slow") == "reparandum filler repair fluent"


def test_only_a_known_phrase_is_a_marker():
    assert labels("it's you/m.9 know/m.9 quite/m.9 fine") == "fluent marker marker fluent fluent"


def test_lone_punctuation_goes_with_the_word_before_it():
    assert labels("red/c.9 - sorry/e.9 - blue") == "reparandum reparandum edit edit repair"


def test_a_word_is_safe_only_if_it_is_very_unlikely_to_be_taken_back():
    tags = decoded("we/c.01 can/c.05 meet today", ending=OPEN)
    assert [tag.safe for tag in tags] == [True, False, True, False]


def test_a_doubt_counts_for_less_as_more_words_follow_but_a_large_one_stays():
    def is_safe(first, following):
        return decoded(first + " then" * following, ending=OPEN)[0].safe

    assert [is_safe("go/c.05", count) for count in range(6)] == [False] * 4 + [True] * 2
    assert not is_safe("go/c.45", 30)


@pytest.mark.parametrize("word", ["Maria", "fifteen", "monday", "never"])
def test_a_weighty_word_waits_for_two_more_however_fluent_it_seems(word):
    assert not decoded(f"say {word} then", ending=OPEN)[1].safe
    assert decoded(f"say {word} then go", ending=OPEN)[1].safe


def test_a_pause_makes_words_safe_unless_the_speaker_trails_off():
    assert all(tag.safe for tag in decoded("we can/c.05 meet today.", ending=PAUSED))
    for text in ("we can meet today,", "we can meet today uh"):
        assert not decoded(text, ending=PAUSED)[3].safe
