"""A subscriber's socket."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from disfl_stream.acoustic.errors import InputError
from disfl_stream.events import EventView, to_json
from disfl_stream.formats.plain import LineWriter
from disfl_stream.formats.writer import Style
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.server.mailbox import Mailbox
from disfl_stream.server.query import Query
from disfl_stream.server.responses import close
from disfl_stream.updates import Update

MOST_WAITING_UPDATES = 2_000
_SENDS_PER_TURN = 32


class Viewer:
    def __init__(self, connection: ServerConnection, query: Query, default_level: Level) -> None:
        self._connection = connection
        self._epoch = query.text("epoch")
        level = Level.parse(query.text("level") or default_level)
        self._view = EventView(level, query.flag("words") or query.flag("prosody"), query.flag("prosody"))
        self._since = query.integer("since", -1)
        if (form := query.text("format") or "json") not in ("json", "jsonl", "text"):
            raise InputError("format must be json or text.")
        self._text = (
            LineWriter(Style(level, with_speakers=query.flag("speakers"))) if form == "text" else None
        )
        self._mailbox = Mailbox(MOST_WAITING_UPDATES)
        self._farewell = CloseCode.GOING_AWAY, ""
        self.room: Room | None = None

    def dismiss(self, reason: str) -> None:
        """Close once all that is waiting has been sent."""
        self._farewell = CloseCode.GOING_AWAY, reason
        self._mailbox.close()

    async def serve(self, room: Room) -> None:
        self.room = room
        since = None if self._since < 0 else self._since
        if self._epoch not in (None, room.epoch):
            since = 0  # The client knows an earlier room of this name, and none of these lines.
        missed = room.follow(self._mailbox.put, since)
        tasks = [asyncio.create_task(job) for job in (self._write(room, missed), self._discard_input())]
        try:
            await asyncio.wait([*tasks, self._mailbox.overflowed], return_when=asyncio.FIRST_COMPLETED)
        finally:
            room.unfollow(self._mailbox.put)
            self._mailbox.close()
            for task in tasks:
                task.cancel()
        if self._mailbox.overflowed.done():
            self._farewell = (
                CloseCode.TRY_AGAIN_LATER,
                "Too far behind. Reconnect with ?epoch=&since= to catch up.",
            )
        await close(self._connection, *self._farewell)

    async def _write(self, room: Room, missed: Sequence[Update]) -> None:
        with suppress(ConnectionClosed):
            if not self._text:
                await self._connection.send(to_json(self._view.hello(room.name, room.epoch)))
            await self._send(missed)
            async for batch in self._mailbox.batches():
                await self._send(batch)

    async def _send(self, updates: Sequence[Update]) -> None:
        for count, update in enumerate(updates, 1):
            if self._text:
                for line in self._text.lines([update]):
                    await self._connection.send(line)
            elif event := self._view.show(update):
                await self._connection.send(to_json(event))
            if count % _SENDS_PER_TURN == 0:
                await asyncio.sleep(0)  # Sending does not yield while the socket has room.

    async def _discard_input(self) -> None:
        with suppress(ConnectionClosed):
            async for _ in self._connection:
                await asyncio.sleep(0)
