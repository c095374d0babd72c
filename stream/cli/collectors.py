"""Standard output and each `--output` of a batch, where the results follow one another."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

from disfl_stream.acoustic.errors import OutputError
from disfl_stream.cli.whole_file import WholeFile


class Collector:
    """Standard output. With no `form`, each result is in its input's format."""

    is_file = False
    existing = ""

    def __init__(self, form: str | None) -> None:
        self.form = form
        self._last_mark = ""

    def add(self, text: str, heading: str | None = None) -> None:
        if self._last_mark:
            text = text.partition("\n")[2] if self.form == "csv" else text.removeprefix("\ufeff")
            text = "\n" * (self._last_mark != "\n") + text
        if heading and not self.is_file and self.form in (None, "text", "brackets") and sys.stdout.isatty():
            text = "\n" * bool(self._last_mark) + f"==> {heading} <==\n{text}"
        self._last_mark = text[-1:] or self._last_mark
        self._write(text)

    def close(self) -> None:
        pass

    def _write(self, text: str) -> None:
        try:
            # As bytes, so that the line ends of a transcript stay as they are on any system.
            sys.stdout.buffer.write(text.encode())
            sys.stdout.buffer.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python tries again at exit.
            if isinstance(error, BrokenPipeError):
                raise
            raise OutputError(f"Cannot write the output: {error.strerror}.") from error


class FileCollector(Collector):
    """No file is made, and none replaced, unless a result comes."""

    is_file = True

    def __init__(self, form: str | None, path: Path, append: bool, overwrite: bool, stack: ExitStack) -> None:
        super().__init__(form)
        self._has_result = False
        try:
            self.existing = path.read_bytes().decode() if append and path.exists() else ""
        except UnicodeError as error:
            raise OutputError(f"Cannot continue {path}: it is not UTF-8 text.") from error
        except OSError as error:
            raise OutputError(f"Cannot continue {path}: {error.strerror}.") from error
        self._file = stack.enter_context(WholeFile(path, append or overwrite))
        self._file.write(self.existing)

    def follow_existing(self) -> None:
        """Join results to the existing text as they are joined to each other."""
        self._last_mark, self.existing = self.existing[-1:], ""

    def close(self) -> None:
        if self._has_result:
            self._file.commit()

    def _write(self, text: str) -> None:
        self._has_result = True
        self._file.write(text)
