"""Decodes a container, such as a browser's WebM, while it is still arriving."""

import asyncio
import threading
from collections.abc import Callable

from disfl_stream.acoustic.errors import InputError
from disfl_stream.inputs.media import Media
from disfl_stream.sources import AudioSource

_MOST_WAITING_BYTES = 1 << 20
_POLL_S = 0.01


class ContainerDecoder:
    """FFmpeg pulls its input, so it gets a thread. `fail` is called on the event loop."""

    def __init__(self, source: AudioSource, fail: Callable[[], None]) -> None:
        self._source = source
        self._loop = asyncio.get_running_loop()
        self._fail = fail
        self._waiting = bytearray()
        self._changed = threading.Condition()
        self._is_closed = self._is_starved = False
        self._thread = threading.Thread(target=self._decode, name="container", daemon=True)
        self._thread.start()

    async def write(self, data: bytes) -> None:
        with self._changed:
            self._waiting += data
            self._changed.notify()
        await self._until(lambda: len(self._waiting) < _MOST_WAITING_BYTES)

    async def drain(self) -> None:
        await self._until(lambda: self._is_starved and not self._waiting)

    async def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        await self._until(lambda: False)

    def read(self, size: int, /) -> bytes:
        with self._changed:
            self._is_starved = True
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            self._is_starved = False
            data = bytes(self._waiting[:size])
            del self._waiting[:size]
            return data

    async def _until(self, condition: Callable[[], bool]) -> None:
        while self._thread.is_alive() and not condition():
            await asyncio.sleep(_POLL_S)

    def _decode(self) -> None:
        try:
            for samples in Media(self, "The stream").samples():
                self._source.put_when_room(samples)
        except InputError:
            # A stream that is closed in the middle of a packet is no fault.
            if not (self._is_closed and self._source.pipeline.now > self._source.pipeline.origin.joined_s):
                self._loop.call_soon_threadsafe(self._fail)
