"""The viewer page and its files."""

from http import HTTPStatus

from websockets import Response

from disfl_stream.server import responses


def respond(name: str) -> Response:
    return responses.text(HTTPStatus.NOT_FOUND, "There is nothing at this path.")
