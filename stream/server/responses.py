"""What the server answers over plain HTTP, and how it closes a websocket."""

import asyncio
from http import HTTPStatus

from websockets import Headers, Response
from websockets.asyncio.server import ServerConnection

from disfl_stream.formats.catalogue import BY_EXTENSION, write_all
from disfl_stream.formats.writer import Style
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.server.query import Query

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".vtt": "text/vtt",
    ".srt": "application/x-subrip",
    ".jsonl": "application/jsonl",
}


def respond(status: HTTPStatus, body: bytes, media_type: str) -> Response:
    headers = {
        "Content-Type": f"{media_type}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
    }
    return Response(status.value, status.phrase, Headers(headers), body)


def text(status: HTTPStatus, message: str) -> Response:
    return respond(status, (message + "\n").encode(), "text/plain")


def not_found() -> Response:
    return text(HTTPStatus.NOT_FOUND, "There is nothing at this path.")


def transcript(room: Room | None, file: str, query: Query, default_level: Level) -> Response:
    extension = file.removeprefix("transcript")
    if extension not in BY_EXTENSION:
        return text(HTTPStatus.NOT_FOUND, f"A transcript's name ends in one of {', '.join(BY_EXTENSION)}.")
    if room is None:
        return text(
            HTTPStatus.NOT_FOUND,
            "This room has no transcript. It is kept for an hour after the last speaker.",
        )
    level = Level.parse(query.text("level") or default_level)
    style = Style(level, with_prosody=query.flag("prosody"), room=room.name, epoch=room.epoch)
    body = write_all(BY_EXTENSION[extension](style), room.transcript())
    return respond(HTTPStatus.OK, body.encode(), _MEDIA_TYPES.get(extension, "text/plain"))


async def close(connection: ServerConnection, code: int, reason: str = "") -> None:
    """A client that does not read would never take the closing frame."""
    try:
        await asyncio.wait_for(
            connection.close(code, reason.encode()[:120].decode(errors="ignore")), connection.close_timeout
        )
    except TimeoutError:
        connection.transport.abort()
