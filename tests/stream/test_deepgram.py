import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from deepgram import DeepgramClient, DeepgramClientEnvironment
from websockets import InvalidStatus

from bench.speech import save, say, silence, to_pcm
from disfl_stream.levels import Level
from disfl_stream.outside_words import OutsideWords
from disfl_stream.server import deepgram
from disfl_stream.server.access import Access, Role
from disfl_stream.server.deepgram_results import Results, Wishes
from disfl_stream.settings import Settings
from disfl_stream.updates import Origin
from tests.support import (
    PATIENCE_S,
    SENTENCE,
    closing_of,
    get,
    keys,
    of_type,
    program,
    receive_until,
    server,
    socket_to,
    timed,
)

ACCESS = Access(b"a secret")
KEY = ACCESS.token("main", Role.SPEAK)
RAW = "encoding=linear16&sample_rate=16000"
DISFLUENT, CLEAN = (
    "I think, I think we should send the report today.",
    "I think we should send the report today.",
)
# The defaults of livekit-plugins-deepgram 1.8.9 and pipecat-ai 1.19.0.
LIVEKIT = (
    "model=nova-3&punctuate=true&smart_format=false&no_delay=true&interim_results=true&encoding=linear16"
    "&vad_events=true&sample_rate=16000&channels=1&endpointing=25&filler_words=true&profanity_filter=false"
    "&numerals=false&mip_opt_out=false&language=en-US"
)
PIPECAT = (
    "model=nova-3-general&language=en&detect_entities=false&diarize=false&dictation=false&numerals=false"
    "&interim_results=true&punctuate=true&smart_format=false&encoding=linear16&channels=1"
    "&multichannel=false&sample_rate=16000"
)


@pytest.fixture(scope="module")
def running():
    with server(access=ACCESS) as running:
        yield running


def listen(running, query):
    return socket_to(running, f"/v1/listen?{query}", additional_headers={"Authorization": f"Token {KEY}"})


def exchange(running, query, data, frame=3200):
    with listen(running, query) as client:
        for offset in range(0, len(data), frame):
            client.send(data[offset : offset + frame])
        client.send('{"type":"CloseStream"}')
        messages = receive_until(client, lambda message: message["type"] == "Metadata")
        assert closing_of(client).code == 1000
        return messages


def finals(messages):
    return [message for message in of_type(messages, "Results") if message["is_final"]]


def transcript(messages):
    return " ".join(
        filter(None, (result["channel"]["alternatives"][0]["transcript"] for result in finals(messages)))
    )


def test_the_official_python_sdk(running):
    url = f"ws://127.0.0.1:{running.port}"
    environment = DeepgramClientEnvironment(base=url, production=url, agent=url, agent_rest=url)
    options = {"encoding": "linear16", "sample_rate": 16000, "punctuate": "true", "interim_results": "true"}
    data = to_pcm(np.concatenate([say(DISFLUENT), silence(3)]))
    with DeepgramClient(api_key=KEY, environment=environment).listen.v1.connect(
        model="nova-3", utterance_end_ms=1000, vad_events="true", **options
    ) as connection:
        connection.send_keep_alive()
        connection.send_media(data)
        connection.send_close_stream()
        messages = [message.dict() for message in connection]
    assert transcript(messages) == CLEAN
    assert [message["type"] for message in messages if message["type"] != "Results"] == [
        "SpeechStarted",
        "UtteranceEnd",
        "Metadata",
    ]
    assert [result["speech_final"] for result in finals(messages)].count(True) == 1
    assert messages[-1]["sha256"] == hashlib.sha256(data).hexdigest()
    assert messages[-1]["duration"] == pytest.approx(len(data) / 32000, abs=0.01)


def test_the_official_javascript_sdk(running, tmp_path):
    for name in ("package.json", "listen.mjs"):
        shutil.copy(Path(__file__).with_name("deepgram_js") / name, tmp_path)
    subprocess.run(
        [program("npm"), "install", "--no-audit", "--no-fund"], cwd=tmp_path, check=True, capture_output=True
    )
    clip = save(tmp_path / "speech.webm", say(DISFLUENT), "libopus", 48000)
    arguments = [program("node"), "listen.mjs", f"ws://127.0.0.1:{running.port}", KEY, clip]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_S)
    assert transcript(map(json.loads, done.stdout.splitlines())) == CLEAN, done.stderr


@pytest.mark.parametrize("query", [LIVEKIT, PIPECAT])
def test_the_parameters_that_agent_frameworks_send(running, query):
    messages = exchange(running, query, to_pcm(say(DISFLUENT)))
    assert transcript(messages) == CLEAN
    assert not all(result["is_final"] for result in of_type(messages, "Results"))
    spans = [(result["start"], round(result["start"] + result["duration"], 3)) for result in finals(messages)]
    assert [start for start, _ in spans] == [0, *(end for _, end in spans[:-1])]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.webm", "libopus"), ("a.ogg", "libopus"), ("a.wav", "pcm_s16le")]
)
def test_a_container_is_captioned_while_it_arrives(running, tmp_path, name, codec):
    data = save(tmp_path / name, np.concatenate([say(SENTENCE), silence(2.5)]), codec, 48000).read_bytes()
    with listen(running, "model=nova-3") as client:
        for offset in range(0, len(data), 1000):
            client.send(data[offset : offset + 1000])
        messages = receive_until(client, lambda message: message.get("speech_final"))
    assert transcript(messages) == " ".join(keys(SENTENCE))


def test_finalize_answers_even_when_nothing_is_held_and_a_room_gets_the_text(running):
    with listen(running, f"{RAW}&room=main&punctuate=true&endpointing=false") as client:
        for data in (to_pcm(say(SENTENCE)), bytes(640)):
            client.send(data)
            client.send('{"type":"Finalize"}')
            messages = receive_until(client, lambda message: message["from_finalize"])
            assert transcript(messages) == (SENTENCE if len(data) > 640 else "")
            assert not any(message["speech_final"] for message in messages)
    assert get(running, f"/rooms/main/transcript.txt?token={KEY}")[2] == SENTENCE + "\n"


@pytest.mark.parametrize(
    ("level", "keeps_fillers", "expected"),
    [
        ("standard", False, "We need it."),
        ("standard", True, "Um, we need it."),
        ("verbatim", False, "Um, we we need it."),
    ],
)
def test_filler_words_keeps_the_fillers_only(level, keeps_fillers, expected):
    results = Results(Wishes(Level(level), keeps_fillers, True, False, True, False, None), {}, float)
    source = OutsideWords(Settings(), Origin())
    batches = [*(source.feed([word]) for word in timed("Um, we we need it.")), source.finish()]
    assert transcript([message for batch in batches for message in results.messages(batch)]) == expected


@pytest.mark.parametrize(
    "query", ["encoding=speex&sample_rate=8000", "encoding=linear16", f"{RAW}&channels=2&multichannel=true"]
)
def test_a_bad_request_is_refused_at_the_handshake(running, query):
    with pytest.raises(InvalidStatus) as refusal:
        listen(running, query)
    response = refusal.value.response
    assert response.status_code == 400
    assert response.headers["dg-error"]
    assert response.headers["dg-request-id"]


def test_close_codes(running, monkeypatch):
    with listen(running, "model=nova-3") as client:
        client.send(b"not audio " * 100)
        client.send('{"type":"CloseStream"}')
        close = closing_of(client)
        assert (close.code, close.reason) == (1008, "DATA-0000")
    monkeypatch.setattr(deepgram, "IDLE_S", 0.2)
    with listen(running, RAW) as client:
        close = closing_of(client)
        assert (close.code, close.reason) == (1011, "NET-0001")
