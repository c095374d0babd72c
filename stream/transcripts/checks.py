"""The limits on a transcript, and the checks that its readers share."""

import re
from itertools import islice

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds

LARGEST_MB = 256
MOST_WORDS = 2_000_000
LINE = re.compile(r"\S[^\r\n]*")  # without the space before it
CLOCK_TIME = r"(?:\d{1,3}:)?\d{1,3}:[0-5]?\d(?:[.,]\d{1,6})?"

_WORD = re.compile(r"\S+")
_LINE_BREAK = re.compile(r"\r*\n|\r++")
# A terminal's escape sequences go whole, so that coloured text leaves no "[31m" on its words.
_CONTROL = re.compile(
    r"\x1b\[[0-?]{0,64}[@-~]|\x1b\][^\x00-\x1f]{0,2048}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]"
)


def without_controls(text: str) -> str:
    """Tabs, line breaks and form feeds stay. Others that part words, such as Word's, leave a space."""
    return _CONTROL.sub(lambda control: " " * control[0].isspace(), text)


def error_at(text: str, offset: int, problem: str) -> InputError:
    return InputError(f"line {len(_LINE_BREAK.findall(text, 0, offset)) + 1}: {problem}")


def check_word_count(count: int) -> None:
    if count > MOST_WORDS:
        raise InputError(f"it holds more than {MOST_WORDS:,} words. Split it into several files.")


def check_length(text: str) -> None:
    """Counts no further than the limit, so that the refusal is quick."""
    if len(text) > MOST_WORDS:
        check_word_count(sum(1 for _ in islice(_WORD.finditer(text), MOST_WORDS + 1)))


def clock_seconds(time: str) -> Seconds:
    """The value of a `CLOCK_TIME`."""
    parts = time.replace(",", ".").split(":")
    return round(sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts))), 6)
