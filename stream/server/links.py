"""The addresses that a user hands out."""

import socket
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from disfl_stream.server.access import Access, Role

_ANY_ADDRESS = ("0.0.0.0", "::", "")


@dataclass(frozen=True)
class Links:
    host: str
    port: int
    access: Access
    is_tls: bool = False

    def page(self, room: str, role: Role = Role.VIEW) -> str:
        return self._url(
            "http", "/", room=None if room == "main" else room, token=self.access.token(room, role)
        )

    def socket(self, room: str, role: Role = Role.VIEW) -> str:
        path = f"/rooms/{quote(room)}" + ("/audio" if role is Role.SPEAK else "")
        return self._url("ws", path, token=self.access.token(room, role))

    def _url(self, scheme: str, path: str, **query: str | None) -> str:
        host = network_address() if self.host in _ANY_ADDRESS else self.host
        given = urlencode({name: value for name, value in query.items() if value})
        authority = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        return f"{scheme}{'s' * self.is_tls}://{authority}{path}{'?' * bool(given)}{given}"


def network_address() -> str:
    """This machine's address on the local network."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.connect(
                ("192.0.2.1", 9)
            )  # Only looks up a route: nothing is sent, and the address is no one's.
        except OSError:
            return socket.gethostname()
        return str(probe.getsockname()[0])
