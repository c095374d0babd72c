"""Everywhere that one run's captions go: standard output and the saved files."""

import argparse
import logging
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from disfl_stream.acoustic.errors import InputError, OutputError
from disfl_stream.cli.outputs import OutputFile, check_output
from disfl_stream.formats.catalogue import BY_NAME
from disfl_stream.formats.plain import describe_gap
from disfl_stream.formats.prosody import ProsodyWriter
from disfl_stream.formats.writer import Style
from disfl_stream.updates import Gap, Status, Update

if TYPE_CHECKING:
    from disfl_stream.cli.terminal import TerminalView

_log = logging.getLogger(__name__)


def check_outputs(options: argparse.Namespace) -> None:
    """Before anything slow, and before any file is touched."""
    taken = {Path(name).resolve() for name in options.files}
    for path in options.output:
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice. Give each --output a name of its own.")
        taken.add(path.resolve())
        check_output(path, options.append or options.overwrite)


class Sinks:
    def __init__(self, options: argparse.Namespace, style: Style) -> None:
        self.view: TerminalView | None = None
        self._reason: str | None = None
        form = options.format or "text"
        self._writer = ProsodyWriter(style) if form == "text" and options.prosody else BY_NAME[form](style)
        with ExitStack() as stack:
            self._files = []
            for path in options.output:
                self._files.append(OutputFile(path, style, options.append, options.overwrite))
                stack.callback(self._files[-1].close)
            if form == "text" and sys.stdout.isatty() and not options.prosody:
                from disfl_stream.cli import terminal

                self.view = stack.enter_context(
                    terminal.TerminalView(style, options.show_removed or options.demo)
                )
            else:
                self._print(self._writer.begin())
                stack.callback(lambda: self._print(self._writer.end()))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def write(self, updates: Sequence[Update]) -> None:
        for file in self._files:
            file.write(updates)
        for update in updates:
            if isinstance(update, Status) and update.reason != self._reason:
                self._reason = update.reason
                _log.warning(update.reason or f"The {update.tagger} tagger is back.")
            elif isinstance(update, Gap):
                _log.warning("%s %s", describe_gap(update), update.reason)
        if self.view:
            self.view.write(updates)
        else:
            self._print(self._writer.write(updates))

    def _print(self, text: str) -> None:
        try:
            if text:
                print(text, end="", flush=True)
        except OSError as error:
            if not self._files:
                raise (
                    error
                    if isinstance(error, BrokenPipeError)
                    else OutputError(f"Cannot write: {error.strerror}.")
                ) from None
            # The files still want the rest.
