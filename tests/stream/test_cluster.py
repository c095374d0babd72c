"""Two real nodes behind the shipped HAProxy configuration, and a real browser."""

import os
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from playwright.sync_api import expect

from bench.speech import save, say, silence
from disfl_stream.server.access import Access, Role
from tests.browser import chromium, settled_text, start_speaking, visit
from tests.support import command, get, keys, program, receive_until, socket_to, wait_until

SECRET = {"DISFL_SECRET": "shared by the nodes"}
TOKEN = Access(SECRET["DISFL_SECRET"].encode()).token("team", Role.SPEAK)
SPEECH = "Please send the budget report before Friday, and then call the office about the new kitchen."
CONFIGURATION = Path(__file__).parents[2] / "deploy" / "haproxy.cfg"


def holds_the_room(node):
    return get(node, f"/rooms/team/transcript.txt?token={TOKEN}")[0] == 200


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
        start_speaking(page, "Ann")
        expect(page.locator("#captions .settled", has_text="send").first).to_be_attached()

        (first,) = filter(holds_the_room, nodes)
        first.kill()
        expect(page.locator("#captions .settled", has_text="kitchen").first).to_be_attached()
        heard = keys(settled_text(page))
        landmarks = ("please", "budget", "report", "friday", "call", "office", "kitchen")
        assert sum(abs(heard.count(word) - 1) for word in landmarks) <= 1, (
            heard
        )  # A break can split one word.

        wait_until(lambda: "is DOWN" in log.read_text())
        returned = stack.enter_context(command("--serve", "--port", first.port, env=SECRET))
        wait_until(lambda: "is UP" in log.read_text())
        with socket_to(proxy, f"/v1/listen?room=team&token={TOKEN}"):
            assert not holds_the_room(returned)
        with socket_to(proxy, f"/rooms/team?since=0&token={TOKEN}") as latecomer:
            receive_until(latecomer, lambda event: "kitchen" in event.get("settled", ""))
        assert get(proxy, "/metrics")[0] == 403
        wait_until(lambda: "/metrics" in log.read_text())
    assert TOKEN not in log.read_text()
