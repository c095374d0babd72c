"""Two real nodes behind the shipped HAProxy configuration, and a real browser."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from playwright.sync_api import expect

from bench.speech import save, say, silence
from disfl_stream.server.access import Access, Role
from tests.browser import SPEECH, chromium, expect_the_speech_once, start_speaking, visit, wait_for_settled
from tests.support import PATIENCE_S, command, get, program, receive_until, socket_to, speak_words, wait_until

SECRET = {"DISFL_SECRET": "shared by the nodes"}
TOKEN = Access(SECRET["DISFL_SECRET"].encode()).token("team", Role.SPEAK)
CONFIGURATION = Path(__file__).parents[2] / "deploy" / "haproxy.cfg"


def holds_the_room(node):
    return get(node, f"/rooms/team/transcript.txt?token={TOKEN}")[0] == 200


def metrics_of(node):
    return set(get(node, "/metrics")[2].splitlines())


def audio_sent_by(page):
    """A list that gains the frames of each socket on which the page sends audio."""
    sockets = []

    def watch(opened):
        if "/audio" in opened.url:
            sockets.append(frames := [])
            opened.on("framesent", lambda frame: isinstance(frame, bytes) and frames.append(frame))

    page.on("websocket", watch)
    return sockets


def is_up(proxy):
    with suppress(ConnectionError):
        return get(proxy, "/healthz")[0] == 200


def test_a_room_outlives_its_node(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        proxy = SimpleNamespace(port=probe.getsockname()[1])
    log = tmp_path / "haproxy.log"
    with ExitStack() as stack:
        nodes = [stack.enter_context(command("--serve", env=SECRET)) for _ in range(2)]
        names = ("DISFL_LISTEN", "DISFL_NODE_1", "DISFL_NODE_2")
        addresses = {
            name: f"127.0.0.1:{each.port}" for name, each in zip(names, [proxy, *nodes], strict=True)
        }
        output = stack.enter_context(log.open("w"))
        arguments = [program("haproxy"), "-db", "-f", CONFIGURATION]
        haproxy = stack.enter_context(
            subprocess.Popen(arguments, env=os.environ | addresses, stdout=output, stderr=output)
        )
        stack.callback(haproxy.kill)
        wait_until(lambda: is_up(proxy))
        microphone = save(tmp_path / "speech.wav", np.concatenate([silence(1), say(SPEECH), silence(1)]))
        browser = stack.enter_context(chromium(microphone=microphone))
        page = stack.enter_context(visit(browser, proxy.port, f"?room=team&token={TOKEN}"))
        sockets = audio_sent_by(page)
        start_speaking(page, "Ann")
        wait_for_settled(page, "send")

        first, second = sorted(nodes, key=holds_the_room, reverse=True)
        first.send_signal(signal.SIGSTOP)  # It swallows a second of speech before it dies.
        page.wait_for_timeout(200)  # for the reports of earlier frames
        swallowed_from = len(sockets[0])
        while len(sockets[0]) < swallowed_from + 10 and len(sockets) == 1:
            page.wait_for_timeout(20)
        first.kill()
        died_at = time.monotonic()
        wait_until(lambda: {"disfl_streams 1.0", "disfl_viewers 1.0"} <= metrics_of(second))
        assert time.monotonic() - died_at < 10
        expect_the_speech_once(page)
        expect(page.locator(".note")).to_have_text("Captions restarted")
        assert b"".join(sockets[0][swallowed_from:]) in b"".join(sockets[-1])

        wait_until(lambda: "is DOWN" in log.read_text())
        returned = stack.enter_context(command("--serve", "--port", first.port, env=SECRET))
        wait_until(lambda: "is UP" in log.read_text())
        with socket_to(proxy, f"/rooms/team?since=0&token={TOKEN}") as latecomer:
            receive_until(latecomer, lambda event: "kitchen" in event.get("settled", ""))
            speak_words(proxy, "team", "Welcome back.", f"token={TOKEN}")
            receive_until(latecomer, lambda event: event.get("settled") == "Welcome back.")
            wait_for_settled(page, "Welcome back.")
        with socket_to(proxy, f"/v1/listen?room=team&token={TOKEN}&encoding=mulaw&sample_rate=8000") as agent:
            agent.send('{"type":"Finalize"}')
            assert "from_finalize" in agent.recv(PATIENCE_S)
            assert not holds_the_room(returned)
        assert get(proxy, "/metrics")[0] == 403
        wait_until(lambda: "/metrics" in log.read_text())
    assert TOKEN not in log.read_text()
