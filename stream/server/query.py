"""A request's path and parameters, checked."""

import re
from urllib.parse import parse_qs, unquote

from disfl_stream.acoustic.errors import InputError

_ROOM = re.compile(r"\w[\w.-]{0,63}")
_FLAGS = {"1": True, "true": True, "0": False, "false": False}
_MOST_PARAMETERS = 256


class Query:
    def __init__(self, target: str) -> None:
        path, _, query = target.partition("?")
        self.parts = [unquote(part) for part in path.split("/") if part]
        try:
            self._values = parse_qs(query, max_num_fields=_MOST_PARAMETERS)
        except ValueError:
            raise InputError(f"The address has more than {_MOST_PARAMETERS} parameters.") from None

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def text(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    def flag(self, name: str) -> bool:
        value = (self.text(name) or "0").lower()
        if value not in _FLAGS:
            raise InputError(f"{name} must be 1 or 0.")
        return _FLAGS[value]

    def integer(self, name: str, default: int) -> int:
        value = self.text(name)
        if value is not None and not re.fullmatch(r"[0-9]{1,12}", value):
            raise InputError(f"{name} must be a whole number.")
        return default if value is None else int(value)

    def seconds(self, name: str, default: float) -> float:
        value = self.text(name)
        if value is not None and not re.fullmatch(r"[0-9]{1,6}\.?[0-9]*|\.[0-9]+", value):
            raise InputError(f"{name} must be a number of seconds.")
        return default if value is None else float(value)


def checked_room(name: str) -> str:
    if not _ROOM.fullmatch(name):
        raise InputError("A room's name is 1 to 64 letters, digits, dots, hyphens or underscores.")
    return name
