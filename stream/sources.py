"""Gives the core a thread and a clock, so that whoever supplies a source never waits for recognition."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import ClassVar, Generic, TypeVar

import numpy as np

from disfl_stream.acoustic.errors import DisflError, InputError
from disfl_stream.acoustic.recogniser import MOST_NEW_AUDIO_S
from disfl_stream.acoustic.samples import Floats, to_samples, to_seconds
from disfl_stream.acoustic.whisper.sizing import CORES
from disfl_stream.acoustic.words import Seconds
from disfl_stream.audio_pipeline import NO_SOUND_S, TICK_S, AudioPipeline
from disfl_stream.outside_words import OutsideWords
from disfl_stream.room import Follower, Room
from disfl_stream.updates import Ack, End, Failure, Flushed, Origin, Update

MOST_LAG_S = 3.5  # Live audio that has waited longer is skipped.
MOST_BACKLOG_S = 30.0  # Past this, a sender must wait.
MOST_COMMANDS = 8
STALL_S = 0.8  # Audio that is this overdue is taken for silence.
_HEAD_START_S = 4.0  # what a sender keeps of its lead, once all that it sent has been heard
_UPLOAD_LEAD_S = 8.0  # A sender this far ahead is not live, and nothing it sends is ever late.
_ROOM_POLL_S = 0.02
_ACK_EVERY_S = 0.5

_log = logging.getLogger(__name__)

Pipeline = TypeVar("Pipeline", AudioPipeline, OutsideWords)


class _Cores:
    """Sources queue for a core before they take their audio, so that under load each takes more at once."""

    def __init__(self, count: int) -> None:
        self._free = threading.Semaphore(count)
        self._turnstile = threading.Lock()  # Without it, an upload takes its core back before a waiter wakes.

    def __enter__(self) -> None:
        with self._turnstile:
            self._free.acquire()

    def __exit__(self, *error: object) -> None:
        self._free.release()


@dataclass(frozen=True, slots=True)
class _Chunk:
    samples: Floats
    due_at: float  # when it arrived, or would have if it had been sent no faster than it was spoken


class Source(Generic[Pipeline]):
    """Publishes to its room. `sender` also gets what concerns nobody else: acks and refused input."""

    _cores: ClassVar[_Cores]

    def __init__(self, pipeline: Pipeline, room: Room, sender: Follower | None = None) -> None:
        self.pipeline: Pipeline = pipeline
        self.has_ended = False
        self.has_own_clock = False  # A file's times must not move, and none of it is ever late.
        self._room = room
        self._sender = sender
        self._inbox: deque[_Chunk | Callable[[Pipeline], Sequence[Update]]] = deque()
        self._commands = 0
        self._changed = threading.Condition()
        self._counted_until = time.monotonic()  # the wall time up to which the pipeline's clock has run
        self._stall_s = 0.0
        self._thread = threading.Thread(
            target=self._run, name=f"source-{pipeline.origin.source}", daemon=True
        )

    @property
    def is_full(self) -> bool:
        return self._commands >= MOST_COMMANDS and not self.has_ended

    def start(self) -> None:
        self._thread.start()

    def do(self, command: Callable[[Pipeline], Sequence[Update]]) -> None:
        """Run `command` in the source's thread, after all that came before it."""
        with self._changed:
            self._inbox.append(command)
            self._commands += 1
            self._changed.notify()

    def flush(self) -> None:
        self.do(lambda pipeline: [*pipeline.flush(), Flushed(pipeline.origin)])

    def end(self) -> None:
        self.do(lambda pipeline: pipeline.finish())

    def _run(self) -> None:
        try:
            while not self.has_ended:
                with self._changed:
                    overdue_at = self._counted_until + self._stall_s
                    self._changed.wait_for(self._has_work, max(overdue_at - time.monotonic(), TICK_S))
                with self._cores:
                    self._deliver(self._work())
        except Exception as error:
            # The message of an unexpected error could hold speech, so only its kind and place are logged.
            message = str(error) if isinstance(error, DisflError) else f"Captioning failed ({_place(error)})."
            origin: Origin = self.pipeline.origin
            _log.error("Source %d: %s", origin.source, message)
            self._deliver(
                [*self._room.last_words(origin), Failure(origin, "source_failed", message), End(origin)]
            )

    def _has_work(self) -> bool:
        return self._commands > 0

    def _work(self) -> Sequence[Update]:
        with self._changed:
            now = time.monotonic()
            elapsed_s = now - self._counted_until
            if self._inbox and callable(command := self._inbox[0]):
                self._inbox.popleft()
                self._commands -= 1
            elif self._inbox or self.has_own_clock or elapsed_s < self._stall_s:
                return []
            else:
                self._counted_until, self._stall_s = now, 0.0
                command = methodcaller("advance", elapsed_s)
        try:
            return self._obey(command)
        except InputError as error:
            if self._sender:
                self._sender([Failure(self.pipeline.origin, "bad_message", str(error))])
            return []

    def _obey(self, command: Callable[[Pipeline], Sequence[Update]]) -> Sequence[Update]:
        return command(self.pipeline)

    def _deliver(self, updates: Sequence[Update]) -> None:
        if updates:
            self._room.publish(updates)
            if self._sender:
                self._sender(updates)
            self.has_ended = isinstance(updates[-1], End)


class WordSource(Source[OutsideWords]):
    _cores = _Cores(CORES)  # apart from audio, which cannot wait for a message of thousands of words

    def _obey(self, command: Callable[[OutsideWords], Sequence[Update]]) -> Sequence[Update]:
        """Words that are sent without a break leave no time for the timer, so the clock runs on here too."""
        now = time.monotonic()
        elapsed_s, self._counted_until = now - self._counted_until, now
        self.pipeline.pass_time(elapsed_s)
        return command(self.pipeline)


class AudioSource(Source[AudioPipeline]):
    _cores = _Cores(CORES)

    def __init__(self, pipeline: AudioPipeline, room: Room, sender: Follower | None = None) -> None:
        super().__init__(pipeline, room, sender)
        self.peak = 0.0  # of the latest audio, for a level meter
        self._backlog = 0
        self._is_upload = False
        self._next_due_at = 0.0
        self._acked_s = 0.0
        self._stall_s = NO_SOUND_S  # Its clock starts with its first audio, if that comes soon.

    @property
    def is_full(self) -> bool:
        return super().is_full or (to_seconds(self._backlog) >= MOST_BACKLOG_S and not self.has_ended)

    def put(self, samples: Floats) -> None:
        """Never blocks. A supplier that can wait does so while `is_full`."""
        if self.has_ended or not len(samples):
            return
        now, piece = time.monotonic(), to_samples(MOST_NEW_AUDIO_S)
        with self._changed:
            lead_s = max(self._next_due_at - now, 0.0)
            due_at = now + (lead_s if self._backlog else min(lead_s, _HEAD_START_S))
            for offset in range(0, len(samples), piece):
                self._inbox.append(_Chunk(samples[offset : offset + piece], due_at + to_seconds(offset)))
            self._next_due_at = due_at + to_seconds(len(samples))
            self._is_upload |= self._next_due_at - now > _UPLOAD_LEAD_S
            self._backlog += len(samples)
            # The next audio is due once this much has been spoken.
            self._counted_until, self._stall_s = now, min(to_seconds(len(samples)), MOST_BACKLOG_S) + STALL_S
            if self._has_work():
                self._changed.notify()

    def put_when_room(self, samples: Floats) -> None:
        while self.is_full:
            time.sleep(_ROOM_POLL_S)
        self.put(samples)

    def set_paused(self, is_paused: bool) -> None:
        self.do(lambda pipeline: pipeline.set_paused(is_paused))

    def _has_work(self) -> bool:
        return self._commands > 0 or to_seconds(self._backlog) >= self.pipeline.wanted_s

    def _work(self) -> Sequence[Update]:
        with self._changed:
            oldest = self._inbox[0] if self._inbox else None
        if oldest is None:
            self.pipeline.lag_s = 0.0  # or a sender that goes mute would stay behind for ever
        updates = (
            self._hear(time.monotonic() - oldest.due_at) if isinstance(oldest, _Chunk) else super()._work()
        )
        settled_until = self.pipeline.settled_until
        settled_s = self.pipeline.audio_time(settled_until)
        is_last = bool(updates) and isinstance(updates[-1], End)
        if settled_s > self._acked_s + (0.0 if is_last or oldest is None else _ACK_EVERY_S) + 1e-3:
            self._acked_s = settled_s
            ack = Ack(self.pipeline.origin, settled_s, settled_until)
            return [*updates[:-1], ack, updates[-1]] if is_last else [*updates, ack]
        return updates

    def _hear(self, late_s: Seconds) -> list[Update]:
        self.pipeline.lag_s = 0.0 if self._is_upload or self.has_own_clock else max(late_s, 0.0)
        if self.pipeline.lag_s > MOST_LAG_S:
            late = self._take(self._backlog - to_samples(MOST_NEW_AUDIO_S))
            return self.pipeline.skip(len(late), "The machine could not keep up.")
        samples = self._take(to_samples(MOST_NEW_AUDIO_S))
        self.peak = float(np.abs(samples).max())
        return self.pipeline.feed(samples)

    def _take(self, wanted: int) -> Floats:
        """At least one chunk, and up to about `wanted` samples."""
        parts: list[Floats] = []
        with self._changed:
            while self._inbox and isinstance(chunk := self._inbox[0], _Chunk) and (wanted > 0 or not parts):
                self._inbox.popleft()
                parts.append(chunk.samples)
                wanted -= len(chunk.samples)
                self._backlog -= len(chunk.samples)
            self._is_upload &= self._backlog > 0
        return np.concatenate(parts)


def _place(error: BaseException) -> str:
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    where = f" in {frame.tb_frame.f_code.co_qualname}, line {frame.tb_lineno}" if frame else ""
    return type(error).__name__ + where
