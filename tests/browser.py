"""A real Chromium, and a network that can fail between it and the server."""

import socket
import threading
from contextlib import contextmanager, suppress

from playwright.sync_api import expect, sync_playwright

from tests.support import PATIENCE_S, keys, program

SPEECH = "Please send the budget report before Friday, and then call the office about the new kitchen."
LANDMARKS = ["please", "budget", "report", "friday", "call", "office", "kitchen"]
# It reaches this machine, but is as insecure to the browser as any other name on a network.
NETWORK_NAME = "laptop.test"

expect.set_options(timeout=PATIENCE_S * 1000)


@contextmanager
def chromium(microphone=None, flags=()):
    """`microphone` is a WAV file, which the browser's fake device plays once each time it is opened."""
    flags = ["--disable-audio-output", "--disable-gpu", "--disable-quic", "--no-proxy-server", *flags]
    flags.append(f"--host-resolver-rules=MAP {NETWORK_NAME} 127.0.0.1")
    if microphone:
        flags += [
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-audio-capture={microphone}%noloop",
        ]
    # A muted tab has no sound to share, so the loudspeakers are replaced instead.
    options = {"executable_path": program("chromium"), "ignore_default_args": ["--mute-audio"]}
    with sync_playwright() as playwright, playwright.chromium.launch(args=flags, **options) as browser:
        yield browser


@contextmanager
def visit(browser, port, query="", host="127.0.0.1", scheme="http", **options):
    """The page at `port`, in a profile of its own. A script error or a policy breach fails the test."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.goto(f"{scheme}://{host}:{port}/{query}")
        yield page
        assert not faults


def settled_text(page):
    return " ".join(filter(None, page.locator("#captions .settled").all_text_contents()))


def wait_for_settled(page, word):
    expect(page.locator("#captions .settled", has_text=word).first).to_be_attached()


def expect_the_speech_once(page):
    """One word of SPEECH may be misheard, as when a break falls in it. Lost or doubled audio costs more."""
    wait_for_settled(page, LANDMARKS[-1])
    heard = [word for word in keys(settled_text(page)) if word in LANDMARKS]
    assert heard == sorted(heard, key=LANDMARKS.index)
    assert sum(abs(heard.count(word) - 1) for word in LANDMARKS) <= 1, heard


def start_speaking(page, name, device="microphone"):
    page.get_by_text("Speak", exact=True).click()
    page.locator(f"#{device} input").fill(name)
    page.locator(f"#{device} button").click()


class Relay:
    """Passes connections on to the local port `target`. While that is None, it turns them away."""

    def __init__(self, target):
        self.target = target
        self.is_frozen = False  # It then swallows everything, as a network does when a laptop is shut.
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._is_closed = False
        self._thread = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._is_closed = True
        socket.create_connection(("127.0.0.1", self.port)).close()  # wakes the thread
        self._thread.join()
        self._listener.close()
        self.cut()

    def cut(self):
        """Break every connection, and take no more until there is a new `target`."""
        self.target, self.is_frozen = None, False
        while self._sockets:
            _hang_up(self._sockets.pop())

    def _accept(self):
        while not self._is_closed:
            client, _ = self._listener.accept()
            try:
                server = socket.create_connection(("127.0.0.1", target)) if (target := self.target) else None
            except OSError:
                server = None
            if server is None:
                client.close()
                continue
            self._sockets += [client, server]
            for ends in ((client, server), (server, client)):
                threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if not self.is_frozen:
                    sink.sendall(data)
        if not self.is_frozen:
            _hang_up(sink)


def _hang_up(end):
    with end, suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
