import subprocess

import numpy as np
import pytest

from bench.speech import say, silence
from disfl_stream.acoustic.errors import ModelError
from disfl_stream.acoustic.whisper import loading, sizing
from disfl_stream.inputs.media import Media
from tests.support import STORY, caption, final_text, keys, of_type, program

FRENCH = (
    "Bonjour à tous, nous allons commencer la réunion avec les résultats de la semaine dernière, "
    "et puis nous parlerons du budget."
)


def say_in_french(text, folder):
    subprocess.run([program("espeak-ng"), "-v", "fr", "-s", "150", "-w", folder / "fr.wav", text], check=True)
    with (folder / "fr.wav").open("rb") as file:
        return np.concatenate(list(Media(file, "fr.wav").samples()))


def languages(events):
    return [status["language"] for status in of_type(events, "status")]


def test_auto_finds_english():
    events = caption(say(STORY)[:96_000], piece=8000, language="auto")
    assert (languages(events)[0], languages(events)[-1]) == ("auto", "en")
    assert keys(final_text(events))[:6] == keys(STORY)[:6]


def test_a_greeting_does_not_decide_the_language(tmp_path):
    samples = np.concatenate([say("Hello."), silence(2), say_in_french(FRENCH, tmp_path)])
    events = caption(samples, piece=8000, language="en,fr")
    assert (languages(events)[1], languages(events)[-1]) == ("en", "fr")
    assert len({"nous", "semaine", "budget", "réunion", "résultats"} & set(keys(final_text(events)))) >= 3


@pytest.mark.parametrize(
    ("pass_s", "cores", "size"), [(0.03, 2, "base"), (0.03, 8, "small"), (0.06, 8, "base"), (0.2, 8, "tiny")]
)
def test_auto_takes_the_largest_model_with_room_to_spare(pass_s, cores, size):
    assert sizing.size_for(pass_s, cores) == size


def test_the_size_is_timed_once_and_base_stands_in_for_one_that_cannot_be_had(monkeypatch, tmp_path):
    timings, load = [], loading._load

    def only_base(model, runtime):
        if model != "base.en":
            raise ModelError("no network")
        return load(model, runtime)

    only_base.cache_clear = lambda: None
    monkeypatch.setattr(sizing, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(loading, "_load", only_base)
    monkeypatch.setattr(loading, "size_for", lambda pass_s: timings.append(pass_s) or "small")
    assert [loading._choose.__wrapped__(".en", loading.Runtime()) for _ in range(2)] == ["base.en"] * 2
    assert (len(timings), sizing.remembered_size("cpu")) == (1, "small")
