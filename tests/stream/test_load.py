"""Overload, faults and abuse. A scripted recogniser stands in where it must be slow or broken."""

import asyncio
import gc
import json
import random
import socket as sockets
import threading
import time
import tracemalloc
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from websockets import WebSocketException

from bench.speech import say, silence, to_pcm
from disfl_stream import Captioner, sources
from disfl_stream.audio_pipeline import AudioPipeline
from disfl_stream.room import Room
from disfl_stream.server.rooms import Limits
from disfl_stream.settings import Settings
from disfl_stream.updates import End, Gap
from tests.fakes import sound, use_script
from tests.support import (
    PATIENCE_S,
    SENTENCE,
    closing_of,
    final_text,
    final_words,
    get,
    of_type,
    receive_to_end,
    receive_until,
    server,
    socket_to,
    speak_words,
    wait_until,
)


def say_once(request):
    return SENTENCE if request.is_final and not request.committed else ""


def test_a_recogniser_slower_than_speech_skips_audio_and_says_so(monkeypatch):
    use_script(monkeypatch, say_once, delay_s=2.2)
    monkeypatch.setattr(sources, "MOST_LAG_S", 3.0)
    with server() as running, socket_to(running, "/rooms/a/audio") as sender:
        sender.recv(PATIENCE_S)
        began, sent_s = time.monotonic(), 0.0
        while "not captioned]" not in get(running, "/rooms/a/transcript.txt")[2]:
            assert sent_s < PATIENCE_S
            sender.send(to_pcm(sound(0.1)))
            sent_s += 0.1
            time.sleep(max(began + sent_s - time.monotonic(), 0))
        sender.send('{"type":"end"}')
        events = receive_to_end(sender)
    assert all(gap["start"] < gap["end"] and gap["reason"] for gap in of_type(events, "gap"))
    assert any(status["state"] == "behind" and status["lag"] >= 2 for status in of_type(events, "status"))
    assert of_type(events, "ack")[-1]["seconds"] == pytest.approx(sent_s, abs=0.1)


def test_lag_stays_bounded_through_five_minutes_of_a_simulated_clock(monkeypatch):
    engines = use_script(monkeypatch, say_once)
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(sources, "time", clock)
    room = Room()
    source = sources.AudioSource(AudioPipeline(Settings(tagger="crf"), room.join(None)), room)
    lags, skipped_s = [], 0.0
    while clock.now < 300:
        engines[0].requests.clear()
        updates = source._work()
        skipped_s += sum(gap.end - gap.start for gap in updates if isinstance(gap, Gap))
        lags.append(source.pipeline.lag_s)
        for _ in range(max(22 * len(engines[0].requests), 1)):  # A pass takes 2.2 s.
            clock.now += 0.1
            source.put(sound(0.1))
    assert max(lags) < sources.MOST_LAG_S + 3
    assert 0 < skipped_s < 250


def test_a_sender_that_was_behind_and_goes_mute_keeps_nobody_out(monkeypatch):
    use_script(monkeypatch, say_once, delay_s=1.2)
    with server() as running, socket_to(running, "/rooms/a/audio") as muted:
        muted.recv(PATIENCE_S)
        deadline = time.monotonic() + PATIENCE_S
        while "disfl_lag_seconds 0." in get(running, "/metrics")[2]:
            assert time.monotonic() < deadline
            muted.send(to_pcm(sound(0.1)))
            time.sleep(0.1)
        receive_until(muted, lambda event: event.get("state") == "no_sound")
        assert "disfl_lag_seconds 0.0\n" in get(running, "/metrics")[2]
        with socket_to(running, "/rooms/b/audio") as newcomer:
            assert json.loads(newcomer.recv(PATIENCE_S))["type"] == "hello"


def test_an_upload_shares_its_core(monkeypatch):
    engines = use_script(monkeypatch, say_once, delay_s=0.05)
    monkeypatch.setattr(sources.AudioSource, "_cores", sources._Cores(1))
    room, done = Room(), []
    room.follow(lambda updates: done.extend(each.origin.speaker for each in updates if isinstance(each, End)))
    for name, seconds in (("upload", 60), ("speaker", 3)):
        source = sources.AudioSource(AudioPipeline(Settings(tagger="crf"), room.join(name)), room)
        source.put(sound(seconds))
        source.end()
        source.start()
        wait_until(lambda: engines[0].requests)
    wait_until(lambda: len(done) == 2)
    assert done == ["speaker", "upload"]


def test_an_hour_uploaded_without_reading_loses_nothing(monkeypatch):
    use_script(monkeypatch, say_once)
    monkeypatch.setattr(sources, "MOST_LAG_S", 1.0)
    minute = to_pcm(np.concatenate([sound(1.2), silence(58.8)]))
    with server() as running, socket_to(running, "/rooms/a/audio?language=pt", ping_interval=None) as sender:
        sender.recv_flow_control.acquire()  # The client stops reading its socket.
        for _ in range(60):
            sender.send(minute)
        sender.send('{"type":"end"}')
        sender.recv_flow_control.release()
        events = receive_to_end(sender)
        assert get(running, "/rooms/a/transcript.txt")[2].count(SENTENCE) == 60
    assert not of_type(events, "gap")
    assert [round(turn["start"] / 60) for turn in of_type(events, "turn")] == list(range(60))


def test_memory_and_message_size_level_off(monkeypatch):
    use_script(monkeypatch, say_once)
    captioner, utterance = Captioner(tagger="crf"), np.concatenate([sound(1.2), silence(1.8)])

    def largest_message(times):
        return max(len(json.dumps(event)) for _ in range(times) for event in captioner.feed(utterance))

    tracemalloc.start()
    early_size = largest_message(220)
    early, _ = tracemalloc.get_traced_memory()
    late_size = largest_message(200)
    gc.collect()
    late, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert late - early < 200_000
    assert late_size < 1.1 * early_size


def test_an_exception_in_one_stream_spares_the_others(monkeypatch, caplog):
    def fail(request):
        if request.is_final:
            raise RuntimeError("private words")
        return "Please send"

    use_script(monkeypatch, fail)
    with server() as running, socket_to(running, "/rooms/a/audio") as broken:
        broken.send(to_pcm(sound(1)))
        events = receive_to_end(broken)
        assert of_type(events, "error")[0]["code"] == "source_failed"
        assert final_text(events).startswith("Please")
        assert of_type(events, "words")[-1]["settled"] == len(final_words(events))
        assert closing_of(broken).code == 1011
        assert final_text(speak_words(running, "a", SENTENCE)) == SENTENCE
    assert "RuntimeError" in caplog.text
    assert "private words" not in caplog.text


@pytest.mark.parametrize(
    ("limits", "path", "cause"),
    [
        (Limits(audio_sources=2), "/rooms/a/audio", "no CPU for more"),
        (Limits(sources=2), "/rooms/a/words", "2 sources"),
        (Limits(viewers=2), "/rooms/a", "2 viewers"),
        (Limits(rooms=2), "/rooms/a{}", "2 rooms"),
    ],
)
def test_one_too_many_is_told_why(limits, path, cause):
    with server(limits=limits) as running:
        with ExitStack() as stack:
            for number in range(3):
                client = stack.enter_context(socket_to(running, path.format(number)))
                first = json.loads(client.recv(PATIENCE_S))
            assert (first["code"], closing_of(client).code) == ("full", 1013)
            assert cause in first["message"]
        wait_until(lambda: not running.rooms.by_name)


def bad_value(rng, depth=0):
    choices = [
        None,
        True,
        -1,
        2**70,
        1e308,
        float("nan"),
        0.5,
        3,
        "",
        "words",
        "\ud800",
        "\x1b[2J",
        "x" * 300,
    ]
    if depth > 2 or rng.random() < 0.5:
        return rng.choice(choices)
    if rng.random() < 0.5:
        return [bad_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return {name: bad_value(rng, depth + 1) for name in rng.sample(["text", "start", "end", "type"], 3)}


def bad_message(rng):
    message = {
        name: bad_value(rng) for name in rng.sample(["words", "from", "committed", "type"], rng.randint(1, 4))
    }
    text = json.dumps(message | ({"type": "words"} if rng.random() < 0.7 else {}))
    return rng.choice([text, text, text, text[: rng.randrange(len(text))], b"\xff" * rng.randrange(1, 40)])


def bad_request(rng):
    parts = [
        "rooms",
        "a",
        "audio",
        "words",
        "transcript.txt",
        "v1",
        "listen",
        "viewer",
        "..",
        "%00",
        "%ff",
        "x" * 99,
    ]
    names = [
        "level",
        "since",
        "token",
        "room",
        "encoding",
        "sample_rate",
        "language",
        "endpointing",
        "keywords",
    ]
    values = ["", "-1", "9" * 5000, "%00", "%ff", "%C2%B2", "linear16", "../../x"]
    path = (
        "/".join(rng.choices(parts, k=rng.randrange(4)))
        if rng.random() < 0.4
        else rng.choice(["v1/listen", "rooms/a", "rooms/a/transcript.srt"])
    )
    query = "&".join(f"{rng.choice(names)}={rng.choice(values)}" for _ in range(rng.randrange(3)))
    header = rng.choice(
        ["", "Origin: \xff\r\n", "Host: [\r\n", "Authorization:\r\n", "Upgrade: websocket\r\n", "\x00"]
    )
    return f"GET /{path}?{query} HTTP/1.1\r\nHost: localhost\r\n{header}\r\n".encode("latin-1")


def test_ten_thousand_bad_messages_and_requests_beside_a_healthy_stream(caplog):
    rng, speech = random.Random(0), to_pcm(np.tile(np.concatenate([say(SENTENCE), silence(1)]), 2))
    with server() as running, socket_to(running, "/rooms/healthy/audio") as healthy:
        healthy.send(speech)
        for path in ("/rooms/a/words", "/rooms/a/audio?encoding=f32le"):
            with socket_to(running, path) as abuser:
                for _ in range(4500):
                    abuser.send(bad_message(rng))
                abuser.send('{"type":"end"}')
                codes = [error["code"] for error in of_type(receive_to_end(abuser), "error")]
                assert len(codes) > 4000
                assert "source_failed" not in codes
        for _ in range(1000):
            with sockets.create_connection(("127.0.0.1", running.port), PATIENCE_S) as client:
                client.sendall(request := bad_request(rng))
                with suppress(ConnectionResetError):
                    assert not client.recv(12).endswith(b"500"), request
        healthy.send('{"type":"end"}')
        assert final_text(receive_to_end(healthy)) == f"{SENTENCE} {SENTENCE}"
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_thousand_dropped_connections_leave_nothing_behind():
    paths = ["/rooms/r{}", "/rooms/r{}/audio", "/rooms/r{}/words", "/v1/listen?room=r{}"]
    with server(limits=Limits(audio_sources=500)) as running:

        def held():
            threads = [
                thread for thread in threading.enumerate() if thread.name.startswith(("source", "container"))
            ]
            return (
                len(threads),
                len(asyncio.all_tasks(running._loop)),
                len(running.rooms.by_name),
                psutil.Process().num_fds(),
            )

        before = held()
        for number in range(1000):
            with (
                socket_to(running, paths[number % 4].format(number)) as client,
                suppress(OSError, WebSocketException),
            ):
                client.send(b"\x00" * 64)
                client.socket.shutdown(sockets.SHUT_RDWR)
        wait_until(lambda: all(now <= then for now, then in zip(held(), before, strict=True)))
