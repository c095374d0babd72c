"""Signals whose answers are known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from bench.speech import say, silence
from disfl_stream.acoustic.filled_pauses import holds_filled_pause
from disfl_stream.acoustic.listener import Listener
from disfl_stream.acoustic.prosody import ProsodyMeter
from disfl_stream.acoustic.recogniser import Recogniser, Recognition
from disfl_stream.acoustic.whisper.loading import load_engine
from disfl_stream.acoustic.words import Word
from tests.fakes import LoudnessDetector
from tests.support import SENTENCE, caption, final_words

SCHWA = (500, 1500, 2500, 3500)


def vowel(seconds, f0_hz=120.0, formants=SCHWA, semitones_per_s=0.0, level_db=-20.0):
    time = np.arange(round(seconds * 16000)) / 16000
    phase = 2 * np.pi * np.cumsum(f0_hz * 2 ** (semitones_per_s * time / 12)) / 16000
    wave = sum(np.sin(k * phase) / k for k in range(1, int(4800 / f0_hz)))
    for hz in (*formants, 4500):
        pole = np.exp(-np.pi * 80 / 16000)
        wave = lfilter([1], [1, -2 * pole * np.cos(2 * np.pi * hz / 16000), pole**2], wave)
    return (wave / wave.std() * 10 ** (level_db / 20)).astype(np.float32)


@pytest.mark.parametrize("f0_hz", [90, 140, 240])
def test_pitch_energy_and_duration(f0_hz):
    prosody = ProsodyMeter().measure("word", vowel(0.4, f0_hz), 0.25)
    assert prosody.f0_hz == pytest.approx(f0_hz, rel=0.02)
    assert prosody.f0_range_semitones < 0.3
    assert prosody.energy_db == pytest.approx(-20, abs=0.5)
    assert (prosody.duration_s, prosody.pause_before_s) == (0.4, 0.25)


@pytest.mark.parametrize("slope", [-10, 8])
def test_pitch_slope(slope):
    prosody = ProsodyMeter().measure("word", vowel(0.5, semitones_per_s=slope), None)
    assert prosody.f0_slope_semitones_per_s == pytest.approx(slope, abs=1)


@pytest.mark.parametrize("formants", [SCHWA, (730, 1090, 2440, 3400), (300, 2250, 3000, 3700)])
def test_formants(formants):
    measured = ProsodyMeter().measure("word", vowel(0.3, 100, formants), None).formants_hz
    assert measured == pytest.approx(formants, rel=0.07)


@pytest.mark.parametrize(
    "samples", [np.random.default_rng(0).normal(0, 0.1, 4000), np.zeros(4000), np.zeros(0)]
)
def test_a_sound_without_voice_has_no_pitch(samples):
    prosody = ProsodyMeter().measure("sh", samples.astype(np.float32), None)
    assert prosody.f0_hz is prosody.formants_hz is None


def test_relative_values_compare_with_earlier_words_only():
    meter = ProsodyMeter()
    first = meter.measure("word", vowel(0.3, 100), None)
    second = meter.measure("word", vowel(0.6, 200, level_db=-14), 0.0)
    assert (first.relative_f0_semitones, first.relative_energy_db, first.relative_duration) == (0, 0, 1)
    assert (second.relative_f0_semitones, second.relative_energy_db) == pytest.approx((12, 6), abs=0.4)
    assert second.relative_duration == pytest.approx(2)


def test_a_filled_pause_is_long_steady_and_voiced():
    changing = np.concatenate(
        [vowel(0.1, formants=shape) for shape in [(730, 1090, 2440, 3400), (300, 2250, 3000, 3700)] * 3]
    )
    assert holds_filled_pause(np.concatenate([silence(0.2), vowel(0.35), silence(0.1)]))
    assert not holds_filled_pause(np.concatenate([silence(0.2), vowel(0.12), silence(0.3)]))
    assert not holds_filled_pause(changing)
    assert not holds_filled_pause(np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32))


@pytest.mark.parametrize(("between", "is_found"), [(vowel(0.5), True), (silence(0.5), False)])
def test_a_filled_pause_that_whisper_dropped_marks_the_next_word(monkeypatch, between, is_found):
    monkeypatch.setattr("disfl_stream.acoustic.buffer.VoiceDetector", LoudnessDetector)
    recogniser = Recogniser(*load_engine("auto", ["en"]))
    burst = np.random.default_rng(0).normal(0, 0.1, 4000).astype(np.float32)
    list(recogniser.buffer.extend(np.concatenate([burst, between, burst, silence(0.1)])))
    heard = Recognition(0, (Word("it", 0.0, 0.7), Word("is", 0.75, 1.0)), 2, 1.1, "en")
    monkeypatch.setattr(recogniser, "flush", lambda: iter([heard]))
    (described,) = Listener(recogniser).flush()
    assert [word.after_filled_pause for word in described.words] == [False, is_found]


def test_every_word_of_real_speech_gets_its_prosody():
    words = final_words(
        caption(np.concatenate([say("Good morning."), silence(0.6), say(SENTENCE)]), prosody=True)
    )
    measures = [word["prosody"] for word in words]
    assert 80 < np.median([measure["f0_hz"] for measure in measures if measure["f0_hz"]]) < 160
    assert measures[2]["pause_before_s"] == pytest.approx(words[2]["start"] - words[1]["end"], abs=0.01)
    assert measures[2]["pause_before_s"] > 0.5
    assert not any(measure["after_filled_pause"] for measure in measures)
