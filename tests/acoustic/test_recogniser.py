"""The ways in which live Whisper is known to fail."""

import itertools

import numpy as np
import pytest

from bench.clips import reverberant
from bench.speech import say, silence
from disfl_stream import Captioner
from disfl_stream.acoustic.buffer import SpeechBuffer
from disfl_stream.acoustic.guards import count_sound
from disfl_stream.acoustic.heard import spell
from disfl_stream.acoustic.whisper.loading import load_engine
from disfl_stream.acoustic.whisper.vocabulary import DISFLUENT_PROMPTS
from disfl_stream.acoustic.words import Word
from tests.fakes import sound, use_script
from tests.support import SENTENCE, STORY, caption, final_text, final_words, keys, of_type


def heard(events):
    return keys(" ".join(word["text"] for word in final_words(events)))


def in_a_room(speech):
    ringing = reverberant(np.concatenate([silence(2), speech, silence(1)]))
    return ringing + np.random.default_rng(0).normal(0, 2e-4, len(ringing)).astype(np.float32)


def pink_noise(seconds):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=seconds * 16000))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(1, len(spectrum) + 1)))
    return (0.01 * noise / np.abs(noise).max()).astype(np.float32)


@pytest.mark.parametrize("quiet", [silence(60), pink_noise(60)], ids=["zeros", "noise"])
def test_nothing_is_invented_in_silence(quiet):
    events = caption(quiet, keyterms=["Kubernetes"])
    assert {event["type"] for event in events} == {"status", "end"}


def test_a_spoken_thank_you_is_captioned():
    assert heard(caption(np.concatenate([silence(2), say("Thank you."), silence(2)]))) == ["thank", "you"]


def test_nothing_is_invented_in_music():
    time = np.arange(8000) / 16000
    pluck = sum(np.sin(2 * np.pi * 261.6 * k * time) * np.exp(-3 * k * time) / k for k in range(1, 9))
    events = caption(np.concatenate([np.tile(0.3 * pluck, 60), say(SENTENCE)]))
    assert all(word["end"] > 30 for event in of_type(events, "words") for word in event["words"])
    assert heard(events) == keys(SENTENCE)


@pytest.mark.parametrize(("pause_s", "times"), [(45, 2), (1, 7)])
@pytest.mark.parametrize("live", [True, False])
def test_a_sentence_said_again_is_captioned_again(pause_s, times, live):
    samples = np.tile(np.concatenate([say(SENTENCE), silence(pause_s)]), times)
    assert heard(caption(samples, live=live)) == keys(SENTENCE) * times


def test_a_loop_is_cut_and_not_used_as_a_prompt(monkeypatch):
    script = ["thanks for watching " * 50]
    engines = use_script(monkeypatch, lambda request: script[0] if request.is_final else "")
    captioner = Captioner(level="verbatim")
    events = captioner.feed(sound(3)) + captioner.feed(silence(2))
    script[0] = "Real speech follows."
    events += captioner.feed(sound(1)) + captioner.finish()
    assert heard(events).count("watching") <= 2
    assert heard(events)[-3:] == ["real", "speech", "follows"]
    _, vocabulary = load_engine("auto", ["en"])
    assert not any("watching" in vocabulary.decode(request.context) for request in engines[0].requests)


def test_words_keep_coming_when_passes_never_agree(monkeypatch):
    names = itertools.cycle(STORY.split())
    engines = use_script(monkeypatch, lambda request: " ".join(itertools.islice(names, 7)))
    captioner = Captioner()
    settled = [of_type(captioner.feed(sound(15)), "words")[-1]["settled"] for _ in range(6)]
    assert all(earlier < later for earlier, later in itertools.pairwise([0, *settled]))
    assert engines[0].longest_s < 30


@pytest.mark.parametrize("live", [True, False])
def test_sound_without_words_does_not_fill_the_window(monkeypatch, live):
    engines = use_script(monkeypatch, lambda request: "")
    assert final_text(caption(sound(90), live=live)) == ""
    assert engines[0].longest_s < 30


@pytest.mark.parametrize("live", [True, False])
def test_long_speech_without_a_pause_is_whole(live):
    words = heard(caption(np.tile(say(STORY, "ljspeech"), 4), piece=16000, live=live))
    assert words[:4] == keys(STORY)[:4]
    assert words.count("management") == words.count("regional") == 4
    assert abs(len(words) - 4 * len(keys(STORY))) <= 6


def test_speech_after_six_minutes_has_true_times_and_comes_at_once():
    captioner = Captioner()
    captioner.feed(np.concatenate([say(SENTENCE), silence(360)]))
    start = len(say(SENTENCE)) / 16000 + 360
    first = of_type(captioner.feed(say(SENTENCE)[:12000]), "words")[0]["words"][-1]
    assert start <= first["start"] < start + 0.8


@pytest.mark.parametrize("piece", [320, 1600, 16000, 10**7])
def test_each_word_comes_once_however_the_audio_is_split(piece):
    words = final_words(caption(say(STORY, "ljspeech"), piece))
    assert [
        key.replace("3", "three").replace("5", "five")
        for key in keys(" ".join(word["text"] for word in words))
    ] == keys(STORY)
    times = [time for word in words for time in (word["start"], word["end"])]
    assert times == sorted(times)
    assert not any(word["removed_from"] for word in words)


@pytest.mark.parametrize("text", [SENTENCE, "Yes."])
def test_the_last_word_is_settled_before_the_end(text):
    speech = say(text)
    events = caption(speech[: np.flatnonzero(np.abs(speech) > 0.01)[-1]])
    assert keys(final_text(events)) == keys(text)
    assert of_type(events, "words")[-1]["settled"] == len(keys(text))
    assert events[-1]["type"] == "end"


def test_a_quiet_first_word_is_not_clipped():
    first = final_words(caption(np.concatenate([silence(5), say(SENTENCE) * 10 ** (-30 / 20)])))[0]
    assert first["text"] == "Please"
    assert first["start"] == pytest.approx(5.1, abs=0.2)


@pytest.mark.parametrize("live", [True, False])
def test_a_very_quiet_speaker_in_a_ringing_room_is_heard(live):
    assert heard(caption(in_a_room(say(SENTENCE, "ljspeech")) * 10 ** (-50 / 20), live=live)) == keys(
        SENTENCE
    )


def test_a_pass_runs_as_soon_as_the_voice_stops(monkeypatch):
    engines = use_script(monkeypatch, lambda request: "")
    captioner = Captioner()
    captioner.feed(sound(0.2))
    assert not engines[0].requests
    captioner.feed(silence(0.07))
    assert [request.is_final for request in engines[0].requests] == [False]


def test_a_key_term_holds_for_the_whole_meeting():
    sentence = say("We asked Kristoffer to check the numbers.")
    samples = np.concatenate([silence(5), sentence, say(STORY), silence(40), sentence])
    assert "Kristoffer" not in final_text(caption(sentence))
    assert final_text(caption(samples, piece=8000, keyterms=["Kristoffer"])).count("Kristoffer") == 2


def test_half_of_a_character_is_not_shown():
    _, vocabulary = load_engine("auto", ["en"])
    tokens = tuple(vocabulary.encode("ok語"))
    assert [spell(vocabulary, part, (), 0, 1).text for part in (tokens, tokens[:-1])] == ["ok語", "ok"]


def spoken(text, each_s=0.3):
    return [Word(word, at * each_s, (at + 1) * each_s) for at, word in enumerate(text.split())]


@pytest.mark.parametrize(
    "text",
    [
        "call five five five one two one two",
        "very very slow",
        "she had had enough",
        "I I I think",
        "0 " * 9,
        "go on, " * 4,
    ],
)
def test_the_loop_guard_keeps_what_people_say(text):
    assert count_sound([], spoken(text), DISFLUENT_PROMPTS["en"]) == len(text.split())


def test_the_guard_cuts_squeezed_words_loops_and_the_prompt():
    prompt = DISFLUENT_PROMPTS["en"]
    assert count_sound([], spoken("well I know I know I know", each_s=0.02), prompt) == 3
    assert count_sound([], spoken(STORY, each_s=0.05), prompt) == 0
    assert count_sound([], spoken(STORY, each_s=0.12), prompt) == len(STORY.split())
    assert count_sound(spoken("I know " * 4), spoken("I know"), prompt) == 0
    assert count_sound([], spoken("Good morning. " + prompt), prompt) == 2


def test_speech_without_spaces_or_pauses_is_committed_before_its_audio_goes(monkeypatch):
    use_script(monkeypatch, lambda request: "x" * (len(request.audio) // 16000))
    captioner = Captioner()
    assert of_type(captioner.feed(sound(25)), "words")[-1]["settled"] >= 1


def test_rumble_does_not_hide_quiet_speech():
    speech = np.concatenate([silence(1), 0.05 * say(SENTENCE)])
    rumble = 0.2 * np.sin(2 * np.pi * 20 * np.arange(len(speech)) / 16000)
    # Whisper hears the rumble too, and may get a word wrong. None may be missing.
    pairs = zip(heard(caption(speech + rumble)), keys(SENTENCE), strict=True)
    assert sum(got != said for got, said in pairs) <= 1


def test_the_detector_hears_a_microphone_that_is_turned_down_as_it_does_a_usual_one():
    room = in_a_room(say(STORY))
    usual, low = (np.array(list(SpeechBuffer().extend(gain * room))) for gain in (1, 0.01))
    assert usual.mean() > 0.5
    assert (usual == low).mean() > 0.97
