"""JSON from outside: parsed within limits, and each field checked as it is taken."""

import json
from typing import Any

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds
from disfl_stream.settings import LATEST_TIME_S
from disfl_stream.transcripts.checks import without_controls
from disfl_stream.transcripts.speakers import spelled_alike

DEEPEST_NESTING = 32
MOST_VALUES = 25_000_000
_TOO_DEEP = f"the JSON is nested more than {DEEPEST_NESTING} deep."

Object = dict[str, Any]


def parse_json(text: str) -> Any:
    """A fault in the syntax is left to the caller, as a `JSONDecodeError`."""
    if sum(map(text.count, ",[{")) > MOST_VALUES:
        raise InputError(f"the JSON holds more than {MOST_VALUES:,} values. Split it into several files.")
    try:
        value = json.loads(text)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise InputError("a number has too many digits.") from None
    level = [[value]]
    for _ in range(DEEPEST_NESTING + 1):
        level = [
            inner.values() if isinstance(inner, dict) else inner  # type: ignore[misc]
            for values in level
            for inner in values
            if isinstance(inner, dict | list)
        ]
        if not level:
            return value
    raise InputError(_TOO_DEEP)


def syntax_problem(error: json.JSONDecodeError) -> str:
    return f"this is not valid JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})."


def objects(value: Any, name: str) -> list[Object]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise InputError(f"{name!r} must be a list of objects.")
    return value


def string(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name!r} must be a string.")
    return without_controls(value)


def name_in(fields: Object, name: str) -> str | None:
    """A speaker or a language, on one line. Some programs number their speakers."""
    value = fields.get(name)
    if value is None:
        return None
    return spelled_alike(string(str(value) if type(value) is int else value, name))


def times(start: Any, end: Any, per_second: int = 1) -> tuple[Seconds, Seconds] | tuple[None, None]:
    """Either may be missing, and then the other stands for both."""
    given = [time for time in (start, end) if time is not None]
    if not given:
        return None, None
    if not all(type(time) in (int, float) and 0 <= time <= LATEST_TIME_S * per_second for time in given):
        raise InputError(f"a time must be a number of seconds from 0 to {LATEST_TIME_S:,}.")
    # Recognisers do give the odd word an end before its start.
    return given[0] / per_second, max(given) / per_second
