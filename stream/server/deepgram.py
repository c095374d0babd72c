"""Deepgram's live protocol, so that its clients get clean text by changing their URL."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from websockets import CloseCode, Request, Response, Subprotocol
from websockets.asyncio.server import ServerConnection

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.pcm import PcmDecoder
from disfl_stream.events import Event, to_json
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.server.containers import ContainerDecoder
from disfl_stream.server.deepgram_results import Results, Wishes
from disfl_stream.server.query import Query
from disfl_stream.server.senders import AudioSender
from disfl_stream.settings import Settings
from disfl_stream.updates import End, Failure, Update

IDLE_S = 10.0
_RAW_ENCODINGS = {"linear16": "s16le", "linear32": "f32le", "mulaw": "mulaw", "alaw": "alaw"}
_CONTAINED_ENCODINGS = ("flac", "opus", "ogg-opus")
_KEY_PROTOCOLS = ("token", "bearer")
_VERSION = version("disfl-stream")


class DeepgramSender(AudioSender):
    def __init__(self, connection: ServerConnection, query: Query, settings: Settings, level: Level) -> None:
        if query.flag("multichannel") and query.integer("channels", 1) > 1:
            raise InputError("multichannel is not supported. Open one connection for each channel.")
        wants_endpoints = (query.text("endpointing") or "").lower() != "false"
        if (query.text("endpointing") or "").isdecimal():
            # A pause of a few milliseconds, which is Deepgram's default, would cut a correction in two.
            asked_s = query.integer("endpointing", 0) / 1000
            settings = replace(settings, turn_pause_s=max(settings.turn_pause_s, asked_s))
        keywords = (keyword.rpartition(":")[0] or keyword for keyword in query.all("keywords"))
        super().__init__(
            connection, query, replace(settings, keyterms=(*settings.keyterms, *keywords)), level
        )
        self._is_contained = query.text("encoding") not in _RAW_ENCODINGS
        self._container: ContainerDecoder | None = None
        self._digest = hashlib.sha256()
        self._created = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        self._request_id = str(connection.id)
        wishes = Wishes(
            level=self.view.level,
            keeps_fillers=query.flag("filler_words"),
            punctuates=query.flag("punctuate") or query.flag("smart_format"),
            wants_interims=query.flag("interim_results"),
            wants_endpoints=wants_endpoints,
            wants_speech_starts=query.flag("vad_events"),
            utterance_end_s=query.integer("utterance_end_ms", 0) / 1000 or None,
        )
        model = {"name": "disfl-stream", "version": _VERSION, "arch": "whisper"}
        metadata = {"request_id": self._request_id, "model_uuid": str(uuid.UUID(int=0)), "model_info": model}
        self._results = Results(wishes, metadata, lambda time: self.source.pipeline.audio_time(time))

    def language_of(self, query: Query) -> str | None:
        return "auto" if query.text("language") == "multi" else super().language_of(query)

    def make_decoder(self, query: Query) -> PcmDecoder:
        encoding = query.text("encoding")
        if encoding is None or encoding in _CONTAINED_ENCODINGS:
            return PcmDecoder()
        if encoding not in _RAW_ENCODINGS:
            choices = ", ".join([*_RAW_ENCODINGS, *_CONTAINED_ENCODINGS])
            raise InputError(f"encoding must be one of {choices}, or be left out for a container.")
        if query.text("sample_rate") is None:
            raise InputError("encoding needs a sample_rate.")
        return PcmDecoder(
            _RAW_ENCODINGS[encoding], query.integer("sample_rate", 0), query.integer("channels", 1)
        )

    async def serve(self, room: Room, idle_s: float) -> None:
        await super().serve(room, min(idle_s, IDLE_S))

    async def receive_bytes(self, data: bytes) -> None:
        self._digest.update(data)
        if not data:
            self.stop()
        elif self._is_contained:
            self._container = self._container or ContainerDecoder(self.source, self._cannot_decode)
            await self.while_busy(self._container.write(data))
        else:
            try:
                await super().receive_bytes(data)
            except InputError:
                self._cannot_decode()

    async def receive_json(self, message: dict[str, Any]) -> None:
        match message.get("type"):
            case "Finalize":
                if self._container:
                    await self.while_busy(self._container.drain())
                self.source.flush()
            case "CloseStream":
                self.stop()
            case "KeepAlive":
                pass
            case _:
                raise InputError("The message's type must be KeepAlive, Finalize or CloseStream.")

    async def finish_input(self) -> None:
        await (self._container.close() if self._container else super().finish_input())

    def went_idle(self, idle_s: float) -> None:
        self.stop(CloseCode.INTERNAL_ERROR, "NET-0001")

    def opening(self, room: Room) -> list[str]:
        return []

    def render(self, updates: Sequence[Update]) -> list[str]:
        messages = self._results.messages(updates)
        for update in updates:
            if isinstance(update, Failure):
                messages.append({"type": "Error", "variant": update.code, "description": update.message})
            elif isinstance(update, End):
                messages.append(self._summary())
        return [to_json(message) for message in messages]

    def _cannot_decode(self) -> None:
        self.stop()
        self.farewell = CloseCode.POLICY_VIOLATION, "DATA-0000"

    def _summary(self) -> Event:
        pipeline = self.source.pipeline
        return {
            "type": "Metadata",
            "transaction_key": "deprecated",
            "request_id": self._request_id,
            "sha256": self._digest.hexdigest(),
            "created": self._created,
            "duration": round(pipeline.audio_time(pipeline.now), 3),
            "channels": 1,
        }


def add_headers(connection: ServerConnection, request: Request, response: Response) -> None:
    if request.path.startswith("/v1/listen"):
        response.headers["dg-request-id"] = str(connection.id)
        if response.status_code >= 400:
            response.headers["dg-error"] = ascii(" ".join(bytes(response.body).decode().split()))[1:-1]


def offered_key(request: Request) -> str | None:
    """A browser cannot set a header, so it offers the key as the subprotocol after `token`."""
    offers = [
        offer.strip()
        for line in request.headers.get_all("Sec-WebSocket-Protocol")
        for offer in line.split(",")
    ]
    return offers[1] if len(offers) > 1 and offers[0].lower() in _KEY_PROTOCOLS else None


def select_subprotocol(connection: ServerConnection, offers: Sequence[Subprotocol]) -> Subprotocol | None:
    return next((offer for offer in offers[:1] if offer.lower() in _KEY_PROTOCOLS), None)
