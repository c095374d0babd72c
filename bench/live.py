"""One speaker in real time over a websocket: delay, cost and accuracy, for us and for the peer."""

import asyncio
import json
import time
from collections.abc import Sequence

import numpy as np
from websockets.sync.client import connect

from bench import peer
from bench.client import TAIL_S, Dialect, Ours, stream
from bench.clips import Clip
from bench.processes import COMMAND, Measured, served
from bench.scoring import Figures, Timeline, accuracy, delays, spread
from bench.speech import to_pcm
from disfl_stream.acoustic.samples import to_samples

QUIET_S = 10


def measure_ours(clips: Sequence[Clip], model: str, language: str = "en") -> Figures:
    with served([*COMMAND, "--serve", "--model", model, "--language", language]) as (server, start_s):
        url = f"ws://127.0.0.1:{server.port}/rooms/{{}}/audio"
        figures, timelines = _measure(server, url, clips, Ours())
        return figures | {
            "start_s": start_s,
            "turn_s": spread(
                [
                    now - event["end"]
                    for each in timelines
                    for now, event in each.events
                    if event["type"] == "turn"
                ]
            ),
            "flush_s": spread(
                [_flush_delay(url.format(f"flush{number}"), clip) for number, clip in enumerate(clips)]
            ),
            "quiet_cpu": _quiet_cost(server, url.format("quiet")),
        }


def measure_peer(clips: Sequence[Clip], model: str, options: str = peer.BEST_OPTIONS) -> Figures:
    with served(peer.command(model, options), peer.HEALTH) as (server, start_s):
        figures, _ = _measure(server, f"ws://127.0.0.1:{server.port}/asr", clips, peer.WhisperLiveKit())
        return figures | {"start_s": start_s}


def _measure(
    server: Measured, url: str, clips: Sequence[Clip], dialect: Dialect
) -> tuple[Figures, list[Timeline]]:
    cpu_before = server.cpu_s
    timelines = [
        asyncio.run(stream(url.format(number), clip.samples, dialect)) for number, clip in enumerate(clips)
    ]
    return {
        **delays(clips, timelines),
        **accuracy(clips, [" ".join(each.words) for each in timelines], [each.caption for each in timelines]),
        "cpu": round((server.cpu_s - cpu_before) / sum(clip.seconds for clip in clips), 3),
        "peak_mb": round(server.peak_mb),
    }, timelines


def _flush_delay(url: str, clip: Clip) -> float:
    """From a flush that follows a clip's tenth word at once, until the turn."""
    end_s = clip.words[min(10, len(clip.words) - 1)].end or clip.seconds
    with connect(f"{url}?turn_pause=60", proxy=None) as socket:
        socket.send(to_pcm(clip.samples[: to_samples(max(end_s - 0.3, 0))]))
        time.sleep(1)
        socket.send(to_pcm(clip.samples[to_samples(max(end_s - 0.3, 0)) : to_samples(end_s)]))
        socket.send('{"type":"flush"}')
        began = time.monotonic()
        while json.loads(socket.recv(30))["type"] != "turn":
            pass
        return time.monotonic() - began


def _quiet_cost(server: Measured, url: str) -> float:
    room_tone = np.random.default_rng(0).normal(0, 0.002, to_samples(QUIET_S)).astype(np.float32)
    cpu_before = server.cpu_s
    asyncio.run(stream(url, room_tone, Ours()))
    return round((server.cpu_s - cpu_before) / (QUIET_S + TAIL_S), 3)
