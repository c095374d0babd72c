"""Sample transcripts, and a driver for the command's work on files."""

import json
from subprocess import CompletedProcess

import pytest

from disfl_stream.cli.main import main

PLAIN = """\
Meeting notes

[00:01:02] Zoé Müller: Um, I I think we should go to the
to the café on Friday.
Bob: Uh, yes.
"""
ZOOM = """\
WEBVTT

1
00:00:01.000 --> 00:00:04.000
Zoé Müller: Um, I I think we should go to the

2
00:00:04.100 --> 00:00:06.000
Zoé Müller: to the café on Friday.

3
00:00:06.500 --> 00:00:07.000
Bob: Uh.

4
00:00:07.500 --> 00:00:09.000
Bob: Yes.
"""
TEAMS = """\
WEBVTT
Language: en-GB

NOTE um, a note

STYLE
::cue { color: red }

9d1c/12-0
00:00:01.000 --> 00:00:04.000 align:start position:10%
<v Zoé Müller><i>Um,</i> I I think we should
go to the</v>

9d1c/12-1
00:00:04.100 --> 00:00:06.000
<v Zoé Müller>to the caf&eacute; on <b>Friday</b>.</v>

9d1c/13-0
00:00:06.500 --> 00:00:07.000
<v Bob>Uh.</v>

NOTE this stays

9d1c/14-0
00:00:07.500 --> 00:00:09.000
<v Bob>Yes.</v>
"""
SRT = """\
1
00:00:01,000 --> 00:00:04,000
Zoé Müller: <i>Um, I I think we should
go to the</i>

2
00:00:04,100 --> 00:00:06,000
to the café on Friday.

3
00:00:06,500 --> 00:00:07,000
Bob: Uh.

4
00:00:07,500 --> 00:00:09,000
Yes.
"""


def segment(text, start, speaker):
    words = [
        {"word": f" {word}", "start": start + index / 4, "end": start + (index + 1) / 4}
        for index, word in enumerate(text.split())
    ]
    return {"start": start, "end": words[-1]["end"], "text": f" {text}", "speaker": speaker, "words": words}


_SEGMENTS = [
    segment("Um, I I think we should go to the", 1, "Zoé Müller"),
    segment("to the café on Friday.", 3.5, "Zoé Müller"),
    segment("Uh.", 6.5, "Bob"),
    segment("Yes.", 7.5, "Bob"),
]
WHISPER = json.dumps(
    {"text": "".join(each["text"] for each in _SEGMENTS), "segments": _SEGMENTS, "language": "en"},
    indent=2,
    ensure_ascii=False,
)


def log_of(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def words_event(source, start, text, at):
    words = [{**word, "text": word["word"].strip()} for word in segment(text, at, None)["words"]]
    return {"type": "words", "source": source, "from": start, "words": words}


LOG = log_of(
    {"type": "hello", "epoch": "a"},
    {"type": "status", "source": 0, "speaker": "Zoé Müller", "language": "en"},
    {"type": "status", "source": 1, "speaker": "Bob", "language": "en"},
    words_event(0, 0, "Um, I I sink", 1),
    words_event(1, 0, "Uh, yes.", 7),
    {"type": "from the future"},
    words_event(0, 3, "think we should go to the to the café on Friday.", 1.75),
)
# Each holds the same conversation.
SAMPLES = {"zoom.vtt": ZOOM, "teams.vtt": TEAMS, "a.srt": SRT, "whisper.json": WHISPER, "log.jsonl": LOG}
CLEANED = "Zoé Müller: I think we should go to the café on Friday.\nBob: Yes.\n"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process and in `tmp_path`, after writing `files` there."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, files=None):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["--tagger", "crf", *map(str, arguments)])
        return CompletedProcess(arguments, status, *capsys.readouterr())

    return run
