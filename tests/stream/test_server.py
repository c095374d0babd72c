import json
import socket as sockets
import time
from contextlib import ExitStack

import av
import numpy as np
import pytest
import soxr

from bench.speech import say, silence, to_pcm
from disfl_stream.server import app, rooms, viewers
from disfl_stream.server.rooms import Limits
from disfl_stream.transcripts.reading import read_transcript
from tests.support import (
    PATIENCE_S,
    SENTENCE,
    STORY,
    closing_of,
    final_text,
    final_words,
    get,
    keys,
    of_type,
    receive_to_end,
    receive_until,
    server,
    socket_to,
    speak_words,
    timed,
    wait_until,
)


@pytest.fixture(scope="module")
def running():
    with server() as running:
        yield running


def send_audio(running, path, data, frame=3200):
    with socket_to(running, path) as sender:
        for offset in range(0, len(data), frame):
            sender.send(data[offset : offset + frame])
        sender.send('{"type":"end"}')
        events = receive_to_end(sender)
        assert closing_of(sender).code == 1000
        return events


def words_message(text, start=0.0):
    return json.dumps({"type": "words", "words": timed(text, start)})


def test_a_sender_gets_every_event_and_acks_for_all_its_audio(running):
    events = send_audio(running, "/rooms/one/audio?speaker=Ann", to_pcm(say(SENTENCE)), frame=333)
    assert events[0] | {"epoch": 0} == {
        "type": "hello",
        "version": 1,
        "room": "one",
        "epoch": 0,
        "level": "standard",
    }
    assert final_text(events) == SENTENCE
    assert [(turn["speaker"], turn["text"]) for turn in of_type(events, "turn")] == [("Ann", SENTENCE)]
    acks = [event["seconds"] for event in of_type(events, "ack")]
    assert acks == sorted(acks)
    assert acks[-1] == pytest.approx(len(say(SENTENCE)) / 16000, abs=0.05)


def mulaw(samples):
    codec = av.CodecContext.create("pcm_mulaw", "w")
    codec.sample_rate, codec.layout, codec.format = 8000, "mono", "s16"
    frame = av.AudioFrame.from_ndarray(
        (soxr.resample(samples, 16000, 8000)[None] * 32767).astype(np.int16), "s16", "mono"
    )
    frame.sample_rate = 8000
    return b"".join(map(bytes, codec.encode(frame)))


def right_channel_only(samples):
    wide = soxr.resample(samples, 16000, 48000)
    return np.stack([np.zeros_like(wide), wide], axis=1).astype("<f4").tobytes()


@pytest.mark.parametrize(
    ("query", "encode", "frame"),
    [
        ("encoding=mulaw&sample_rate=8000", mulaw, 160),
        ("encoding=f32le&sample_rate=48000&channels=2", right_channel_only, 4063),
    ],
)
def test_other_formats_give_the_same_words_and_times(running, query, encode, frame):
    samples = np.concatenate([silence(1), say(SENTENCE)])
    plain = final_words(send_audio(running, f"/rooms/plain{frame}/audio", to_pcm(samples)))
    other = final_words(send_audio(running, f"/rooms/other{frame}/audio?{query}", encode(samples), frame))
    assert [word["text"] for word in other] == [word["text"] for word in plain]
    assert [word["start"] for word in other] == pytest.approx([word["start"] for word in plain], abs=0.15)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/audio?encoding=mp3", "Unknown encoding 'mp3'"),
        ("/audio?sample_rate=fast", "whole number"),
        ("/audio?channels=999", "channels"),
        ("/audio?language=../x", "Unknown language"),
        ("/audio?speaker=%1B%5B2J", "control character"),
        (f"/audio?speaker={'x' * 101}", "longer than"),
        ("/audio?" + "keyterm=Kubernetes&" * 100, "key terms"),
        ("/words?turn_pause=nan", "seconds"),
        ("?level=spotless", "Unknown level"),
    ],
)
def test_a_bad_query_is_refused_with_its_reason(running, path, cause):
    with socket_to(running, f"/rooms/refused{path}") as client:
        error = json.loads(client.recv(PATIENCE_S))
        assert (error["type"], closing_of(client).code) == ("error", 1008)
        assert cause in error["message"]
    wait_until(lambda: "refused" not in running.rooms.by_name)


def test_a_bad_message_gets_an_error_and_the_stream_goes_on(running):
    bad = [
        "{",
        "[]",
        '{"type":"dance"}',
        "[" * 100_000,
        b"audio",
        '{"type":"words","words":[1]}',
        " " * (2 << 20),
    ]
    with socket_to(running, "/rooms/bad/words") as sender:
        for message in [*bad, words_message("Still here."), '{"type":"end"}']:
            sender.send(message)
        events = receive_to_end(sender)
    assert len(of_type(events, "error")) == len(bad)
    assert final_text(events) == "Still here."


def test_twenty_viewers_and_a_latecomer_share_one_source(running):
    with ExitStack() as stack:
        early = [stack.enter_context(socket_to(running, "/rooms/many")) for _ in range(19)]
        sender = stack.enter_context(socket_to(running, "/rooms/many/words"))
        sender.send(words_message("Good morning. Um, the plan is ready for the"))
        receive_until(sender, lambda event: event.get("line") == 1)
        late = stack.enter_context(socket_to(running, "/rooms/many"))
        current = receive_until(late, lambda event: event["type"] == "caption")
        sender.send(words_message("board.", 2.7))
        sender.send('{"type":"end"}')
        seen = [receive_to_end(viewer) for viewer in early]
        assert {final_text(events) for events in seen} == {"Good morning. The plan is ready for the board."}
        assert not of_type(seen[0], "words") + of_type(seen[0], "ack")
        assert [event["type"] for event in current] == ["hello", "status", "caption"]
        assert final_text(current + receive_to_end(late)) == "The plan is ready for the board."


def test_a_subscriber_chooses_its_level_its_format_and_where_to_resume(running):
    epoch = speak_words(running, "past", "Um, good morning. The plan is ready. Thank you.")[0]["epoch"]

    def replayed(query):
        with socket_to(running, f"/rooms/past?{query}") as viewer:
            return receive_until(viewer, lambda event: event.get("line") == 2)

    assert final_text(replayed("since=0&level=verbatim")) == "Um, good morning. The plan is ready. Thank you."
    assert final_text(replayed(f"epoch={epoch}&since=2")) == "Thank you."
    assert final_text(replayed("epoch=older&since=2")) == "Good morning. The plan is ready. Thank you."
    assert len(final_words(replayed("since=0&words=1"))) == 9
    with socket_to(running, "/rooms/past?since=0&format=text") as viewer:
        assert viewer.recv(PATIENCE_S) == "Good morning."


def test_sources_share_the_rooms_clock_and_line_numbers(running):
    speak_words(running, "two", "Shall we start now?", "speaker=Ann")
    (second,) = [
        event
        for event in of_type(speak_words(running, "two", "Yes.", "speaker=Bo"), "caption")
        if event["done"]
    ]
    assert (second["source"], second["line"]) == (1, 1)
    assert second["start"] >= 1.2
    assert get(running, "/rooms/two/transcript.txt")[2].split("\n\n") == [
        "Ann: Shall we start now?",
        "Bo: Yes.\n",
    ]
    assert "<v Bo>Yes." in get(running, "/rooms/two/transcript.vtt")[2]
    assert (
        final_text(map(json.loads, get(running, "/rooms/two/transcript.jsonl")[2].splitlines()))
        == "Shall we start now? Yes."
    )
    assert (
        get(running, "/rooms/two/transcript.doc")[0] == get(running, "/rooms/none/transcript.txt")[0] == 404
    )


def test_a_downloaded_log_states_each_sources_language(running):
    speak_words(running, "lisbon", "Eu vi um carro.", "language=pt")
    log = get(running, "/rooms/lisbon/transcript.jsonl")[2].encode()
    assert [said.speaker.language for said in read_transcript(log, "a.jsonl").utterances] == ["pt"]


def test_a_muted_senders_last_words_settle_and_flush_ends_a_turn(running):
    with socket_to(running, "/rooms/muted/audio") as sender:
        sender.send(to_pcm(say("Thank you.")))
        assert receive_until(sender, lambda event: event["type"] == "turn")[-1]["text"] == "Thank you."
    with socket_to(running, "/rooms/flushed/audio?turn_pause=60") as sender:
        sender.send(to_pcm(say("Thank you.")))
        sender.send('{"type":"flush"}')
        assert receive_until(sender, lambda event: event["type"] == "turn")[-1]["text"] == "Thank you."


def test_idle_and_vanishing_senders_free_their_places():
    with server(limits=Limits(idle_s=1.5)) as running, socket_to(running, "/rooms/a") as viewer:
        with socket_to(running, "/rooms/b/audio") as kept, socket_to(running, "/rooms/b/audio") as silent:
            while silent.close_code is None:
                kept.send('{"type":"keepalive"}')
                time.sleep(0.1)
            assert "Nothing arrived" in closing_of(silent).reason
            kept.send(to_pcm(say(SENTENCE)))
            kept.send('{"type":"end"}')
            assert final_text(receive_to_end(kept)) == SENTENCE
        with socket_to(running, "/rooms/a/audio") as vanishing:
            vanishing.send(to_pcm(say(SENTENCE)[:18000]))
            vanishing.ping().wait(PATIENCE_S)
            vanishing.socket.shutdown(sockets.SHUT_RDWR)
        assert keys(final_text(receive_to_end(viewer)))[:3] == ["please", "send", "the"]
        wait_until(lambda: "disfl_streams 0.0" in get(running, "/metrics")[2])


def stalled_client(running, path):
    """Opens a websocket, and never reads from it."""
    client = sockets.socket()
    client.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 1024)
    client.connect(("127.0.0.1", running.port))
    headers = (
        "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: "
        + "A" * 22
        + "=="
    )
    client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n".encode())
    return client


def test_a_viewer_that_stops_reading_is_dropped_and_delays_nobody(monkeypatch):
    monkeypatch.setattr(viewers, "MOST_WAITING_UPDATES", 400)
    with (
        server() as running,
        stalled_client(running, "/rooms/slow?words=1"),
        socket_to(running, "/rooms/slow") as reader,
    ):
        wait_until(lambda: len(running.rooms.by_name["slow"].followers) == 2)
        with socket_to(running, "/rooms/slow/words?language=pt") as sender:
            rounds = 0
            while len(running.rooms.by_name["slow"].followers) == 2:
                sender.send(words_message(f"{STORY} " * 5, 100 * rounds))
                sender.send('{"type":"flush"}')
                receive_until(reader, lambda event: event["type"] == "turn")
                rounds += 1
                assert rounds < 2000
            sender.send(words_message("Done.", 100 * rounds))
            sender.send('{"type":"end"}')
            assert final_text(receive_to_end(reader)) == "Done."


def test_a_long_transcript_is_whole_when_downloaded_slowly(running, monkeypatch):
    monkeypatch.setattr(app, "REQUEST_TIMEOUT_S", 0.5)
    for _ in range(5):
        speak_words(running, "long", f"{STORY} " * 150, "language=pt")
    with sockets.create_connection(("127.0.0.1", running.port)) as client:
        client.sendall(b"GET /rooms/long/transcript.jsonl HTTP/1.1\r\nHost: localhost\r\n\r\n")
        time.sleep(4)
        body = client.makefile("rb").read().partition(b"\r\n\r\n")[2]
    assert len(body) > 5_000_000
    assert keys(final_text(map(json.loads, body.splitlines()))) == keys(STORY) * 750


def test_a_transcript_expires_and_its_room_is_made_anew(monkeypatch):
    monkeypatch.setattr(app, "_SWEEP_S", 0.05)
    with server() as running:
        epoch = speak_words(running, "brief", "Hello.")[0]["epoch"]
        with socket_to(running, "/rooms/brief") as viewer:
            viewer.recv(PATIENCE_S)
            monkeypatch.setattr(rooms, "KEPT_S", 0)
            assert "expired" in closing_of(viewer).reason
        events = speak_words(running, "brief", "Again.")
        assert events[0]["epoch"] != epoch
        assert of_type(events, "caption")[0]["line"] == 0


def test_health_is_503_until_the_models_are_warm():
    starting = app.Server(app.ServerConfig(port=0))
    starting.start()
    assert get(starting, "/healthz")[0] == 503
    starting.set_ready(1)
    wait_until(lambda: get(starting, "/healthz")[0] == 200)
    starting.stop()


def test_metrics_count_words_and_hold_no_speech_or_name(running):
    speak_words(running, "secretroom", "Confidential merger.", "speaker=Zoltan")
    status, _, text = get(running, "/metrics")
    assert status == 200
    assert "disfl_settled_delay_seconds_count 0.0" not in text
    assert all(name in text for name in ("disfl_lag_seconds", "disfl_streams", "disfl_fallbacks_total"))
    assert not any(word in text for word in ("secretroom", "merger", "Zoltan"))
