"""The server's rooms, how long they last, and how many may use them."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

from disfl_stream.acoustic.errors import DisflError
from disfl_stream.room import Room
from disfl_stream.server.senders import Sender

KEPT_S = 3600.0
CROWDED_LAG_S = 1.0


class Full(DisflError):
    """The server takes no more of something for now."""

    code = "full"


@dataclass(frozen=True)
class Limits:
    rooms: int = 2_000
    viewers: int = 5_000
    sources: int = 500
    audio_sources: int | None = None  # by default, as many as a timed pass says that the machine can carry
    idle_s: float = 60.0


class Rooms:
    """Used from the event loop alone."""

    def __init__(self, limits: Limits, permanent: Room | None = None) -> None:
        self.limits = limits
        self.by_name = {permanent.name: permanent} if permanent else {}
        self.audio_capacity = 0
        self._permanent = permanent

    def open(self, name: str) -> Room:
        if name not in self.by_name:
            if len(self.by_name) >= self.limits.rooms:
                raise Full(f"The server has {self.limits.rooms:,} rooms, which is its limit.")
            self.by_name[name] = Room(name)
        return self.by_name[name]

    def admit_viewer(self, viewers: int) -> None:
        if viewers >= self.limits.viewers:
            raise Full(f"The server has {self.limits.viewers:,} viewers, which is its limit.")

    def admit_source(self, sender: Sender, others: Collection[Sender]) -> None:
        if len(others) >= self.limits.sources:
            raise Full(f"The server has {self.limits.sources:,} sources, which is its limit.")
        lags = [other.lag_s for other in others if other.is_audio]
        if sender.is_audio and (len(lags) >= self.audio_capacity or (lags and median(lags) > CROWDED_LAG_S)):
            raise Full(
                f"The server is captioning {len(lags)} speakers, and has no CPU for more. Try again later."
            )

    def release(self, room: Room) -> None:
        """A room without words goes as soon as nobody is in it."""
        is_unused = not (room.sources or room.followers or room.has_words)
        if is_unused and room is not self._permanent and self.by_name.get(room.name) is room:
            del self.by_name[room.name]

    def expire(self) -> list[Room]:
        """Forget the transcripts that have been kept long enough."""
        expired = [
            room
            for room in self.by_name.values()
            if room is not self._permanent
            and room.has_words
            and not room.sources
            and time.monotonic() - room.left_at > KEPT_S
        ]
        for room in expired:
            del self.by_name[room.name]
        return expired
