"""Standard output and each `--output` of a batch, where the results follow one another."""

import sys
from contextlib import ExitStack
from pathlib import Path

from disfl_stream.cli.console import write_result
from disfl_stream.cli.outputs import existing_text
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
        write_result(text)


class FileCollector(Collector):
    """No file is made, and none replaced, unless a result comes."""

    is_file = True

    def __init__(self, form: str | None, path: Path, append: bool, overwrite: bool, stack: ExitStack) -> None:
        super().__init__(form)
        self._has_result = False
        self.existing = existing_text(path) if append else ""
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
