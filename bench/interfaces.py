"""The ways in that `live` does not time: Deepgram's protocol, another recogniser's words, and Python."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial

from websockets.sync.client import connect

from bench.client import Deepgram, stream
from bench.clips import Clip
from bench.load import SERVE, meeting
from bench.processes import seconds_of, served
from bench.scoring import Figures, delays, spread
from disfl_stream import Captioner, clean
from disfl_stream.acoustic.samples import to_samples

_TALK_S = 45
_LINE_WORDS = 12
_FEED_S = 0.02


def measure_interfaces(clips: Sequence[Clip]) -> Figures:
    talk = meeting(clips, _TALK_S)
    texts = [word.text for clip in clips for word in clip.words]
    with served(SERVE) as (server, _):
        url = f"ws://127.0.0.1:{server.port}"
        listen = f"{url}/v1/listen?encoding=linear16&sample_rate=16000&interim_results=true"
        figures = {
            "deepgram": delays([talk], [asyncio.run(stream(listen, talk.samples, Deepgram()))]),
            "words_reply_s": _time_words(f"{url}/rooms/words/words", texts),
        }
    lines = [" ".join(texts[at : at + _LINE_WORDS]) for at in range(0, len(texts), _LINE_WORDS)]
    first, *others = (seconds_of(partial(clean, line)) for line in lines)
    figures["clean_s"] = {"first": round(first, 2), "later": spread(others)}
    captioner, size = Captioner(), to_samples(_FEED_S)
    feeds = [
        seconds_of(partial(captioner.feed, talk.samples[at : at + size]))
        for at in range(0, len(talk.samples), size)
    ]
    figures["captioner"] = {
        "s_per_audio_s": round(sum(feeds) / talk.seconds, 3),
        "slowest_feed_s": round(max(feeds), 3),
    }
    return figures


def _time_words(url: str, texts: Sequence[str]) -> Figures:
    """From sending one word until it comes back with its label."""
    with connect(url, proxy=None) as socket:

        def send(index: int) -> None:
            socket.send(json.dumps({"type": "words", "words": [{"text": texts[index]}]}))
            while True:
                event = json.loads(socket.recv(30))
                if event["type"] == "words" and event["from"] + len(event["words"]) > index:
                    return

        return spread([seconds_of(partial(send, index)) for index in range(len(texts))])
