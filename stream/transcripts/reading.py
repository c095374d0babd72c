"""From a file's bytes to a transcript, in whichever format it has."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from disfl_stream.acoustic.errors import InputError
from disfl_stream.transcripts.checks import LARGEST_MB, error_at, without_controls
from disfl_stream.transcripts.cue_blocks import TIMING
from disfl_stream.transcripts.event_log import read_event_log
from disfl_stream.transcripts.plain import read_plain
from disfl_stream.transcripts.subtitles import read_subtitles
from disfl_stream.transcripts.transcript import Transcript
from disfl_stream.transcripts.whisper import read_whisper

FORM_BY_EXTENSION = {".txt": "text", ".vtt": "vtt", ".srt": "srt", ".json": "json", ".jsonl": "jsonl"}

_READERS: dict[str, Callable[[str], Transcript]] = {
    "text": read_plain,
    "vtt": partial(read_subtitles, form="vtt"),
    "srt": partial(read_subtitles, form="srt"),
    "json": read_whisper,
    "jsonl": read_event_log,
}
_OPENINGS = {
    "vtt": re.compile(r"\s*+WEBVTT(?!\S)"),
    "srt": re.compile(rf"\s*+\d++\s++{TIMING.pattern}"),
    "jsonl": re.compile(r'\s*+\{\s*+"type"\s*+:\s*+"(?:hello|status|words|caption)"'),
    "json": re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:'),
}
_NOT_UTF8 = "this is not UTF-8 text. Save a transcript as UTF-8; for audio, leave out --text."


def read_transcript(data: bytes, name: str) -> Transcript:
    """The format is the one that the text opens with, or else the one that `name` ends in."""
    by_name = FORM_BY_EXTENSION.get(PurePath(name).suffix.lower())
    try:
        if len(data) > LARGEST_MB << 20:
            raise InputError(f"it is larger than {LARGEST_MB} MB. Split it into several files.")
        # A crash can cut a log in the middle of a character.
        text = _decode(data, is_whole=by_name != "jsonl")
        form = next((form for form, opening in _OPENINGS.items() if opening.match(text)), by_name or "text")
        if form == "json" and by_name in ("text", "jsonl"):
            form = by_name
        return _READERS[form](text)
    except InputError as error:
        raise located(name, error) from None


def located(name: str, problem: object) -> InputError:
    return InputError(f"{name}{',' if str(problem).startswith('line ') else ':'} {problem}")


def _decode(data: bytes, is_whole: bool) -> str:
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(data, is_whole)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        raise error_at(before, len(before), _NOT_UTF8) from None
    if "\0" in text:
        raise error_at(text, text.index("\0"), _NOT_UTF8)
    return without_controls(text)
