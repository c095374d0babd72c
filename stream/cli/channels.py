"""Captions the channels of one recording side by side, and puts their lines in the order they were said."""

import math
from collections.abc import Sequence
from itertools import count

from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.words import Seconds
from disfl_stream.audio_pipeline import AudioPipeline
from disfl_stream.formats.subtitles import SHORTEST_CUE_S
from disfl_stream.settings import Settings
from disfl_stream.updates import End, Line, Origin, Turn, Update

_MOST_WAITING = 200  # lines and turns, if the channels never pause together


class Channels:
    """Each channel is recognised many seconds at a time, so its lines wait for the others to catch up."""

    def __init__(self, settings: Settings, speakers: Sequence[str | None]) -> None:
        line_numbers = count()
        self._pipelines = [
            AudioPipeline(settings, Origin(source, speaker, 0.0, line_numbers))
            for source, speaker in enumerate(speakers)
        ]
        self._waiting: list[Line | Turn] = []
        self._open: dict[Origin, Seconds] = {}

    @property
    def now(self) -> Seconds:
        return self._pipelines[0].now

    def feed(self, samples: Floats) -> list[Update]:
        """`samples` has a row for each channel."""
        pairs = zip(self._pipelines, samples.reshape(len(self._pipelines), samples.shape[-1]), strict=True)
        updates = [update for pipeline, row in pairs for update in pipeline.feed(row)]
        if len(self._pipelines) == 1:
            return updates
        passed = self._hold(updates)
        settled = (pipeline.settled_until for pipeline in self._pipelines)
        return passed + self._release(min((*settled, *self._open.values())))

    def finish(self) -> list[Update]:
        updates = [update for pipeline in self._pipelines for update in pipeline.finish()]
        ends = [update for update in updates if isinstance(update, End)]
        return (
            self._hold([update for update in updates if update not in ends]) + self._release(math.inf) + ends
        )

    def _hold(self, updates: Sequence[Update]) -> list[Update]:
        """Gives those that need not wait."""
        passed: list[Update] = []
        for update in updates:
            if isinstance(update, Line):
                self._open.pop(update.origin, None)
                if update.done:
                    self._waiting.append(update)
                elif update.start is not None:
                    self._open[update.origin] = update.start
            elif isinstance(update, Turn):
                self._waiting.append(update)
            else:
                passed.append(update)
        return passed

    def _release(self, known_until: Seconds) -> list[Update]:
        """Up to a pause on all channels, since subtitles cannot place a cue before one that is written."""
        self._waiting.sort(key=_start)
        ready, end = 0, 0.0
        for index, update in enumerate(self._waiting, 1):
            end = max(end, (update.words[-1].word.end or 0.0) if update.words else 0.0)
            following = _start(self._waiting[index]) if index < len(self._waiting) else math.inf
            is_overdue = len(self._waiting) - index >= _MOST_WAITING and following <= known_until
            if is_overdue or end + SHORTEST_CUE_S <= min(following, known_until):
                ready = index
        released, self._waiting = self._waiting[:ready], self._waiting[ready:]
        return [*released]


def _start(update: Line | Turn) -> Seconds:
    """A turn comes after its last line."""
    return (update.start if isinstance(update, Line) else update.words[-1].word.start) or 0.0
