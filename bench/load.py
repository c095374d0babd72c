"""Many speakers, many viewers, and long meetings."""

import asyncio
import json
import math
import time
from collections.abc import Sequence
from http.client import HTTPResponse
from itertools import cycle, islice
from socket import SO_RCVBUF, SOL_SOCKET, create_connection

import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from bench.client import Ours, stream
from bench.clips import Clip, Said
from bench.processes import COMMAND, Measured, seconds_of, served
from bench.scoring import Figures, Timeline, delays, errors, spread
from disfl_stream.acoustic.samples import to_samples
from disfl_stream.server.app import REQUEST_TIMEOUT_S

SERVE = [*COMMAND, "--serve"]
VIEWERS = 200
WORDS_PER_S = 2.5
_DOWNLOAD_PIECES = 100


def meeting(clips: Sequence[Clip], seconds: float, first: int = 0) -> Clip:
    """The clips in turn, over and over."""
    parts, words, length = [], [], 0.0
    for clip in islice(cycle(clips), first, None):
        if length >= seconds:
            break
        words += [Said(word.text, (word.end or 0) + length, word.label) for word in clip.words]
        parts.append(clip.samples)
        length += clip.seconds
    return Clip(
        "meeting",
        np.concatenate(parts)[: to_samples(seconds)],
        tuple(word for word in words if (word.end or 0) < seconds),
    )


def measure_speakers(clips: Sequence[Clip], counts: Sequence[int], seconds: float) -> Figures:
    with served(SERVE) as (server, _):
        return {str(count): asyncio.run(_crowd(server, clips, count, seconds)) for count in counts}


async def _crowd(server: Measured, clips: Sequence[Clip], count: int, seconds: float) -> Figures:
    meetings = [meeting(clips, seconds, first) for first in range(len(clips))]
    talks = list(islice(cycle(meetings), count))

    async def talk(number: int) -> Timeline:
        await asyncio.sleep(3 * number / count)
        return await stream(
            f"ws://127.0.0.1:{server.port}/rooms/{count}-{number}/audio", talks[number].samples, Ours()
        )

    talking = asyncio.gather(*map(talk, range(count)))
    health = []
    while not talking.done():
        health.append(await asyncio.to_thread(seconds_of, lambda: server.get("/healthz")))
        await asyncio.sleep(0.5)
    timelines = talking.result()
    events = [event for timeline in timelines for _, event in timeline.events]
    admitted = [index for index, timeline in enumerate(timelines) if timeline.words]
    if seconds <= sum(clip.seconds for clip in clips):
        waits = delays([talks[index] for index in admitted], [timelines[index] for index in admitted])
    else:  # The speech repeats, so a word could be matched with the reference's round before.
        late = [at - end for each in timelines for at, end in zip(each.settled_at, each.ends, strict=True)]
        waits = {"settled_s": spread(late)}
    return {
        **waits,
        "admitted": len(admitted),
        "told_why": sum(event.get("code") == "full" for event in events),
        "skipped_s": round(
            sum(event["end"] - event["start"] for event in events if event["type"] == "gap"), 1
        ),
        "slowest_health_s": round(max(health), 3),
        "peak_mb": round(server.peak_mb),
    }


def measure_viewers(clips: Sequence[Clip]) -> Figures:
    with served(SERVE) as (server, _):
        return {name: asyncio.run(_audience(server, clips[0], name)) for name in ("all_read", "one_stalls")}


async def _audience(server: Measured, clip: Clip, room: str) -> Figures:
    """For each caption, the time from the first viewer's receiving it to the last's."""
    url = f"ws://127.0.0.1:{server.port}/rooms/{room}"
    sockets = [await connect(url, proxy=None) for _ in range(VIEWERS + (room == "one_stalls"))]
    for stalled in sockets[VIEWERS:]:
        stalled.transport.pause_reading()

    async def watch(socket: ClientConnection) -> list[float]:
        times = []
        while '"type":"end"' not in (message := await socket.recv(decode=True)):
            times += [time.monotonic()] * ('"type":"caption"' in message)
        return times

    _, *arrivals = await asyncio.gather(
        stream(f"{url}/audio", clip.samples[: to_samples(15)], Ours()), *map(watch, sockets[:VIEWERS])
    )
    for socket in sockets:
        socket.transport.abort()
    return spread(np.ptp(arrivals, axis=0).tolist())


def measure_long_speech(clips: Sequence[Clip], minutes: float = 60) -> Figures:
    """Uploaded as fast as the server takes it, so the time for each tenth stands for delay."""
    talk = meeting(clips, 60 * minutes)
    with served(SERVE) as (server, _):
        marks: list[tuple[float, float]] = []

        class Marking(Ours):
            def read(self, message: dict, now: float, timeline: Timeline) -> bool:
                if message["type"] == "ack" and message["seconds"] >= talk.seconds * (len(marks) + 1) / 6:
                    marks.append((server.cpu_s, server.memory_mb))
                return super().read(message, now, timeline)

        timeline = asyncio.run(
            stream(f"ws://127.0.0.1:{server.port}/rooms/long/audio", talk.samples, Marking(), math.inf)
        )
        edits, words = errors(talk.text(), " ".join(timeline.words))
        is_whole = _download_slowly(server).split() == timeline.caption.split()
    return _growth(marks) | {
        "word_error_rate": round(100 * edits / words, 1),
        "transcript_is_whole": is_whole,
    }


def measure_long_words(clips: Sequence[Clip], hours: float = 10) -> Figures:
    with served(SERVE) as (server, _):
        return asyncio.run(
            _dictate(
                server, [word.text for clip in clips for word in clip.words], int(hours * 3600 * WORDS_PER_S)
            )
        )


async def _dictate(server: Measured, texts: Sequence[str], count: int) -> Figures:
    words = [
        {"text": text, "start": at / WORDS_PER_S, "end": (at + 0.8) / WORDS_PER_S}
        for at, text in enumerate(islice(cycle(texts), count))
    ]
    timeline, marks, dialect = Timeline(), [], Ours()
    async with connect(
        f"ws://127.0.0.1:{server.port}/rooms/long/words", proxy=None, ping_interval=None
    ) as socket:

        async def send() -> None:
            for offset in range(0, count, 25):
                await socket.send(json.dumps({"type": "words", "words": words[offset : offset + 25]}))
            await socket.send(dialect.goodbye)

        sending = asyncio.create_task(send())
        while not dialect.read(json.loads(await socket.recv()), 0.0, timeline):
            if len(timeline.settled_at) >= count * (len(marks) + 1) / 60:
                marks.append((server.cpu_s, server.memory_mb))
        await sending
    is_whole = _download_slowly(server).split() == timeline.caption.split()
    return _growth(marks) | {"transcript_is_whole": is_whole and len(timeline.words) == count}


def _download_slowly(server: Measured) -> str:
    """The long room's transcript, through a small buffer, over longer than the server waits for a request."""
    with create_connection(("127.0.0.1", server.port)) as client:
        client.setsockopt(SOL_SOCKET, SO_RCVBUF, 1 << 14)
        client.sendall(b"GET /rooms/long/transcript.txt HTTP/1.1\r\nHost: localhost\r\n\r\n")
        response = HTTPResponse(client)
        response.begin()
        pieces, size = [], response.length // _DOWNLOAD_PIECES + 1
        while piece := response.read(size):
            pieces.append(piece)
            time.sleep(2 * REQUEST_TIMEOUT_S / _DOWNLOAD_PIECES)
    return b"".join(pieces).decode()


def _growth(marks: Sequence[tuple[float, float]]) -> Figures:
    """From marks ten minutes of meeting apart."""
    cpu_s, memory_mb = np.array(marks).T
    first, last = np.array_split(np.diff(cpu_s), 2)
    return {
        "memory_growth_mb": round(memory_mb.max() - memory_mb[0], 1),
        "cpu_s_per_ten_minutes": {"first_half": round(first.mean(), 2), "second_half": round(last.mean(), 2)},
    }
