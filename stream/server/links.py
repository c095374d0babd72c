"""The addresses that a user hands out."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote, urlencode

import ifaddr

from disfl_stream.server.access import Access, Role

_ANY_ADDRESS = ("0.0.0.0", "::", "")
_VIRTUAL_ADAPTER = re.compile(r"^(br|docker|tailscale|tap|u?tun|vbox|veth|virbr|vmnet|wg)|virtual|vpn", re.I)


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
    """This machine's address on the local network: not a VPN's, a container's or a virtual machine's."""
    found = [
        (bool(_VIRTUAL_ADAPTER.search(adapter.nice_name)), not address.is_private, str(address))
        for adapter in ifaddr.get_adapters()
        for address in (ip_address(entry.ip) for entry in adapter.ips if isinstance(entry.ip, str))
        if not (address.is_loopback or address.is_link_local)
    ]
    return min(found, key=lambda entry: entry[:2])[2] if found else "127.0.0.1"
