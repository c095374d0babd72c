"""Sends a room's settled text into a Zoom or Teams call. The address is a credential, and is never shown."""

import logging
import queue
import random
import ssl
import threading
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from typing import ClassVar
from urllib.error import URLError
from urllib.parse import SplitResult, parse_qs, urlsplit

from disfl_stream.acoustic.errors import InputError
from disfl_stream.formats.cues import split_text
from disfl_stream.formats.writer import Style
from disfl_stream.room import Room
from disfl_stream.server.access import is_loopback
from disfl_stream.settings import Settings
from disfl_stream.updates import Line, Origin, Status, Update

LONGEST_CAPTION = 120  # characters; Teams' limit, and Zoom states none
GATHER_S = 1.5  # Each request may show as a row of its own, so words wait this long for company.
REQUEST_TIMEOUT_S = 3.0
RETRY_FOR_S = 5.0
STALE_S = 20.0  # A caption this late would only mislead.
LAST_WORDS_S = 6.0
_FIRST_BACKOFF_S = 0.1
_POLL_S = 0.1
_ZOOM_LANGUAGES = {"en": "en-US", "ja": "jp-JP", "ko": "ko-KR", "sv": "sv-SE", "uk": "uk-UA", "zh": "zh-CN"}

_log = logging.getLogger(__name__)


@contextmanager
def sending_to(url: str, room: Room, style: Style, language: str) -> Iterator[None]:
    """`language` stands for a source's own until that is known."""
    courier = _Courier(_service_at(url), style, language)
    courier.take(room.follow(courier.take))
    courier.start()
    try:
        yield
    finally:
        room.unfollow(courier.take)
        courier.finish()


@dataclass(frozen=True, slots=True)
class _Caption:
    text: str
    language: str
    ends_line: bool


class _Undelivered(Exception):
    """Its message is ours alone: a library's could quote the address."""

    def __init__(self, cause: str, status: int | None = None, may_have_arrived: bool = False) -> None:
        super().__init__(cause)
        self.status = status
        self.may_have_arrived = may_have_arrived


class _Service:
    name: ClassVar[str]
    path: ClassVar[str]
    credential: ClassVar[str]
    causes: ClassVar[Mapping[int, str]]

    def __init__(self, address: SplitResult) -> None:
        self._address = address
        # No handler for redirects, which would turn a POST into a GET that seems to succeed.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())
        if not is_loopback(address.hostname or ""):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def begin_caption(self) -> None:
        """Called once for each caption, however often it is then tried."""

    def post(self, caption: _Caption) -> None:
        raise NotImplementedError

    def allows_retry(self, failure: _Undelivered) -> bool:
        raise NotImplementedError

    def _request(self, address: SplitResult, text: str | None = None) -> bytes:
        body = None if text is None else text.encode()
        request = urllib.request.Request(
            address.geturl(), body, {"Content-Type": "text/plain; charset=utf-8"}
        )
        try:
            with self._opener.open(request, timeout=REQUEST_TIMEOUT_S) as response:
                status, answer = response.status, bytes(response.read(1024))
        except URLError as error:
            is_untrusted = isinstance(error.reason, ssl.SSLCertVerificationError)
            raise _Undelivered(
                "its certificate is not trusted" if is_untrusted else "it cannot be reached"
            ) from None
        except (OSError, HTTPException, ValueError):
            raise _Undelivered("it does not answer", may_have_arrived=True) from None
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise _Undelivered(
                f"{self.causes.get(status, 'it answers with an error')} (HTTP {status})", status
            )
        return answer


class _Zoom(_Service):
    """Captions are numbered, so that a retry is never shown twice."""

    name, path, credential = "Zoom", "/closedcaption", "signature"
    causes: ClassVar = {400: "the meeting has not started", 403: "the address is incomplete or has expired"}
    _sequence = 0
    _is_in_step = False

    def begin_caption(self) -> None:
        if not self._is_in_step:
            # An earlier run, or another captioner, may have used numbers in this meeting.
            with suppress(_Undelivered, ValueError):
                last = int(self._request(self._address_with("/seq")))
                self._sequence, self._is_in_step = max(self._sequence, last), True
        self._sequence += 1

    def post(self, caption: _Caption) -> None:
        added = [f"seq={self._sequence}"]
        if "lang" not in parse_qs(self._address.query):
            code = caption.language
            added.append(f"lang={_ZOOM_LANGUAGES.get(code, f'{code}-{code.upper()}')}")
        self._request(self._address_with("", *added), caption.text + ("\n" if caption.ends_line else " "))
        self._is_in_step = True

    def allows_retry(self, failure: _Undelivered) -> bool:
        return True

    def _address_with(self, subpath: str, *added: str) -> SplitResult:
        # The parameters are signed, so they pass on byte for byte.
        kept = [part for part in self._address.query.split("&") if not part.startswith("seq=")]
        return self._address._replace(path=self._address.path + subpath, query="&".join([*kept, *added]))


class _Teams(_Service):
    """Captions have no numbers, so one that may have arrived is not sent again."""

    name, path, credential = "Teams", "/cartcaption", "token"
    causes: ClassVar = {
        401: "the address has expired; make a new one in Meeting options",
        404: "the meeting or its captions have not started",
    }

    def post(self, caption: _Caption) -> None:
        self._request(self._address, caption.text)

    def allows_retry(self, failure: _Undelivered) -> bool:
        if failure.status is None:
            return not failure.may_have_arrived
        return (
            failure.status >= HTTPStatus.INTERNAL_SERVER_ERROR
            or failure.status == HTTPStatus.TOO_MANY_REQUESTS
        )


def _service_at(url: str) -> _Service:
    url = url.strip()
    unusable = InputError(
        "--send takes the caption address that Zoom or Teams gives, starting with https://."
    )
    try:
        address = urlsplit(url)
        host, _ = address.hostname or "", address.port
    except ValueError:
        raise unusable from None
    is_private = address.scheme == "https" or (address.scheme == "http" and is_loopback(host))
    if not (host and is_private and url.isascii() and url.isprintable() and " " not in url):
        raise unusable
    for kind in (_Zoom, _Teams):
        if address.path.endswith(kind.path):
            if kind.credential not in parse_qs(address.query):
                raise InputError(
                    f"The {kind.name} address has no {kind.credential}. Put it in quotes: shells cut at &."
                )
            return kind(address)
    raise unusable


@dataclass(slots=True)
class _Progress:
    """How far a line has been sent."""

    line: Line
    words: Sequence[str] = ()
    sent: int = 0
    waiting_since: float = 0.0


class _Courier(threading.Thread):
    """One request at a time, in a thread of its own, so that a slow service holds nobody up."""

    def __init__(self, service: _Service, style: Style, language: str) -> None:
        super().__init__(name="call", daemon=True)
        self._service = service
        self._style = style
        self._languages: dict[Origin, str] = defaultdict(lambda: language)
        self._inbox: queue.SimpleQueue[tuple[float, Sequence[Update]]] = queue.SimpleQueue()
        self._lines: dict[int, _Progress] = {}
        self._speaker: str | None = None
        self._is_ending = False
        self._abandoned = threading.Event()
        self._problem: str | None = None
        self._lost = 0

    def take(self, updates: Sequence[Update]) -> None:
        self._inbox.put((time.monotonic(), updates))

    def finish(self) -> None:
        self._is_ending = True
        self.join(LAST_WORDS_S)
        self._abandoned.set()
        if self.is_alive() or self._lost:
            _log.warning("%s did not get the last captions.", self._service.name)

    def run(self) -> None:
        while not self._abandoned.is_set():
            is_ending = self._is_ending
            self._read_inbox()
            if due := next((entry for entry in self._lines.values() if self._is_due(entry, is_ending)), None):
                self._send_unsent(due)
            elif is_ending:
                return
            else:
                time.sleep(_POLL_S)

    def _read_inbox(self) -> None:
        while not self._inbox.empty():
            arrived_at, updates = self._inbox.get()
            for update in updates:
                if isinstance(update, Line):
                    self._follow(update, arrived_at)
                elif isinstance(update, Status) and len(choice := Settings(update.language).languages) == 1:
                    self._languages[update.origin] = choice[0]

    def _follow(self, line: Line, arrived_at: float) -> None:
        entry = self._lines.setdefault(line.number, _Progress(line))
        if entry.sent == len(entry.words):
            entry.waiting_since = arrived_at
        entry.line, entry.words = line, line.text(self._style.level)[0].split()
        if not line.done:
            # The last word may still gain a comma, or the dash that says it was taken back.
            entry.words = entry.words[:-1]

    def _is_due(self, entry: _Progress, is_ending: bool) -> bool:
        has_waited = is_ending or time.monotonic() - entry.waiting_since >= GATHER_S
        return entry.line.done or (entry.sent < len(entry.words) and has_waited)

    def _send_unsent(self, entry: _Progress) -> None:
        words, entry.sent = entry.words[entry.sent :], len(entry.words)
        if entry.line.done:
            del self._lines[entry.line.number]
        if not words:
            return
        speaker = entry.line.origin.speaker if self._style.with_speakers else None
        lead = [f"{speaker}:"] if speaker and speaker != self._speaker else []
        self._speaker = speaker
        captions = split_text([*lead, *words], LONGEST_CAPTION)
        for count, text in enumerate(captions, 1):
            if time.monotonic() - entry.waiting_since > STALE_S:
                self._report(self._problem or "it is too slow")
            elif not self._abandoned.is_set():
                ends_line = entry.line.done or count < len(captions)
                self._report(self._deliver(_Caption(text, self._languages[entry.line.origin], ends_line)))

    def _deliver(self, caption: _Caption) -> str | None:
        """Gives the cause if it fails. The waits are those that Zoom asks for."""
        self._service.begin_caption()
        deadline, backoff_s = time.monotonic() + RETRY_FOR_S, _FIRST_BACKOFF_S
        while True:
            try:
                self._service.post(caption)
            except _Undelivered as failure:
                wait_s, backoff_s = random.uniform(0, backoff_s), 2 * backoff_s
                has_time = time.monotonic() + wait_s < deadline
                if not (has_time and self._service.allows_retry(failure)) or self._abandoned.wait(wait_s):
                    return str(failure)
            else:
                return None

    def _report(self, problem: str | None) -> None:
        """Says when the service starts or stops failing, not at every caption."""
        if self._abandoned.is_set():
            return
        name = self._service.name
        if problem and problem != self._problem:
            _log.warning("Captions are not reaching %s: %s. Still trying.", name, problem)
        elif self._lost and not problem:
            _log.warning("Captions are reaching %s again. It missed %d.", name, self._lost)
        self._problem, self._lost = problem, self._lost + 1 if problem else 0
        if problem:
            self._speaker = None  # The name may have been in what was lost.
