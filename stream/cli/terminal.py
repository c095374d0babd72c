"""Captions in a terminal: finished lines scroll, and open lines and the status stay below them."""

import logging
import math
from collections.abc import Sequence
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from disfl_stream.formats.writer import Style
from disfl_stream.mending import mend
from disfl_stream.updates import Line, State, Update

METER_CELLS = 10
_METER_RANGE_DB = 60
_SPEAKER_COLOURS = ("cyan", "magenta", "green", "yellow", "blue")
_STATE_COLOURS = {
    State.LISTENING: "green",
    State.NO_SOUND: "red",
    State.PAUSED: "yellow",
    State.BEHIND: "yellow",
}


class TerminalView(logging.Handler):
    """While it is open it prints the log too, which would otherwise tear the lines below."""

    def __init__(self, style: Style, shows_removed: bool) -> None:
        super().__init__()
        self._style = style
        self._shows_removed = shows_removed
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._live = Live(console=self._console, auto_refresh=False, transient=True, redirect_stderr=False)
        self._open: dict[int, Text] = {}
        self._footer = Text()

    def __enter__(self) -> Self:
        self._handlers, logging.root.handlers = logging.root.handlers, [self]
        self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._live.stop()
        logging.root.handlers = self._handlers

    def emit(self, record: logging.LogRecord) -> None:
        self._console.print(Text(record.getMessage(), "yellow"))

    def write(self, updates: Sequence[Update]) -> None:
        lines = [update for update in updates if isinstance(update, Line)]
        finished = []
        for line in lines:
            self._open.pop(line.number, None)
            if text := self._text(line):
                if line.done:
                    finished.append(text)
                else:
                    self._open[line.number] = text
        if lines:
            self._redraw(refresh=not finished)
        if finished:
            self._console.print(*finished, sep="\n")

    def set_footer(self, footer: Text) -> None:
        if footer != self._footer:
            self._footer = footer
            self._redraw(refresh=True)

    def _redraw(self, refresh: bool) -> None:
        self._live.update(Group(*self._open.values(), Text(), self._footer), refresh=refresh)

    def _text(self, line: Line) -> Text:
        if self._shows_removed:
            kept = {piece.index: str(piece) for piece in mend(line.words, self._style.level)}
            text = Text(" ").join(
                Text(
                    kept.get(index, entry.word.text),
                    "dim " * (index >= line.settled) + "red strike" * (index not in kept),
                )
                for index, entry in enumerate(line.words)
            )
        else:
            settled, pending = line.text(self._style.level)
            text = Text.assemble(settled, (pending, "dim"))
        if text and self._style.with_speakers and line.origin.speaker:
            colour = _SPEAKER_COLOURS[line.origin.source % len(_SPEAKER_COLOURS)]
            return Text.assemble((f"{line.origin.speaker}: ", f"bold {colour}"), text)
        return text


def meter(name: str | None, peak: float, state: State) -> Text:
    lit = min(max(round(METER_CELLS * (1 + 20 * math.log10(peak + 1e-9) / _METER_RANGE_DB)), 0), METER_CELLS)
    lit *= state in (State.LISTENING, State.BEHIND)
    colour = _STATE_COLOURS[state]
    bar = (("█" * lit, colour), ("░" * (METER_CELLS - lit), "dim"))
    return Text.assemble(f"{name} " if name else "", *bar, " ", (state.replace("_", " "), colour))


def footer(meters: Sequence[Text], notes: Sequence[str]) -> Text:
    return Text("   ").join([*meters, Text(" · ".join(notes), "dim")])
