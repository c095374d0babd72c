"""Builders and drivers that the tests share."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection

import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

from disfl_stream import Captioner
from disfl_stream.server.app import Server, ServerConfig

SENTENCE = "Please send the budget report before Friday."
STORY = (
    "Our team finished this quarterly review yesterday afternoon and found several problems with shipping "
    "because customers waited nearly three weeks for orders that should have arrived within five days so "
    "management wants a clear plan before spring including better software more drivers larger trucks plus "
    "weekly reports from every regional office across the country starting next month"
)
COMMAND = [sys.executable, "-m", "disfl_stream"]
PATIENCE_S = 90  # Only a test that fails waits this long.


def program(name):
    """A system program's path. A developer may lack it; CI may not."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def certificate(folder):
    """The paths of a new self-signed certificate and its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True
    )
    return cert, key


def run(*arguments, stdin=b"", env=None, cwd=None):
    """Run the command to its end. Its output is decoded."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        timeout=5 * PATIENCE_S,
        env=os.environ | (env or {}),
        cwd=cwd,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def assert_one_line_error(done, *phrases):
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for phrase in phrases:
        assert phrase in done.stderr


@contextmanager
def command(*arguments, env=None, stdin=subprocess.DEVNULL):
    """The running command, once it serves. Its `port` says where."""
    process = subprocess.Popen(
        [*COMMAND, "--port", "0", *map(str, arguments)],
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | (env or {}),
    )
    with process:
        try:
            seen = ""
            while not (match := re.search(r"Subscribe: wss?://[^/]+:(\d+)", seen)):
                line = process.stderr.readline()
                assert line, seen
                seen += line
            process.port, process.announcement = int(match[1]), seen
            yield process
        finally:
            process.kill()


@contextmanager
def server(**changes):
    """A real server in this process, on a free port."""
    running = Server(replace(ServerConfig(port=0), **changes))
    running.start()
    try:
        running.set_ready(audio_capacity=8)
        yield running
    finally:
        running.stop()


def socket_to(running, path, **options):
    return connect(f"ws://127.0.0.1:{running.port}{path}", proxy=None, max_queue=None, **options)


def receive_until(socket, is_last):
    events = []
    while not (events and is_last(events[-1])):
        events.append(json.loads(socket.recv(PATIENCE_S)))
    return events


def receive_to_end(socket):
    return receive_until(socket, lambda event: event["type"] == "end")


def speak_words(running, room, text, query=""):
    """Say `text` in a room as another recogniser would, and give the sender's events."""
    with socket_to(running, f"/rooms/{room}/words?{query}") as socket:
        socket.send(json.dumps({"type": "words", "from": 0, "words": timed(text)}))
        socket.send('{"type":"end"}')
        return receive_to_end(socket)


def timed(text, start=0.0, each_s=0.3):
    return [
        {"text": word, "start": start + index * each_s, "end": start + (index + 1) * each_s}
        for index, word in enumerate(text.split())
    ]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def final_words(events):
    words = []
    for event in of_type(events, "words"):
        words[event["from"] :] = event["words"]
    return words


def final_text(events):
    return " ".join(
        event["settled"] for event in of_type(events, "caption") if event["done"] and event["settled"]
    )


def keys(text):
    return re.findall(r"[\w']+", text.lower())


def caption(samples, piece=1600, **options):
    """All the events for these samples, fed in pieces as a microphone gives them."""
    captioner = Captioner(**options)
    events = []
    for offset in range(0, len(samples), piece):
        events += captioner.feed(samples[offset : offset + piece])
    return events + captioner.finish()


def get(running, path, headers=None):
    """The status, headers and body of a plain HTTP request."""
    with closing(HTTPConnection("127.0.0.1", running.port, timeout=PATIENCE_S)) as connection:
        connection.request("GET", path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def closing_of(socket):
    with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        while True:
            socket.recv(PATIENCE_S)
    return closed.value.rcvd
