import io
import json
import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
import soxr
from huggingface_hub.constants import HF_HUB_CACHE

from bench.speech import save, say, silence, to_pcm
from disfl_stream.cli import live
from disfl_stream.formats.writer import Style
from disfl_stream.outside_words import OutsideWords
from disfl_stream.room import Room
from disfl_stream.settings import Settings
from tests.support import (
    COMMAND,
    PATIENCE_S,
    SENTENCE,
    assert_one_line_error,
    closing_of,
    command,
    final_text,
    final_words,
    keys,
    receive_to_end,
    receive_until,
    run,
    socket_to,
    speak_words,
    wait_until,
)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return save(tmp_path_factory.mktemp("clips") / "speech.wav", say(SENTENCE))


def events_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_file_goes_to_standard_output_and_to_every_output(clip, tmp_path):
    outputs = [tmp_path / f"out.{extension}" for extension in ("txt", "SRT", "vtt", "jsonl")]
    done = run(clip, *(part for path in outputs for part in ("--output", path)))
    assert (done.returncode, done.stdout, done.stderr) == (0, SENTENCE + "\n", "")
    text, srt, vtt, jsonl = (path.read_text() for path in outputs)
    assert text == SENTENCE + "\n"
    assert srt.startswith("1\n00:00:00,")
    assert vtt.startswith("WEBVTT\n\n00:00:00.")
    assert final_text(events_of(jsonl)) == SENTENCE


def test_raw_samples_on_standard_input_with_prosody():
    data = to_pcm(soxr.resample(say(SENTENCE), 16000, 44100))
    done = run("-", "--encoding", "s16le", "--sample-rate", 44100, "--prosody", stdin=data)
    line, headings, first, *_ = done.stdout.splitlines()
    assert (line, headings.split()[-1], first.split()[:2]) == (SENTENCE, "formants", ["Please", "fluent"])


def test_the_demo_cleans_its_clip_serves_it_and_ends():
    with command("--demo", "--format", "jsonl") as demo, socket_to(demo, "/rooms/main?since=0") as viewer:
        served = receive_to_end(viewer)
        events = events_of(demo.stdout.read())
        assert demo.wait(PATIENCE_S) == 0
        assert "synthesised" in demo.stderr.read()
    assert final_text(served) == final_text(events)
    assert sum(word["removed_from"] is not None for word in final_words(events)) >= 4
    assert "very very good" in " ".join(keys(final_text(events)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_settles_and_writes_the_last_words(tmp_path, number):
    output = tmp_path / "out.txt"
    with command("-", "--serve", "--encoding", "s16le", "--output", output, stdin=subprocess.PIPE) as process:
        with socket_to(process, "/rooms/main") as viewer, socket_to(process, "/rooms/main/words") as sender:
            sender.send('{"type":"words","committed":0,"words":["Goodbye."]}')
            process.stdin.buffer.write(to_pcm(np.concatenate([say(SENTENCE), silence(0.2)])))
            process.stdin.flush()
            seen = receive_until(viewer, lambda event: "Friday" in event.get("pending", ""))
            process.send_signal(number)
            seen += receive_to_end(viewer) + receive_to_end(viewer)
            assert closing_of(sender).code == closing_of(viewer).code == 1001
        assert process.wait(PATIENCE_S) == 0
        assert "Traceback" not in process.stderr.read()
    assert (
        sorted(keys(final_text(seen)))
        == sorted(keys(output.read_text()))
        == sorted(keys(SENTENCE + " Goodbye"))
    )


def test_after_a_kill_the_output_holds_every_finished_line(tmp_path):
    output = tmp_path / "out.vtt"
    with command("--serve", "--output", output) as process:
        speak_words(process, "main", "One thing. Another thing.")
        wait_until(lambda: "Another thing." in output.read_text())
        process.kill()
    assert output.read_text().startswith("WEBVTT\n\n")
    assert output.read_text().endswith("\nAnother thing.\n\n")


def test_a_bare_server_shows_no_speech_and_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")  # Telemetry would leave an identifier in the cache folder.
    monkeypatch.chdir(tmp_path)
    folders = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    with command("--serve", env=folders | {"HF_HUB_CACHE": HF_HUB_CACHE}) as process:
        speak_words(process, "main", "Confidential merger.")
        process.terminate()
        assert "merger" not in "".join(process.communicate(timeout=PATIENCE_S))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_an_output_is_never_overwritten_unasked(clip, tmp_path):
    output = tmp_path / "notes.txt"
    output.write_text("Earlier notes.\n")
    assert_one_line_error(run(clip, "--realtime", "--output", output), "exists", "--append")
    assert run(clip, "--realtime", "--output", output, "--append").returncode == 0
    assert output.read_text() == f"Earlier notes.\n\n{SENTENCE}\n"


@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        (["missing.wav"], ["missing.wav", "No such file"]),
        (["empty.wav"], ["empty.wav", "is empty"]),
        (["noise.wav"], ["noise.wav", "decoded"]),
        (["\x1b[2J.wav"], ["\\x1b[2J.wav"]),
        (["-", "--encoding", "s16le"], ["Standard input is empty"]),
        (["-", "--encoding", "mp3"], ["Unknown encoding"]),
        (["--demo", "--port", "0", "--model", "huge"], ["Unknown model 'huge'", "base.en"]),
        (["--demo", "--port", "0", "--language", "xx"], ["no language 'xx'"]),
        (["--demo", "--port", "0", "--tagger", "nowhere"], ["nowhere"]),
        (["--demo", "--port", "99999"], ["--port"]),
        (["--demo", "--output", "a.doc"], ["a.doc", ".txt"]),
        (["--demo", "--output", "no/a.txt"], ["does not exist"]),
        (["a.wav", "--output", "x" * 300 + ".txt"], ["too long"]),
        (["--serve", "--max-speakers", "0"], ["at least 1"]),
        (["--serve", "--cert", "noise.wav"], ["--cert"]),
        (["--mic"], ["No microphone"]),
        (["--mic", "--demo"], ["one kind of source"]),
        (["--level", "spotless"], ["--level"]),
        ([], ["--mic"]),
    ],
)
def test_a_mistake_gives_one_line_that_says_what_to_do(tmp_path, arguments, phrases):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "noise.wav").write_bytes(b"not audio " * 100)
    no_sound_system = {"PULSE_SERVER": "unix:/nowhere", "ALSA_CONFIG_PATH": os.devnull}
    if arguments == ["--mic"] and sys.platform != "linux":
        pytest.skip("Only Linux can hide its microphones.")
    assert_one_line_error(run(*arguments, cwd=tmp_path, env=no_sound_system), *phrases)


def test_a_name_that_cannot_be_saved_is_asked_for_again(tmp_path, monkeypatch, capsys):
    room = Room()
    source = OutsideWords(Settings(tagger="crf"), room.join(None))
    room.publish(source.feed(SENTENCE.split()) + source.finish())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"~nobody-at-all/a\n{'x' * 300}\nnotes\n"))
    live._offer_to_save(room, Style())
    assert capsys.readouterr().err.count("disfl-stream: ") == 2
    assert (tmp_path / "notes.txt").read_text() == SENTENCE + "\n"


def test_a_source_without_a_tagger_does_not_speak_for_the_others():
    with command("--serve", "--format", "text") as process:
        speak_words(process, "main", "Eu vi um carro.", "language=pt")
        speak_words(process, "main", SENTENCE)
        process.terminate()
        messages = process.stderr.read()
    assert messages.count("not cleaned") == 1
    assert "is back" not in messages


def test_a_closed_standard_input_is_an_empty_one():
    closed = ["sh", "-c", '"$@" <&-', "sh", *COMMAND, "-", "--encoding", "s16le"]
    assert_one_line_error(subprocess.run(closed, capture_output=True, text=True), "is empty")


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line_error(run("--serve", "--port", taken.getsockname()[1]), "is in use", "--port")


def test_only_the_first_start_needs_the_network(clip, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        offline = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        assert_one_line_error(run(clip, env=offline | {"HF_HUB_CACHE": str(tmp_path)}), "needs the network")
        assert run(clip, env=offline).stdout == SENTENCE + "\n"


def test_help_loads_no_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert "--mic" in done.stdout
    assert "numpy" not in done.stderr
