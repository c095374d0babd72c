"""Many files, folders, where results go, and `--channels split`."""

import json
import os
import signal
import sys
from itertools import cycle, groupby
from pathlib import Path

import numpy as np
import pytest

from bench.speech import save, say, silence
from disfl_stream import DisflError
from disfl_stream.cli import channels, recordings, transcripts
from disfl_stream.cli.channels import Channels
from disfl_stream.cli.whole_file import WholeFile
from disfl_stream.settings import Settings
from disfl_stream.transcripts.conversion import convert
from disfl_stream.updates import Line
from tests.fakes import sound, use_script
from tests.files import CLEANED, SRT, WHISPER, ZOOM
from tests.files import cli as cli
from tests.support import SENTENCE, STORY, assert_one_line_error, keys, of_type

UM = "Um, yes.\n"


def tree(folder):
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def test_a_folder_is_mirrored_and_a_bad_file_stops_nothing(cli):
    files = {"in/a.txt": b"\xff", "in/b.TXT": UM, "in/may/c.srt": SRT, "in/.d.txt": UM, "in/e.png": b"\xff"}
    done = cli("--text", "in", "--output-dir", "out/clean", files=files)
    assert done.returncode == 1
    assert "a.txt, line 1" in done.stderr
    assert "2 saved, 1 failed" in done.stderr
    results = tree("out/clean")
    assert list(results) == ["b.TXT", "may/c.srt"]
    assert results["b.TXT"] == "Yes.\n"


def test_finished_files_are_skipped_unless_overwritten(cli):
    arguments = ("--text", "in", "--output-dir", "in/out")
    done = cli(*arguments, files={"in/a.txt": UM, "in/b.txt": UM, "in/out/a.txt": "Edited."})
    assert (done.returncode, tree("in/out")) == (0, {"a.txt": "Edited.", "b.txt": "Yes.\n"})
    assert "1 saved, 1 skipped" in done.stderr
    assert cli(*arguments, "--stats").stdout.splitlines()[-1].split()[:3] == ["all", "all", "4"]
    assert tree("in/out")["a.txt"] == "Edited."
    cli(*arguments, "--overwrite")
    assert tree("in/out") == {"a.txt": "Yes.\n", "b.txt": "Yes.\n"}


def test_inputs_with_one_stem_do_not_collide(cli):
    files = {"x/call.vtt": ZOOM, "x/call.json": WHISPER, "y/Call.vtt": ZOOM, "y/other.vtt": ZOOM}
    assert (
        cli("--text", *files, "x/call.vtt", "--format", "text", "--output-dir", "out", files=files).returncode
        == 0
    )
    assert set(tree("out")) == {"x/call.vtt.txt", "call.json.txt", "y/Call.vtt.txt", "other.txt"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a.txt", "--output-dir", ".", "--overwrite"), "is an input"),
        (("a.txt", "--output", "./a.txt", "--overwrite"), "is an input"),
        (("a.txt", "b.vtt", "--format", "text", "--output-dir", "a.txt"), "is a file"),
        (("b.vtt", "--output", "a.txt"), "exists"),
        (("a.txt", "--output", "c.txt", "--output", "c.txt"), "named twice"),
        (("a.txt", "--output", "c.doc"), "Cannot tell a format"),
        (("b.vtt", "--output", "c.json"), "only Whisper's JSON"),
        (("a.txt", "b.vtt"), "Use --output-dir"),
        (("-", "--output-dir", "out"), "Standard input has no name"),
        (("missing.txt", "--output-dir", "out"), "Cannot read missing.txt"),
        (("x" * 300, "--output", "c.txt"), "Cannot read"),
        (("a.txt", "--channels", "split"), "for audio"),
    ],
)
def test_a_refusal_changes_no_file(cli, arguments, message):
    files = {"a.txt": UM, "b.vtt": ZOOM}
    assert_one_line_error(cli("--text", *arguments, files=files), message)
    assert tree(".") == files


def test_a_folder_that_cannot_be_listed_stops_nothing(cli, monkeypatch):
    scandir = os.scandir

    def refuse_locked(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse_locked)
    done = cli("--text", "in", "--output-dir", "out", files={"in/locked/a.txt": UM, "in/z/b.txt": UM})
    assert (done.returncode, tree("out")) == (1, {"z/b.txt": "Yes.\n"})
    assert "locked" in done.stderr


def test_an_empty_folder_is_reported(cli):
    assert_one_line_error(cli("--text", "in", files={"in/a.png": "x"}), "holds no file that ends in")


def test_outputs_take_their_extensions_formats(cli):
    done = cli("--text", "a.json", "--output", "b.json", "--output", "b.txt", files={"a.json": WHISPER})
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads(tree(".")["b.json"])["text"].startswith(" I think")
    assert tree(".")["b.txt"] == CLEANED.replace("\n", "\n\n", 1)


def test_a_fluent_file_is_copied_with_its_byte_order_mark(cli):
    cli("--text", "a.md", "--output", "b.md", files={"a.md": "\ufeffAll is well.\r\n"})
    assert tree(".")["b.md"] == "\ufeffAll is well.\r\n"


def test_appending_repeats_no_header(cli):
    cli("--text", "a.txt", "--output", "all.csv", files={"a.txt": UM, "b.txt": UM})
    cli("--text", "a.txt", "--output", "all.csv", "--append")
    cli("--text", "a.txt", "b.txt", "--output", "all.csv", "--append")
    assert [row.split(",")[0] for row in tree(".")["all.csv"].splitlines()] == [
        "file",
        *["a.txt"] * 3,
        "b.txt",
    ]


def test_an_interrupted_transcript_leaves_no_result(cli, monkeypatch):
    def interrupt_second(labelled, form, style, *rest):
        if style.file == "b.txt":
            raise KeyboardInterrupt
        return convert(labelled, form, style, *rest)

    monkeypatch.setattr(transcripts, "convert", interrupt_second)
    done = cli("--text", "a.txt", "b.txt", "--output-dir", "out", files={"a.txt": UM, "b.txt": UM})
    assert (done.returncode, tree("out")) == (130, {"a.txt": "Yes.\n"})
    assert "1 left for the next run" in done.stderr


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    with WholeFile(tmp_path / "a.txt", may_exist=False) as file:
        file.write("ours")
        (tmp_path / "a.txt").write_text("theirs")
        with pytest.raises(DisflError, match="exists"):
            file.commit()
    assert tree(tmp_path) == {"a.txt": "theirs"}


def test_a_terminal_shows_a_progress_bar(cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    done = cli("--text", "a.txt", "b.txt", "--output-dir", "out", files={"a.txt": UM, "b.txt": UM})
    assert "2/2" in done.stderr


def test_recordings_in_parallel_with_a_bad_one(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(recordings._Transcriber, "threads", 2)
    (tmp_path / "in").mkdir()
    save(tmp_path / "in/a.wav", say(SENTENCE))
    save(tmp_path / "in/a.flac", say("The meeting is on Monday."), "flac")
    done = cli("in", "--output-dir", "out", "--stats", files={"in/0.mp3": "not audio", "in/a.txt": UM})
    assert done.returncode == 1
    assert "0.mp3 is not audio" in done.stderr
    assert {name: keys(text) for name, text in tree("out").items()} == {
        "a.flac.txt": keys("The meeting is on Monday."),
        "a.wav.txt": keys(SENTENCE),
    }
    assert done.stdout.splitlines()[-1].split()[:3] == ["all", "all", "12"]


def test_an_interrupted_recording_is_not_taken_for_finished(cli, tmp_path, monkeypatch):
    feed = Channels.feed

    def feed_until_interrupted(self, samples):
        signal.raise_signal(signal.SIGTERM)
        return feed(self, samples)

    save(tmp_path / "a.wav", silence(600))
    with monkeypatch.context() as patch:
        patch.setattr(Channels, "feed", feed_until_interrupted)
        done = cli("a.wav", "--output-dir", "out", "--format", "vtt")
    assert (done.returncode, tree("out")) == (130, {})


def test_each_channel_is_a_speaker_and_lines_are_in_order(cli, tmp_path):
    said = ["Good morning, how can I help you?", SENTENCE, "Thank you for calling."]
    left, right = [], []
    for index, text in enumerate(said):
        speech = np.concatenate([say(text), silence(0.3)])
        left.append(speech * (index % 2 == 0))
        right.append(speech * (index % 2 == 1))
    save(tmp_path / "call.wav", np.stack([np.concatenate(left), np.concatenate(right)]), sample_rate=8_000)
    done = cli("call.wav", "--channels", "split", "--speaker", "Agent", "--output", "call.jsonl")
    lines = [line.split(": ") for line in done.stdout.splitlines()]
    assert [name for name, _ in groupby(name for name, _ in lines)] == ["Agent", "Channel 2", "Agent"]
    assert keys(lines[-1][1]) == keys(said[2])
    events = [json.loads(line) for line in (tmp_path / "call.jsonl").read_text().splitlines()]
    assert [event["source"] for event in of_type(events, "end")] == [0, 1]
    assert cli("--text", "call.jsonl", "--format", "text").stdout == done.stdout


def test_channels_that_never_pause_together_still_give_their_lines(monkeypatch):
    names = cycle(STORY.split())
    use_script(monkeypatch, lambda request: " ".join(f"{next(names)}." for _ in range(20)))
    monkeypatch.setattr(channels, "SHORTEST_CUE_S", 60)
    monkeypatch.setattr(channels, "_MOST_WAITING", 10)
    call = channels.Channels(Settings("en", tagger="crf", is_live=False), ["Ann", "Bob"])
    updates = [update for _ in range(50) for update in call.feed(np.stack([sound(1), sound(1)]))]
    starts = [update.start for update in updates if isinstance(update, Line)]
    assert len(starts) > 20
    assert starts == sorted(starts)


def test_a_mono_file_cannot_be_split(cli, tmp_path):
    done = cli(save(tmp_path / "a.wav", say(SENTENCE)), "--channels", "split", "--speaker", "Agent")
    assert "has one channel" in done.stderr
    assert keys(done.stdout) == keys(SENTENCE)
