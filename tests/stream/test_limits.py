"""Input past each limit, given to the real command under a cap on its memory and its CPU time."""

import json
import subprocess
from contextlib import suppress

import psutil
import pytest
from websockets import InvalidStatus, WebSocketException

from tests.support import (
    COMMAND,
    PATIENCE_S,
    SENTENCE,
    closing_of,
    command,
    final_text,
    receive_until,
    socket_to,
    speak_words,
)

MB = 1 << 20
CPU_S = 20


def cap(process, more_mb):
    """From now on, the system ends it after CPU_S, and refuses it memory past `more_mb`."""
    process = psutil.Process(process.pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + more_mb * MB,) * 2)
    process.rlimit(psutil.RLIMIT_CPU, (round(sum(process.cpu_times()[:2])) + CPU_S,) * 2)


@pytest.fixture(scope="module")
def capped():
    with command("--serve", "--tagger", "crf") as process:
        cap(process, more_mb=400)
        yield process
        assert final_text(speak_words(process, "after", SENTENCE)) == SENTENCE


def words(entries, **fields):
    return json.dumps({"type": "words", "words": entries, **fields})


def first_error(socket):
    return receive_until(socket, lambda event: event["type"] == "error")[-1]["message"]


@pytest.mark.parametrize(
    ("cause", "message"),
    [
        ("at most 1,048,576 characters", lambda: "[" * (16 * MB)),
        ("nested more than 32", lambda: "[" * MB),
        ("nested more than 32", lambda: "[" * 33 + "]" * 33),
        ("too many digits", lambda: "9" * MB),
        ("at most 10,000 words", lambda: words(["a"] * 200_000)),
        ("1,000 words are uncommitted", lambda: words(["a"] * 10_000, committed=0)),
        ("longer than 100", lambda: words(["a" * 1_000_000])),
        ("impossible time", lambda: words([{"text": "a", "end": 1e300}])),
        ("'from' must be", lambda: words(["a"], **{"from": 10**18})),
        ("'committed' must be", lambda: words(["a"], committed=10**18)),
    ],
)
def test_a_message_past_a_limit(capped, cause, message):
    with socket_to(capped, "/rooms/a/words") as sender:
        sender.send(message())
        assert cause in first_error(sender)


@pytest.mark.parametrize(
    ("cause", "query"),
    [
        ("4000 to 384000 Hz", "sample_rate=1"),
        ("4000 to 384000 Hz", "sample_rate=999999999999"),
        ("1 to 64", "channels=999999999999"),
        ("longer than 100", "speaker=" + "a" * 4000),
        ("longer than 100", "keyterm=" + "a" * 4000),
    ],
    ids=lambda value: value[:24],
)
def test_a_parameter_past_a_limit(capped, cause, query):
    with socket_to(capped, f"/rooms/a/audio?{query}") as sender:
        assert cause in first_error(sender)


def test_a_rooms_name_past_its_limit(capped):
    with pytest.raises(InvalidStatus) as refusal:
        socket_to(capped, "/rooms/" + "a" * 4000)
    assert b"1 to 64 letters" in refusal.value.response.body


def test_a_frame_past_its_limit_is_not_gathered(capped):
    with socket_to(capped, "/rooms/a/audio") as sender:
        with suppress(WebSocketException):
            sender.send(bytes(MB) for _ in range(1000))
        assert closing_of(sender).code == 1009


def test_samples_that_are_not_numbers(capped):
    with socket_to(capped, "/rooms/a/audio?encoding=f32le") as sender:
        sender.send(b"\xff" * (16 * MB))
        assert "must be numbers" in first_error(sender)


@pytest.mark.parametrize(
    ("cause", "start", "megabytes", "piece"),
    [
        ("larger than 256 MB", b"", 10_000, b"a"),
        ("more than 2,000,000 words", b"", 10, b"a "),
        ("more than 2,000,000 words", b"WEBVTT\n\n00:01.000 --> 00:02.000\n", 10, b"a\n"),
        ("more than 25,000,000 values", b'{"segments":[', 40, b"[],"),
        ("nested more than 32", b'{"segments":', 10, b"["),
    ],
)
def test_a_transcript_past_a_limit(cause, start, megabytes, piece):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*COMMAND, "--text", "-", "--tagger", "crf"], **pipes) as process:
        cap(process, more_mb=800)
        with suppress(BrokenPipeError):
            process.stdin.write(start)
            for _ in range(megabytes):
                process.stdin.write(piece * (MB // len(piece)))
        (error,) = process.communicate(timeout=PATIENCE_S)[1].decode().splitlines()
    assert cause in error
