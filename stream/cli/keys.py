"""Single key presses and the request to stop."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Set by Ctrl-C or SIGTERM, so that the last words can settle. A second Ctrl-C does not wait."""
    requested = threading.Event()

    def request(number: int, frame: object) -> None:
        if requested.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        requested.set()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, a closed terminal is no request.
    wanted = [
        number for number in numbers if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN
    ]
    before = {number: signal.signal(number, request) for number in wanted}
    try:
        yield requested
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def key_presses(is_wanted: bool) -> Iterator[Callable[[], str]]:
    """Gives a function that returns what has been typed, without waiting for Enter."""
    if not (is_wanted and sys.stdin.isatty()):
        yield lambda: ""
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""
    elif os.tcgetpgrp(0) != os.getpgrp():  # Touching the terminal would stop a background job.
        yield lambda: ""
    else:
        import select
        import termios
        import tty

        before = termios.tcgetattr(0)
        tty.setcbreak(0)
        try:
            yield lambda: os.read(0, 64).decode(errors="ignore") if select.select([0], [], [], 0)[0] else ""
        finally:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSADRAIN, before)
