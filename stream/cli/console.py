"""Results to standard output, and failures to standard error."""

import os
import sys

from disfl_stream.acoustic.errors import DisflError, OutputError

INTERRUPTED = 130  # the exit status after Ctrl-C


def write_result(text: str) -> None:
    """A closed pipe raises BrokenPipeError, since a reader such as `head` may just have had enough."""
    try:
        # As bytes, so that the line ends of a transcript stay as they are on any system.
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        discard_results()
        if isinstance(error, BrokenPipeError):
            raise
        raise OutputError(f"Cannot write the output: {error.strerror}.") from error


def discard_results() -> None:
    """Or Python tries to write them again at exit, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def report(error: DisflError | OSError) -> None:
    """A file's name can hold anything, so what a terminal would obey is spelled out."""
    cause = str(error)
    if isinstance(error, OSError) and error.filename:
        cause = f"Cannot use {error.filename}: {error.strerror}."
    message = "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in cause)
    print(f"disfl-stream: {message}", file=sys.stderr)
