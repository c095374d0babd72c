"""Every event, one to a line."""

from collections.abc import Sequence

from disfl_stream.events import EventView, to_json
from disfl_stream.formats.writer import Style, Writer
from disfl_stream.updates import Update


class JsonlWriter(Writer):
    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._view = EventView(style.level, with_prosody=style.with_prosody)

    def begin(self, existing: str = "") -> str:
        return super().begin(existing) + to_json(self._view.hello(self.style.room, self.style.epoch)) + "\n"

    def write(self, updates: Sequence[Update]) -> str:
        return "".join(to_json(event) + "\n" for update in updates if (event := self._view.show(update)))
