"""The socket of a client that sends audio or words."""

import asyncio
import json
import math
import time
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any, ClassVar

from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from disfl_stream.acoustic.errors import DisflError, InputError
from disfl_stream.acoustic.pcm import PcmDecoder
from disfl_stream.acoustic.samples import SAMPLE_RATE
from disfl_stream.audio_pipeline import AudioPipeline
from disfl_stream.events import EventView, to_json
from disfl_stream.levels import Level
from disfl_stream.outside_words import OutsideWords
from disfl_stream.room import Follower, Room
from disfl_stream.server.mailbox import Mailbox
from disfl_stream.server.query import Query
from disfl_stream.server.responses import close
from disfl_stream.settings import Settings, checked_name
from disfl_stream.sources import AudioSource, Source, WordSource
from disfl_stream.transcripts.json_fields import parse_json
from disfl_stream.updates import End, Failure, Origin, Update

MOST_WAITING_UPDATES = 200_000  # about a day's upload whose events are never read
LONGEST_MESSAGE = 1 << 20
_DECODED_AT_ONCE = 1 << 16
_POLL_S = 0.02
_MESSAGES_PER_TURN = 8


class Sender:
    """The life of a source on a socket. Subclasses say what its messages mean."""

    is_audio: ClassVar[bool] = True
    source: Source[Any]

    def __init__(self, connection: ServerConnection, query: Query, settings: Settings, level: Level) -> None:
        """Raises InputError for a query that cannot be served."""
        self.connection = connection
        speaker = query.text("speaker")
        self.speaker = speaker and checked_name(speaker, "The speaker's name")
        self.settings = replace(
            settings,
            language=self.language_of(query) or settings.language,
            prosody=settings.prosody or query.flag("prosody"),
            keyterms=(*settings.keyterms, *query.all("keyterm")),
            turn_pause_s=query.seconds("turn_pause", settings.turn_pause_s),
        )
        self.view = EventView(Level.parse(query.text("level") or level), with_prosody=self.settings.prosody)
        self.farewell: tuple[int, str] = CloseCode.NORMAL_CLOSURE, ""
        self.mailbox = Mailbox(MOST_WAITING_UPDATES)
        self.observe: Follower = lambda updates: None
        self._stopped = asyncio.Event()
        self._heard_at = time.monotonic()

    @property
    def lag_s(self) -> float:
        return 0.0

    def stop(self, code: int = CloseCode.NORMAL_CLOSURE, reason: str = "") -> None:
        """Take no more input, deliver the last words, and close."""
        if not self._stopped.is_set():
            self.farewell = code, reason
            self._stopped.set()

    async def _join(self, room: Room) -> None:
        origin = room.join(self.speaker)
        try:
            self.source = await asyncio.to_thread(self.make_source, room, origin)
        except BaseException:
            room.publish([End(origin)])
            raise
        self.source.start()

    async def serve(self, room: Room, idle_s: float) -> None:
        # Back-pressure delays a sender's pongs, so the idle limit watches it instead.
        self.connection.ping_timeout = None
        await self._join(room)
        writer = asyncio.create_task(self._write(room))
        tasks: list[asyncio.Future[Any]] = [
            asyncio.create_task(job) for job in (self._read(), self._watch(idle_s), self._stopped.wait())
        ]
        try:
            # A client that has gone may have sent more, so it is the reader that ends this, not the writer.
            await asyncio.wait([*tasks, self.mailbox.overflowed], return_when=asyncio.FIRST_COMPLETED)
            for task in tasks:
                task.cancel()
            await self.finish_input()
        finally:
            self.source.end()
        try:
            while not self.source.has_ended:
                await asyncio.sleep(_POLL_S)
            if self.mailbox.overflowed.done():
                self.farewell = CloseCode.POLICY_VIOLATION, "Too many events were left unread."
            else:
                await asyncio.wait([writer], timeout=idle_s)
        finally:
            self.mailbox.close()
            writer.cancel()
        await close(self.connection, *self.farewell)

    def language_of(self, query: Query) -> str | None:
        return query.text("language")

    def make_source(self, room: Room, origin: Origin) -> Source[Any]:
        """Runs in a thread, since it may load a model."""
        raise NotImplementedError

    async def receive_bytes(self, data: bytes) -> None:
        raise InputError("This path takes JSON text frames. Audio goes to /audio.")

    async def receive_json(self, message: dict[str, Any]) -> None:
        match message.get("type"):
            case "flush":
                self.source.flush()
            case "end":
                self.stop()
            case "keepalive":
                pass
            case _:
                raise InputError("The message has an unknown 'type'.")

    async def finish_input(self) -> None:
        """Give the source whatever is still held back."""

    def opening(self, room: Room) -> list[str]:
        return [to_json(self.view.hello(room.name, room.epoch))]

    def render(self, updates: Sequence[Update]) -> list[str]:
        return [to_json(event) for update in updates if (event := self.view.show(update))]

    def refuse(self, code: str, error: DisflError) -> None:
        """Tell the client that a message had no effect."""
        self.mailbox.put([Failure(self.source.pipeline.origin, code, str(error))])

    def went_idle(self, idle_s: float) -> None:
        reason = f"Nothing arrived for {idle_s:g} s. Send audio or a keepalive."
        self.refuse("idle", InputError(reason))
        self.stop(CloseCode.POLICY_VIOLATION, reason)

    async def while_busy(self, work: Awaitable[None]) -> None:
        """A client that waits for us is not idle."""
        self._heard_at = math.inf
        await work
        self._heard_at = time.monotonic()

    async def wait_for_room(self) -> None:
        while self.source.is_full:
            await asyncio.sleep(_POLL_S)

    def deliver(self, updates: Sequence[Update]) -> None:
        self.observe(updates)
        self.mailbox.put(updates)

    async def _read(self) -> None:
        with suppress(ConnectionClosed):
            received = count(1)
            async for message in self.connection:
                self._heard_at = time.monotonic()
                try:
                    await (
                        self.receive_bytes(message)
                        if isinstance(message, bytes)
                        else self.receive_json(_parse(message))
                    )
                except InputError as error:
                    self.refuse("bad_audio" if isinstance(message, bytes) else "bad_message", error)
                if self._stopped.is_set():
                    return
                if self.source.is_full:
                    await self.while_busy(self.wait_for_room())
                if next(received) % _MESSAGES_PER_TURN == 0:
                    await asyncio.sleep(0)  # Receiving does not yield while messages are waiting.

    async def _watch(self, idle_s: float) -> None:
        while (left_s := self._heard_at + idle_s - time.monotonic()) > 0:
            await asyncio.sleep(min(left_s, idle_s))
        self.went_idle(idle_s)

    async def _write(self, room: Room) -> None:
        with suppress(ConnectionClosed):
            for message in self.opening(room):
                await self.connection.send(message)
            async for batch in self.mailbox.batches():
                for message in self.render(batch):
                    await self.connection.send(message)
                if any(isinstance(update, Failure) and update.code == "source_failed" for update in batch):
                    self.stop(CloseCode.INTERNAL_ERROR, "Captioning failed.")
                if any(isinstance(update, End) for update in batch):
                    return


class AudioSender(Sender):
    source: AudioSource

    def __init__(self, connection: ServerConnection, query: Query, settings: Settings, level: Level) -> None:
        super().__init__(connection, query, settings, level)
        self.decoder = self.make_decoder(query)
        self._pipeline: AudioPipeline | None = None  # until its model has loaded

    @property
    def lag_s(self) -> float:
        return self._pipeline.lag_s if self._pipeline else 0.0

    def make_decoder(self, query: Query) -> PcmDecoder:
        rate, channels = query.integer("sample_rate", SAMPLE_RATE), query.integer("channels", 1)
        return PcmDecoder(query.text("encoding") or "s16le", rate, channels)

    def make_source(self, room: Room, origin: Origin) -> AudioSource:
        self._pipeline = AudioPipeline(self.settings, origin)
        return AudioSource(self._pipeline, room, self.deliver)

    async def receive_bytes(self, data: bytes) -> None:
        for offset in range(0, len(data), _DECODED_AT_ONCE):
            if offset:
                await self.while_busy(self.wait_for_room())
                await asyncio.sleep(0)
            self.source.put(self.decoder.decode(data[offset : offset + _DECODED_AT_ONCE]))

    async def finish_input(self) -> None:
        self.source.put(self.decoder.finish())


class WordSender(Sender):
    is_audio = False
    source: WordSource

    def make_source(self, room: Room, origin: Origin) -> WordSource:
        return WordSource(OutsideWords(self.settings, origin), room, self.deliver)

    async def receive_json(self, message: dict[str, Any]) -> None:
        if message.get("type") != "words":
            await super().receive_json(message)
            return
        words, start, committed = (message.get(name) for name in ("words", "from", "committed"))
        self.source.do(lambda pipeline: pipeline.feed(words, start, committed))


def _parse(text: str) -> dict[str, Any]:
    if len(text) > LONGEST_MESSAGE:
        raise InputError(f"A text message may have at most {LONGEST_MESSAGE:,} characters.")
    try:
        message = parse_json(text)
    except json.JSONDecodeError as error:
        raise InputError(f"The message is not JSON: {error}.") from None
    except InputError as error:
        raise InputError(f"The message is refused: {error}") from None
    if not isinstance(message, dict):
        raise InputError("A message must be a JSON object with a 'type'.")
    return message
