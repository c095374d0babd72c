"""Who may listen and who may speak."""

import base64
import hmac
import ipaddress
import os
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from disfl_stream.acoustic.errors import OutputError


class Role(StrEnum):
    VIEW = "view"
    SPEAK = "speak"


class Refusal(Exception):
    """A request that is turned down. The message goes to the client; it and `remedy` go to the log."""

    def __init__(self, status: HTTPStatus, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.remedy = remedy


@dataclass(frozen=True)
class Access:
    """With a secret, tokens decide. Without, only this machine's programs and pages get in."""

    secret: bytes | None = None
    origins: frozenset[str] = frozenset()

    @classmethod
    def for_server(cls, host: str, is_shared: bool, origins: Iterable[str]) -> "Access":
        needs_tokens = is_shared or not is_loopback(host) or bool(os.environ.get("DISFL_SECRET"))
        return cls(
            load_secret() if needs_tokens else None, frozenset(name.lower().rstrip("/") for name in origins)
        )

    def token(self, room: str, role: Role) -> str | None:
        if self.secret is None:
            return None
        digest = hmac.digest(self.secret, f"{role}\n{room}".encode(), "sha256")
        return base64.urlsafe_b64encode(digest[:18]).decode()

    def check_caller(self, host: str, origin: str | None) -> None:
        """Keeps a web page from listening in, directly or under a name that it points at this machine."""
        if self.secret is not None:
            return
        if not is_loopback(_hostname(f"//{host}")):
            raise Refusal(
                HTTPStatus.FORBIDDEN,
                f"The host {host[:80]!r} is not this machine.",
                "--share would allow it.",
            )
        if origin is not None and not (is_loopback(_hostname(origin)) or origin.lower() in self.origins):
            shown = repr(origin[:80])
            raise Refusal(
                HTTPStatus.FORBIDDEN,
                f"The origin {shown} is not allowed.",
                f"--allow-origin {shown} would allow it.",
            )

    def check_token(self, room: str, role: Role, offered: str | None) -> None:
        """A speaking token also views."""
        if self.secret is None:
            return
        given = (offered or "").encode(errors="replace")
        held = {kind for kind in Role if hmac.compare_digest(given, str(self.token(room, kind)).encode())}
        remedy = f"`disfl-stream token {room}` prints its links."
        if not held:
            raise Refusal(HTTPStatus.UNAUTHORIZED, f"Room {room!r} needs its token.", remedy)
        if not held & {role, Role.SPEAK}:
            raise Refusal(
                HTTPStatus.FORBIDDEN, f"This token can view room {room!r}, but not speak in it.", remedy
            )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def load_secret() -> bytes:
    """From DISFL_SECRET, or else made once and kept, so that links survive a restart."""
    if secret := os.environ.get("DISFL_SECRET"):
        return os.fsencode(secret)
    path = Path(platformdirs.user_config_dir("disfl-stream")) / "secret"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Linked into place, so that two first starts agree on a secret that only the user can read.
            with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_hex(32).encode())
                draft.flush()
                path.hardlink_to(draft.name)
        stored = path.read_bytes().strip()
    except OSError as error:
        raise OutputError(
            f"Cannot keep a secret in {path}: {error.strerror}. Set DISFL_SECRET instead."
        ) from error
    if not stored:
        raise OutputError(f"The secret in {path} is empty. Delete the file, and a new one is made.")
    return stored


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
