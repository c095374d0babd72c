"""The viewer page and its files."""

from functools import cache
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath

from websockets import Response

from disfl_stream.server import responses

# Not left to `mimetypes`: on Windows it asks the registry, which may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def respond(name: str) -> Response:
    if name not in _contents():
        return responses.not_found()
    response = responses.respond(HTTPStatus.OK, _contents()[name], _MEDIA_TYPES[PurePath(name).suffix])
    response.headers["Content-Security-Policy"] = _POLICY
    return response


@cache
def _contents() -> dict[str, bytes]:
    """Read ahead, so that a name from a request never becomes a path."""
    folder = files("disfl_stream.server") / "viewer"
    return {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if PurePath(file.name).suffix in _MEDIA_TYPES
    }
