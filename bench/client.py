"""The real-time client that every system is measured with."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any, Protocol

import numpy as np
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from bench.scoring import Timeline
from bench.speech import silence, to_pcm
from disfl_stream.acoustic.samples import Floats, to_samples

FRAME_S = 0.04
TAIL_S = 3.0  # of silence, so that the last words settle as they would in a meeting


class Dialect(Protocol):
    goodbye: str | bytes

    def read(self, message: dict[str, Any], now: float, timeline: Timeline) -> bool:
        """Note a message, and say whether it is the last."""


class Ours:
    goodbye: str | bytes = '{"type":"end"}'

    def read(self, message: dict[str, Any], now: float, timeline: Timeline) -> bool:
        if message["type"] == "words":
            timeline.update(
                now, message["from"], [word["text"] for word in message["words"]], message["settled"]
            )
            timeline.ends[message["from"] :] = [word["end"] for word in message["words"]]
        elif message["type"] == "caption" and message["done"]:
            timeline.caption += " " + message["settled"]
        elif message["type"] in ("turn", "gap", "error", "status"):
            timeline.events.append((now, message))
        return message["type"] in ("end", "error")


class Deepgram:
    """Its final results are settled, and an interim one replaces all that follows them."""

    goodbye: str | bytes = '{"type":"CloseStream"}'

    def read(self, message: dict[str, Any], now: float, timeline: Timeline) -> bool:
        if message["type"] == "Results":
            words, settled = (
                message["channel"]["alternatives"][0]["transcript"].split(),
                len(timeline.settled_at),
            )
            timeline.update(now, settled, words, settled + len(words) * message["is_final"])
        return message["type"] == "Metadata"


async def stream(url: str, samples: Floats, dialect: Dialect, speed: float = 1.0) -> Timeline:
    """Each frame is sent when its last sample has been spoken."""
    timeline, data = Timeline(), to_pcm(np.concatenate([samples, silence(TAIL_S)]))
    size = 2 * to_samples(FRAME_S)
    async with connect(url, proxy=None, ping_interval=None, max_size=None, compression=None) as socket:
        began = time.monotonic()

        async def speak() -> None:
            with suppress(ConnectionClosed):
                for count, offset in enumerate(range(0, len(data), size), 1):
                    await asyncio.sleep(began + count * FRAME_S / speed - time.monotonic())
                    await socket.send(data[offset : offset + size])
                await socket.send(dialect.goodbye)

        speaking = asyncio.create_task(speak())
        async for message in socket:
            if dialect.read(json.loads(message), time.monotonic() - began, timeline):
                break
        speaking.cancel()
    return timeline
