"""The files that captions are saved to."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from disfl_stream.acoustic.errors import InputError, OutputError
from disfl_stream.formats.catalogue import BY_EXTENSION
from disfl_stream.formats.writer import Style
from disfl_stream.updates import Update

_log = logging.getLogger(__name__)


class OutputFile:
    """Each finished line reaches the system at once, so a killed program leaves a valid file.

    If the disk fills, the text waits in memory and captioning goes on.
    """

    def __init__(self, path: Path, style: Style, append: bool = False, overwrite: bool = False) -> None:
        check_output(path, append or overwrite)
        self.path = path
        self._writer = BY_EXTENSION[path.suffix.lower()](style)
        try:
            existing = path.read_text("utf-8-sig") if append and path.is_file() else ""
            self._file = path.open("ab" if append else "wb" if overwrite else "xb", buffering=0)
        except UnicodeError as error:
            raise OutputError(f"Cannot continue {path}: it is not UTF-8 text.") from error
        except OSError as error:
            raise OutputError(f"Cannot write {path}: {error.strerror}. Choose another --output.") from error
        self._unwritten = b""
        self._error: OSError | None = None
        self._save(self._writer.begin(existing))

    def write(self, updates: Sequence[Update]) -> None:
        self._save(self._writer.write(updates))

    def close(self) -> None:
        self._save(self._writer.end())
        self._file.close()
        if self._error:
            raise OutputError(f"The end of {self.path} is missing: {self._error.strerror}.")

    def _save(self, text: str) -> None:
        self._unwritten += text.encode()
        written = 0
        try:
            while written < len(self._unwritten):
                written += self._file.write(self._unwritten[written:])
        except OSError as error:
            with suppress(OSError):  # Half a cue would spoil the file.
                self._file.truncate(self._file.seek(-written, 1))
            if not self._error:
                _log.error(
                    "Cannot write %s: %s. Captions go on, and are saved once it works.",
                    self.path,
                    error.strerror,
                )
            self._error = error
        else:
            self._unwritten, self._error = b"", None


def check_output(path: Path, may_exist: bool) -> None:
    if path.suffix.lower() not in BY_EXTENSION:
        raise InputError(
            f"Cannot tell a format from the name {path}. End it in one of {', '.join(BY_EXTENSION)}."
        )
    if path.exists() and not may_exist:
        raise OutputError(f"{path} exists. Add --append to continue it or --overwrite to replace it.")
    if not path.parent.is_dir():
        raise OutputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
