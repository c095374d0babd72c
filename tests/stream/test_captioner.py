import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.speech import say, silence
from disfl_stream import Captioner, DisflError, WordCaptioner
from disfl_stream.acoustic.words import Word, word_key
from disfl_stream.models.loading import load_tagger
from tests.support import SENTENCE, STORY, caption, final_text, final_words, keys, of_type, timed

LEVELS = ("verbatim", "light", "standard", "tidy")
WORDS = (
    'I I, the the we We need to to, um Um, uh. you know, mean Monday. Tuesday no, sorry, go? 3 wa- "so said."'
)
STEPS = st.lists(
    st.tuples(
        st.lists(st.sampled_from(WORDS.split()), max_size=5),  # the draft
        st.integers(0, 5),  # how much of it is committed
        st.sampled_from([0, 0, 0, 0.5, 1.0, 3.0, "flush"]),
    ),
    max_size=25,
)


def replay(steps, level):
    captioner, events, now, committed = WordCaptioner(level=level, tagger="crf"), [], 0.0, 0
    for draft, count, then in steps:
        count = min(count, len(draft))
        events += captioner.feed(timed(" ".join(draft), now), committed, committed + count)
        count = len(draft) if then == "flush" else count
        events += captioner.flush() if then == "flush" else captioner.advance(then)
        committed, now = committed + count, now + 0.3 * count + (0 if then == "flush" else then)
    return events + captioner.finish()


@settings(max_examples=80, deadline=None, derandomize=True)
@given(STEPS, st.sampled_from(LEVELS))
def test_settled_text_only_grows_and_every_line_ends(steps, level):
    events = replay(steps, level)
    lines = {}
    for event in of_type(events, "caption"):
        before = lines.get(event["line"], {"settled": "", "done": False})
        assert not before["done"]
        assert event["settled"].startswith(before["settled"])
        assert not (event["done"] and event["pending"])
        assert "  " not in event["settled"] + event["pending"]
        lines[event["line"]] = event
    assert sorted(lines) == list(range(len(lines)))
    assert all(line["done"] for line in lines.values())
    covered = [index for _, line in sorted(lines.items()) for index in range(*line["range"])]
    assert covered == list(range(len(final_words(events))))

    words, settled = [], 0
    for event in of_type(events, "words"):
        frozen = [(word_key(word["text"]), word["removed_from"]) for word in words[:settled]]
        assert settled - 1 <= event["from"] <= len(words)
        words[event["from"] :] = event["words"]
        assert [(word_key(word["text"]), word["removed_from"]) for word in words[:settled]] == frozen
        assert event["settled"] >= settled
        settled = event["settled"]
    assert settled == len(words)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(STEPS)
def test_each_level_keeps_a_subsequence_of_the_one_before_on_the_same_lines(steps):
    runs = [replay(steps, level) for level in LEVELS]
    kept = keys(" ".join(word["text"] for word in final_words(runs[0])))
    assert keys(final_text(runs[0])) == kept
    for events in runs[1:]:
        remaining, kept = iter(kept), keys(final_text(events))
        assert all(key in remaining for key in kept)
    ranges = [[event["range"] for event in of_type(events, "caption") if event["done"]] for events in runs]
    assert all(each == ranges[0] for each in ranges)


def test_speech_comes_out_clean_and_verbatim_keeps_it_all():
    samples = say("I think, I think we should send the report today.")
    assert keys(final_text(caption(samples))) == keys("I think we should send the report today")
    events = caption(samples, level="verbatim")
    assert keys(final_text(events)) == keys("I think I think we should send the report today")
    assert sum(word["removed_from"] == "light" for word in final_words(events)) == 2
    assert json.loads(json.dumps(events)) == events


def test_words_show_as_pending_before_the_speaker_has_finished():
    captioner = Captioner()
    shown = of_type(captioner.feed(say(SENTENCE)[:16000]), "caption")[-1]
    assert (shown["settled"] + shown["pending"]).startswith("Please send")
    assert shown["pending"]


def test_advance_settles_the_last_words_and_moves_the_clock():
    captioner = Captioner()
    events = captioner.feed(say(SENTENCE)) + captioner.advance(3600)
    assert final_text(events) == SENTENCE
    assert of_type(events, "status")[-1]["state"] == "no_sound"
    later = captioner.feed(say("Thank you.")) + captioner.flush()
    assert final_words(events + later)[7]["start"] == pytest.approx(
        3600 + len(say(SENTENCE)) / 16000, abs=0.3
    )
    assert of_type(later, "status")[-1]["state"] == "listening"


def test_a_finished_captioner_says_so():
    captioner = Captioner()
    captioner.finish()
    with pytest.raises(DisflError, match="finished"):
        captioner.feed(silence(1))


@pytest.mark.parametrize(
    "samples", [np.zeros(9, np.int16), np.zeros((9, 2)), [np.nan], [[0.1], []], b"bytes"]
)
def test_samples_in_another_form_are_refused(samples):
    with pytest.raises(DisflError, match="Samples must"):
        Captioner().feed(samples)


def test_a_line_is_a_sentence_or_ends_at_a_pause_or_a_length():
    captioner = WordCaptioner(level="verbatim")
    events = captioner.feed(timed("Dr. Lee is here. We can start and") + timed("then stop", 6))
    events += captioner.feed(timed(STORY, 10)) + captioner.finish()
    lines = [event["settled"] for event in of_type(events, "caption") if event["done"]]
    assert lines[:3] == ["Dr. Lee is here.", "We can start and", "then stop"]
    assert [len(line.split()) for line in lines[3:]] == [32, len(STORY.split()) - 32]


def wait(captioner, seconds):
    return [event for _ in range(round(seconds * 10)) for event in captioner.advance(0.1)]


def test_a_turn_waits_longer_after_a_filler():
    captioner = WordCaptioner()
    events = captioner.feed(timed("Book a flight to Boston")) + wait(captioner, 0.6)
    events += captioner.feed(timed("uh,", 2.1)) + wait(captioner, 1.5)
    events += captioner.feed(timed("to Denver.", 3.9)) + wait(captioner, 2.5)
    (turn,) = of_type(events, "turn")
    assert keys(turn["text"])[:3] + keys(turn["text"])[-2:] == keys("Book a flight to Denver")
    assert (turn["start"], turn["end"]) == (0, 4.5)


def test_flush_ends_the_turn_at_once_and_the_next_starts_after_it():
    captioner = WordCaptioner()
    first = captioner.feed(["Hello", "there."], committed=0) + captioner.flush()
    second = captioner.feed(["Good", "morning."]) + captioner.flush() + captioner.flush()
    assert [turn["text"] for turn in of_type(first + second, "turn")] == ["Hello there.", "Good morning."]


def test_another_recognisers_drafts_are_revised_and_it_may_resend_everything():
    captioner = WordCaptioner()
    events = captioner.feed(timed("we knee"), 0, 1) + captioner.feed(timed("we need the the"), 0, 3)
    events += captioner.feed(timed("we need the the plan."), 0, 5) + captioner.finish()
    assert final_text(events) == "we need the plan."


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ((["they", "need"], 0), "Word 0 is committed"),
        ((["we"], 0), "Word 1 is committed"),
        ((["it"], 9), "'from' must be"),
        ((["it"], 2, 9), "'committed' must be"),
        (([{"text": "it", "start": 2, "end": 1}],), "ends before it starts"),
        (([{"text": "it", "start": float("nan")}],), "impossible time"),
        (([{"text": "it", "end": -1}],), "impossible time"),
        ((["\x1b[2J"],), "control character"),
        ((["x" * 101],), "longer than"),
        (([{"word": "it"}],), "needs a 'text'"),
        (("it",), "must be a list"),
        ((["it"] * 1001, 2, 2), "uncommitted"),
    ],
)
def test_a_refused_message_names_its_cause_and_changes_nothing(message, cause):
    captioner = WordCaptioner()
    events = captioner.feed(["we", "need"])
    with pytest.raises(DisflError, match=cause):
        captioner.feed(*message)
    assert final_text(events + captioner.feed(["time."]) + captioner.finish()) == "we need time."


def test_a_language_without_a_tagger_passes_through_and_says_so():
    for language, text in (("pt", "eu vi um carro"), ("de-DE", "er kommt um zehn Uhr")):
        captioner = WordCaptioner(language, level="tidy")
        events = captioner.feed(text.split()) + captioner.finish()
        assert final_text(events) == text
        assert "not cleaned" in of_type(events, "status")[0]["reason"]


@pytest.mark.parametrize("text", ["it was very, very good work", "the code is five, five, two"])
def test_a_drawn_out_word_does_not_turn_a_meant_repeat_into_a_stutter(text):
    words = [Word(each["text"], each["start"], each["end"], after_filled_pause=True) for each in timed(text)]
    assert not any(tag.label == "reparandum" for tag in load_tagger().tag(words))
