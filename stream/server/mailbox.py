"""Carries updates from the sources' threads to one client, without ever making a source wait."""

import asyncio
import threading
from collections.abc import AsyncIterator, Sequence

from disfl_stream.updates import Update


class Mailbox:
    def __init__(self, limit: int) -> None:
        self.overflowed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._updates: list[Update] = []
        self._is_closed = False
        self._filled = asyncio.Event()

    def put(self, updates: Sequence[Update]) -> None:
        """From any thread. One batch of any size fits in an empty mailbox."""
        with self._lock:
            if self._is_closed:
                return
            if len(self._updates) > self._limit:
                self._is_closed, self._updates = True, []
                self._loop.call_soon_threadsafe(self._overflow)
                return
            if not self._updates:
                self._loop.call_soon_threadsafe(self._filled.set)
            self._updates += updates

    def close(self) -> None:
        """What it holds is still delivered."""
        with self._lock:
            self._is_closed = True
        self._filled.set()

    async def batches(self) -> AsyncIterator[list[Update]]:
        while not (self._is_closed and not self._updates):
            await self._filled.wait()
            with self._lock:
                batch, self._updates = self._updates, []
                self._filled.clear()
            yield batch

    def _overflow(self) -> None:
        if not self.overflowed.done():
            self.overflowed.set_result(None)
