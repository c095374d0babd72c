"""Everywhere that one run's captions go: standard output and the saved files."""

import argparse
import logging
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from disfl_stream.acoustic.errors import OutputError
from disfl_stream.cli.batch_inputs import check_distinct
from disfl_stream.cli.console import write_result
from disfl_stream.cli.outputs import OutputFile, check_output
from disfl_stream.formats.catalogue import BY_NAME
from disfl_stream.formats.plain import describe_gap
from disfl_stream.formats.prosody import ProsodyWriter
from disfl_stream.formats.writer import Style
from disfl_stream.updates import Gap, Origin, Status, Update

if TYPE_CHECKING:
    from disfl_stream.cli.terminal import TerminalView

_log = logging.getLogger(__name__)


def check_outputs(options: argparse.Namespace) -> None:
    """Before anything slow, and before any file is touched."""
    check_distinct(options.files, options.output)
    for path in options.output:
        check_output(path, options.append or options.overwrite)


class Sinks:
    def __init__(self, options: argparse.Namespace, style: Style) -> None:
        self.view: TerminalView | None = None
        self._reasons: dict[Origin, str] = {}  # why each source lacks the tagger that was asked for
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
            if isinstance(update, Status):
                self._explain(update)
            elif isinstance(update, Gap):
                _log.warning("%s %s", describe_gap(update), update.reason)
        if self.view:
            self.view.write(updates)
        else:
            self._print(self._writer.write(updates))

    def _explain(self, status: Status) -> None:
        if status.reason:
            if status.reason not in self._reasons.values():
                _log.warning(status.reason)
            self._reasons[status.origin] = status.reason
        elif self._reasons.pop(status.origin, None):
            _log.warning("The %s tagger is back.", status.tagger)

    def _print(self, text: str) -> None:
        try:
            write_result(text)
        except (BrokenPipeError, OutputError):
            if not self._files:  # Otherwise they still want the rest.
                raise
