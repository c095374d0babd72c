"""A meeting: its sources, its transcript so far, and those who follow it. Any thread may call it."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from disfl_stream.acoustic.words import Seconds
from disfl_stream.updates import Ack, End, Flushed, Gap, Line, Origin, Status, Update, with_words

# Called with the room locked, so it must only queue what it gets.
Follower = Callable[[Sequence[Update]], None]


class Room:
    def __init__(self, name: str = "main") -> None:
        self.name = name
        self.epoch = secrets.token_hex(4)
        self.sources: set[Origin] = set()
        self.followers: set[Follower] = set()
        self.left_at = time.monotonic()  # when a source last ended
        self._lock = threading.Lock()
        self._source_numbers, self._line_numbers = count(), count()
        self._lines: dict[int, Line] = {}
        self._open: set[int] = set()
        self._gaps: list[tuple[int, Gap]] = []  # each with the number of lines before it
        self._statuses: dict[Origin, Status] = {}  # of the sources that are here, or that have lines
        self._speakers: set[Origin] = set()  # those that have lines
        self._started_at: float | None = None
        self._latest_s = 0.0

    @property
    def has_words(self) -> bool:
        return bool(self._lines)

    def join(self, speaker: str | None) -> Origin:
        """A new source. It leaves by publishing `End`."""
        with self._lock:
            origin = Origin(next(self._source_numbers), speaker, self._clock(), self._line_numbers)
            self.sources.add(origin)
            return origin

    def publish(self, updates: Sequence[Update]) -> None:
        with self._lock:
            public = [update for update in updates if not isinstance(update, Ack | Flushed)]
            for update in public:
                self._record(update)
            for follower in self.followers if public else ():
                follower(public)

    def follow(self, follower: Follower, since: int | None = None) -> list[Update]:
        """Gives what brings the follower up to date: the open lines, and all from number `since` on."""
        with self._lock:
            self.followers.add(follower)
            return [*self._statuses_of(self.sources), *self._replay(since)]

    def unfollow(self, follower: Follower) -> None:
        with self._lock:
            self.followers.discard(follower)

    def transcript(self) -> list[Update]:
        """Everything that has settled, as finished lines, after the statuses that give their languages."""
        with self._lock:
            return [*self._statuses_of(self._speakers), *self._replay(0, settled_only=True)]

    def last_words(self, origin: Origin) -> list[Update]:
        """What finishes the open line of a source that has failed."""
        with self._lock:
            lines = [line for number in self._open if (line := self._lines[number]).origin is origin]
        return [update for line in lines for update in with_words(_finished(line, len(line.words)))]

    def _statuses_of(self, origins: set[Origin]) -> list[Status]:
        return [status for origin, status in self._statuses.items() if origin in origins]

    def _clock(self) -> Seconds:
        """Time since the first source joined. An upload that runs ahead takes the clock with it."""
        now = time.monotonic()
        if self._started_at is None:
            self._started_at = now
        return max(now - self._started_at, self._latest_s)

    def _record(self, update: Update) -> None:
        match update:
            case Line():
                self._speakers.add(update.origin)
                self._lines[update.number] = update
                (self._open.discard if update.done else self._open.add)(update.number)
                self._latest_s = max(self._latest_s, update.end or 0.0)
            case Status():
                self._statuses[update.origin] = update
            case Gap():
                self._gaps.append((len(self._lines), update))
            case End(origin):
                self.sources.discard(origin)
                if origin not in self._speakers:
                    self._statuses.pop(origin, None)
                self.left_at = time.monotonic()

    def _replay(self, since: int | None, settled_only: bool = False) -> list[Update]:
        numbers = (
            self._open
            if since is None
            else self._open | {number for number in self._lines if number >= since}
        )
        gaps = [] if since is None else [gap for lines, gap in self._gaps if lines >= since]
        updates: list[Update] = []
        for number in sorted(numbers):
            line = self._lines[number]
            if settled_only and not line.done:
                line = _finished(line, line.settled)
            while gaps and gaps[0].start <= (line.start or 0.0):
                updates.append(gaps.pop(0))
            updates += with_words(line)
        return [*updates, *gaps]


def _finished(line: Line, words: int) -> Line:
    return replace(line, words=line.words[:words], settled=words, done=True)
