"""The files that captions are saved to."""

import logging
import os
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
        existing = existing_text(path).removeprefix("\ufeff").replace("\r\n", "\n") if append else ""
        try:
            self._file = path.open("ab" if append else "wb" if overwrite else "xb", buffering=0)
        except OSError as error:
            raise OutputError(f"Cannot write {path}: {error.strerror}. Choose another --output.") from error
        self._unwritten = b""
        self._held = b""  # the file's end, which is written again once an earlier cue is there
        self._error: OSError | None = None
        self._save(self._writer.begin(existing))

    def write(self, updates: Sequence[Update]) -> None:
        self._save(self._writer.write(updates), self._writer.held() if self._file.seekable() else "")

    def close(self) -> None:
        self._save(self._writer.end())
        self._file.close()
        if self._error:
            raise OutputError(f"The end of {self.path} is missing: {self._error.strerror}.")

    def _save(self, text: str, held: str = "") -> None:
        self._unwritten += text.encode()
        if not self._unwritten and held.encode() == self._held:
            return
        data, written = self._unwritten + held.encode(), 0
        try:
            if self._held:
                self._take_back(len(self._held))
                self._held = b""
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError as error:
            with suppress(OSError):  # Half a cue would spoil the file.
                self._take_back(written)
            if not self._error:
                _log.error(
                    "Cannot write %s: %s. Captions go on, and are saved once it works.",
                    self.path,
                    error.strerror,
                )
            self._error = error
        else:
            self._unwritten, self._held, self._error = b"", held.encode(), None

    def _take_back(self, count: int) -> None:
        self._file.truncate(self._file.seek(-count, os.SEEK_CUR))


def existing_text(path: Path) -> str:
    """Of a file that is to be continued."""
    try:
        return path.read_bytes().decode() if path.is_file() else ""
    except UnicodeError as error:
        raise OutputError(f"Cannot continue {path}: it is not UTF-8 text.") from error
    except OSError as error:
        raise OutputError(f"Cannot continue {path}: {error.strerror}.") from error


def check_output(path: Path, may_exist: bool) -> None:
    if path.suffix.lower() not in BY_EXTENSION:
        raise InputError(
            f"Cannot tell a format from the name {path}. End it in one of {', '.join(BY_EXTENSION)}."
        )
    if path.exists() and not may_exist:
        raise OutputError(f"{path} exists. Add --append to continue it or --overwrite to replace it.")
    if not path.parent.is_dir():
        raise OutputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
