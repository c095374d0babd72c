from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_stream.acoustic.words import Prosody, Word
from disfl_stream.models.features import (
    CLOSED,
    GROUPS,
    OPEN,
    SIZES,
    describe,
    ending_after,
    spoken_words,
)
from disfl_stream.models.lexicon import ENGLISH, lexicon_for


def features_of(words, groups=GROUPS, ending=CLOSED):
    if isinstance(words, str):
        words = [Word(text) for text in words.split()]
    return describe(spoken_words(words, ENGLISH), ending, groups).features


def keys_of(text, lexicon=ENGLISH):
    return [entry.key for entry in spoken_words([Word(word) for word in text.split()], lexicon)]


def test_copies_are_found_in_both_directions():
    features = features_of("to the left to the right")
    assert features["same_next"] == [3, 3, 0, 0, 0, 0]
    assert features["same_last"] == [0, 0, 0, 3, 3, 0]
    assert features["pair_next"] == [3, 0, 0, 0, 0, 0]
    assert not any(features["square"])


def test_an_exact_repeat_is_seen_across_a_filler():
    assert features_of("so we can, um, we can go")["square"] == [0, 2, 2, 6, 6, 0]


def test_two_numbers_or_two_days_are_alike():
    assert features_of("fifteen no 50")["like_next"] == [2, 0, 0]
    assert features_of("Monday no Friday")["like_next"] == [2, 0, 0]


def test_a_filler_that_the_recogniser_dropped_counts_as_one():
    heard = [Word("to"), Word("Denver", after_filled_pause=True)]
    assert features_of(heard)["filled"] == features_of("to uh Denver")["filled"] == [2, 1]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Um, uhh, we erm go", ["we", "go"]),
        ("UM WE GO", ["we", "go"]),
        ("the ER visit", ["the", "er", "visit"]),
        ('he said "um" twice', ["he", "said", "um", "twice"]),
        ("uh huh", ["uh", "huh"]),
        ("to err by 5 mm", ["to", "err", "by", "5", "mm"]),
    ],
)
def test_only_hesitations_are_fillers(text, kept):
    assert keys_of(text) == kept


def test_fillers_belong_to_a_language():
    assert keys_of("eu vi um carro", lexicon_for("pt")) == ["eu", "vi", "um", "carro"]


def test_missing_information_is_absent_rather_than_neutral():
    features = features_of("we can go")
    for name in ("mark", "case", *GROUPS["timing"], *GROUPS["voice"]):
        assert features[name] == [0, 0, 0]
    assert all(features_of("We can go.")["mark"])


def test_longer_pauses_and_higher_pitch_give_higher_values():
    low = Prosody(None, None, 0.2, 1.0, 60, 0, 100, -5, 1, 0, None)
    words = [Word("we", 0, 0.2, prosody=low), Word("can", 0.2, 0.4), Word("go", 1.4, 1.6)]
    words[2] = replace(words[2], prosody=replace(low, relative_f0_semitones=5))
    features = features_of(words)
    assert features["pause_after"] == [1, 4, 0]
    assert features["pitch"] == [1, 0, 5]


def test_only_the_chosen_groups_are_computed():
    assert set(features_of("we go", ["copy"])) == set(GROUPS["copy"])


def test_the_lag_of_a_recogniser_is_not_a_pause():
    assert ending_after(0.5) == OPEN != ending_after(1.0) != ending_after(None) == CLOSED


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "a,", "B.", '"c', "th-", "no", "7", "uh", "--", "(USA)"]), max_size=40),
    st.floats(-1, 60),
    st.integers(OPEN, CLOSED),
)
def test_every_value_fits_its_embedding(texts, step, ending):
    words = [Word(text, step * index, step * index + 0.2) for index, text in enumerate(["so", *texts])]
    for name, values in features_of(words, ending=ending).items():
        assert all(0 <= value < SIZES[name] for value in values)
