"""The choices that shape one source's captions."""

import re
from dataclasses import dataclass

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds

LONGEST_NAME = 100
LATEST_TIME_S = 30 * 24 * 3600
TURN_PAUSE_S = 0.8
_LONGEST_TURN_PAUSE_S = 60
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Settings:
    language: str = "en"  # a code, several with commas between them, or auto
    model: str = "auto"
    device: str = "cpu"
    tagger: str = "auto"
    prosody: bool = False
    keyterms: tuple[str, ...] = ()
    turn_pause_s: Seconds = TURN_PAUSE_S
    is_live: bool = True  # A recording needs no drafts, and is faster and more accurate without them.
    threads: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", ",".join(self.languages) or "auto")
        for term in self.keyterms:
            checked_name(term, "A key term")
        if not 0 <= self.turn_pause_s <= _LONGEST_TURN_PAUSE_S:
            raise InputError(f"The turn pause must be 0 to {_LONGEST_TURN_PAUSE_S} seconds.")

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that may be spoken; none stands for any."""
        tags = [] if self.language.lower() == "auto" else self.language.split(",")
        return tuple(dict.fromkeys(language_code(tag.strip()) for tag in tags))

    @property
    def first_language(self) -> str:
        """The one to assume until another is detected."""
        return next(iter(self.languages), "en")


def language_code(tag: str) -> str:
    """`en` for `en`, `EN` and `en-GB` alike."""
    if not (match := re.fullmatch(r"([a-z]{2,3})([-_][\w-]{1,16})?", tag.lower())):
        raise InputError(f"Unknown language {tag[:LONGEST_NAME]!r}. Give a code such as en or fr.")
    return match[1]


def checked_name(text: str, what: str) -> str:
    """Text from outside that will be shown: short, on one line, and with nothing for a terminal to obey."""
    if not text.strip():
        raise InputError(f"{what} is empty.")
    if len(text) > LONGEST_NAME:
        raise InputError(f"{what} is longer than {LONGEST_NAME} characters.")
    if _CONTROL.search(text):
        raise InputError(f"{what} holds a control character.")
    return text.strip()
