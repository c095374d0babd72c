"""Runs a server, and measures what it costs."""

import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import psutil

COMMAND = [sys.executable, "-m", "disfl_stream"]


class Measured:
    def __init__(self, command: Sequence[object], port: int = 0) -> None:
        self.port = port
        self.peak_mb = 0.0
        self.started_at = time.monotonic()
        self.process = psutil.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def cpu_s(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    @property
    def memory_mb(self) -> float:
        return float(self.process.memory_info().rss / 2**20)

    def get(self, path: str) -> tuple[int, bytes]:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()

    def _watch(self) -> None:
        with suppress(psutil.Error):
            while self.process.is_running():
                self.peak_mb = max(self.peak_mb, self.memory_mb)
                time.sleep(0.1)


@contextmanager
def served(command: Sequence[object], health: str = "/healthz") -> Iterator[tuple[Measured, float]]:
    """The server once it is ready, and the seconds that took."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Measured([*command, "--port", port], port)
    try:
        while True:
            if server.process.poll() is not None:
                raise RuntimeError(f"This did not start: {' '.join(map(str, command))}")
            with suppress(ConnectionError):
                if server.get(health)[0] == 200:
                    break
            time.sleep(0.02)
        yield server, round(time.monotonic() - server.started_at, 2)
    finally:
        with suppress(psutil.NoSuchProcess):
            server.process.kill()
        server.process.wait()


def timed_run(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of one command."""
    run = Measured([*COMMAND, *arguments])
    if run.process.wait():
        raise RuntimeError(f"This failed: disfl-stream {' '.join(map(str, arguments))}")
    return round(time.monotonic() - run.started_at, 2), round(run.peak_mb)


def seconds_of(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began
