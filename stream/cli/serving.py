"""Starts the server that the options describe, and tells the user where it is."""

import argparse
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from disfl_stream.acoustic.errors import InputError
from disfl_stream.cli.arguments import settings_of
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.server.access import Access, Role
from disfl_stream.server.app import Server, ServerConfig
from disfl_stream.server.links import Links
from disfl_stream.server.rooms import Limits


@contextmanager
def serving(options: argparse.Namespace, main_room: Room | None) -> Iterator[Server]:
    host = options.host or ("0.0.0.0" if options.share else "127.0.0.1")
    config = ServerConfig(
        host=host,
        port=options.port,
        access=Access.for_server(host, options.share, options.allow_origin),
        settings=settings_of(options),
        level=Level(options.level),
        limits=Limits(audio_sources=options.max_speakers),
        tls=_tls(options) if options.cert else None,
    )
    server = Server(config, main_room)
    server.start()
    try:
        yield server
    finally:
        server.stop()


def announce(server: Server, options: argparse.Namespace, has_source: bool) -> None:
    config = server.config
    # A service's standard error is a log, and a token must not end up there unasked.
    shows_tokens = options.share or sys.stderr.isatty()
    links = Links(
        config.host, server.port, config.access if shows_tokens else Access(), config.tls is not None
    )
    lines = [f"Read:      {links.page('main')}", f"Subscribe: {links.socket('main')}"]
    if not has_source:
        lines.append(f"Speak:     {links.socket('main', Role.SPEAK)}")
    if config.access.secret and not shows_tokens:
        lines.append("Rooms need tokens: `disfl-stream token ROOM` prints them.")
    print(*lines, sep="\n", file=sys.stderr)
    if options.share:
        import segno

        segno.make(links.page("main"), error="l").terminal(sys.stderr, compact=True)


def _tls(options: argparse.Namespace) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(options.cert, options.key)
    except OSError as error:
        cause = (
            "they are not a PEM certificate and its key"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise InputError(f"Cannot use --cert and --key: {cause}.") from error
    return context
