"""A file that appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from disfl_stream.acoustic.errors import OutputError


class WholeFile:
    """Its text goes to a hidden file beside it, which takes its name at `commit`."""

    def __init__(self, path: Path, may_exist: bool) -> None:
        self._shown, self._path = path, Path(os.path.realpath(path))
        self._may_exist = may_exist
        self._partial = self._path.with_name(f".disfl-{os.urandom(6).hex()}.part")
        with self._explained():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._partial.open("xb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            self._file.close()
        with suppress(OSError):
            self._partial.unlink()

    def write(self, text: str) -> None:
        with self._explained():
            self._file.write(text.encode())

    def commit(self) -> None:
        with self._explained():
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()
            if self._path.exists():
                if not self._may_exist:
                    raise OutputError(f"{self._shown} exists. Add --overwrite to replace it.")
                shutil.copymode(self._path, self._partial)  # A private file stays private.
            self._partial.replace(self._path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"Cannot write {self._shown}: {error.strerror}.") from error
