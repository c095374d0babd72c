"""The server: which path does what, and its start and end."""

import asyncio
import errno
import logging
import ssl
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus

from websockets import CloseCode, ConnectionClosed, Request, Response
from websockets.asyncio.server import ServerConnection, serve

from disfl_stream.acoustic.errors import DisflError, InputError, OutputError
from disfl_stream.events import error_event, to_json
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.server import deepgram, page, responses
from disfl_stream.server.access import Access, Refusal, Role
from disfl_stream.server.metrics import Metrics
from disfl_stream.server.query import Query, checked_room
from disfl_stream.server.rooms import Full, Limits, Rooms
from disfl_stream.server.senders import AudioSender, Sender, WordSender
from disfl_stream.server.viewers import Viewer
from disfl_stream.settings import Settings

LARGEST_FRAME = 1 << 24  # eight minutes of audio in the default encoding
REQUEST_TIMEOUT_S = 10.0
DOWNLOAD_TIMEOUT_S = 900.0
SHUTDOWN_S = 15.0
_SWEEP_S = 30.0
_SMALL_BODY = 1 << 16
_ADDRESS_IN_USE = (errno.EADDRINUSE, 10048)  # the second on Windows
_SENDERS: dict[str, type[Sender]] = {"audio": AudioSender, "words": WordSender}

_log = logging.getLogger(__name__)
# The library's own log shows each request's address, tokens included.
_library_log = logging.Logger("websockets", logging.CRITICAL)


@dataclass(frozen=True)
class ServerConfig:
    host: str = "127.0.0.1"
    port: int = 8765
    access: Access = field(default_factory=Access)
    settings: Settings = field(default_factory=Settings)
    level: Level = Level.STANDARD
    limits: Limits = field(default_factory=Limits)
    tls: ssl.SSLContext | None = None


class _Connection(ServerConnection):
    handle: Callable[[], Awaitable[None]]

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # A download happens inside the handshake, so the handshake's own timeout has to be long.
        super().connection_made(transport)
        timer = self.loop.call_later(REQUEST_TIMEOUT_S, self.transport.abort)
        for event in (self.request_rcvd, self.connection_lost_waiter):
            event.add_done_callback(lambda _: timer.cancel())


class Server:
    """Runs in a thread of its own. It answers at once, and takes sources after `set_ready`."""

    def __init__(self, config: ServerConfig, main_room: Room | None = None) -> None:
        self.config = config
        self.rooms = Rooms(config.limits, main_room)
        self.port = config.port
        self._viewers: set[Viewer] = set()
        self._senders: set[Sender] = set()
        self._metrics = Metrics(self._senders, self._viewers, self.rooms.by_name)
        self._ready = asyncio.Event()
        self._is_stopping = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="server", daemon=True)

    def start(self) -> None:
        self._thread.start()
        try:
            asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        except (OSError, OverflowError, UnicodeError) as error:
            self._stop_loop()
            address = f"{self.config.host}:{self.config.port}"
            if getattr(error, "errno", None) in _ADDRESS_IN_USE:
                raise OutputError(
                    f"{address} is in use. Stop the other program, or choose another --port."
                ) from error
            raise OutputError(f"Cannot serve on {address}: {error}. Check --host and --port.") from error

    def set_ready(self, audio_capacity: int) -> None:
        self.rooms.audio_capacity = self.config.limits.audio_sources or audio_capacity
        self._loop.call_soon_threadsafe(self._ready.set)

    def stop(self) -> None:
        """Settles and delivers the last words first."""
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._stop_loop()

    def _stop_loop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        self._listener = await serve(
            self._handle,
            self.config.host,
            self.config.port,
            ssl=self.config.tls,
            create_connection=_Connection,
            process_request=self._answer,
            process_response=deepgram.add_headers,
            select_subprotocol=deepgram.select_subprotocol,
            open_timeout=DOWNLOAD_TIMEOUT_S,
            close_timeout=3,
            max_size=LARGEST_FRAME,
            max_queue=4,
            compression=None,
            server_header=None,
            logger=_library_log,
            backlog=1024,
        )
        self.port = next(iter(self._listener.sockets)).getsockname()[1]
        self._sweeper = asyncio.create_task(self._sweep())

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_S)
            expired = self.rooms.expire()
            for viewer in self._viewers:
                if viewer.room in expired:
                    viewer.dismiss("The room's transcript has expired.")

    async def _shut_down(self) -> None:
        self._is_stopping = True
        self._ready.set()
        self._listener.close(close_connections=False)
        with suppress(TimeoutError):
            async with asyncio.timeout(SHUTDOWN_S):
                for sender in self._senders:
                    sender.stop(CloseCode.GOING_AWAY, "The server is stopping.")
                while any(room.sources for room in self.rooms.by_name.values()):
                    await asyncio.sleep(0.02)
                for viewer in self._viewers:
                    viewer.dismiss("The server is stopping.")
                while self._viewers or self._senders:
                    await asyncio.sleep(0.02)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """A response, or None to open a websocket."""
        assert isinstance(connection, _Connection)
        origin = next(iter(request.headers.get_all("Origin")), None)
        try:
            self.config.access.check_caller(",".join(request.headers.get_all("Host")) or "localhost", origin)
        except Refusal as refusal:
            return _refuse(refusal)
        try:
            response = await self._route(connection, request)
        except InputError as error:
            response = responses.text(HTTPStatus.BAD_REQUEST, str(error))
        except Refusal as refusal:
            response = _refuse(refusal)
        if response and len(response.body) > _SMALL_BODY:
            connection.close_timeout = DOWNLOAD_TIMEOUT_S
        if response and origin is not None:
            response.headers["Access-Control-Allow-Origin"] = "*"
        return response

    async def _route(self, connection: _Connection, request: Request) -> Response | None:
        query, config = Query(request.path), self.config

        def allowed(name: str, role: Role) -> str:
            config.access.check_token(checked_room(name), role, _token(request, query))
            return name

        match query.parts:
            case []:
                return page.respond("index.html")
            case ["viewer", name]:
                return page.respond(name)
            case ["healthz"] if self._ready.is_set() and not self._is_stopping:
                return responses.text(HTTPStatus.OK, "ok")
            case ["healthz"]:
                return responses.text(HTTPStatus.SERVICE_UNAVAILABLE, "not ready")
            case ["metrics"]:
                return responses.respond(HTTPStatus.OK, self._metrics.text(), "text/plain; version=0.0.4")
            case ["rooms", name]:
                connection.handle = partial(self._view, connection, query, allowed(name, Role.VIEW))
            case ["rooms", name, kind] if kind in _SENDERS:
                allowed(name, Role.SPEAK)
                make = partial(_SENDERS[kind], connection, query, config.settings, config.level)
                connection.handle = lambda: self._send(make(), name)
            case ["rooms", name, file] if file.startswith("transcript."):
                room = self.rooms.by_name.get(allowed(name, Role.VIEW))
                return await asyncio.to_thread(responses.transcript, room, file, query, config.level)
            case ["v1", "listen"]:
                allowed(query.text("room") or "main", Role.SPEAK)
                sender = deepgram.DeepgramSender(connection, query, config.settings, config.level)
                connection.handle = partial(self._send, sender, query.text("room"))
            case _:
                return responses.not_found()
        return None

    async def _handle(self, connection: ServerConnection) -> None:
        """Refusals come as events, because a browser cannot read why a handshake failed."""
        assert isinstance(connection, _Connection)
        try:
            await connection.handle()
        except DisflError as error:
            code = CloseCode.TRY_AGAIN_LATER if isinstance(error, Full) else CloseCode.POLICY_VIOLATION
            self._metrics.refusals.inc(isinstance(error, Full))
            with suppress(ConnectionClosed):
                await connection.send(to_json(error_event(error.code, str(error))))
            await responses.close(connection, code, str(error))

    async def _view(self, connection: ServerConnection, query: Query, name: str) -> None:
        viewer = Viewer(connection, query, self.config.level)
        self.rooms.admit_viewer(len(self._viewers))
        room = self.rooms.open(name)
        self._viewers.add(viewer)
        try:
            await viewer.serve(room)
        finally:
            self._viewers.discard(viewer)
            self.rooms.release(room)

    async def _send(self, sender: Sender, name: str | None) -> None:
        """Without a name, the source has a room of its own that nobody else can find."""
        sender.observe = self._metrics.observe
        await self._ready.wait()
        if self._is_stopping:
            raise Full("The server is stopping.")
        self.rooms.admit_source(sender, self._senders)
        room = self.rooms.open(name) if name else Room()
        self._senders.add(sender)
        try:
            await sender.serve(room, self.config.limits.idle_s)
        finally:
            self._senders.discard(sender)
            self.rooms.release(room)


def _token(request: Request, query: Query) -> str | None:
    header = next(iter(request.headers.get_all("Authorization")), "")
    return query.text("token") or next(reversed(header.split()), None) or deepgram.offered_key(request)


def _refuse(refusal: Refusal) -> Response:
    _log.warning("Refused a request. %s %s", refusal, refusal.remedy)
    return responses.text(refusal.status, str(refusal))
