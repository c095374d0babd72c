"""Our own JSONL: the verbatim words that its events leave standing."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from itertools import chain, pairwise
from typing import Any

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Prosody, Seconds, Word
from disfl_stream.transcripts.checks import LINE, check_length, check_word_count, error_at
from disfl_stream.transcripts.json_fields import (
    Object,
    name_in,
    objects,
    parse_json,
    string,
    syntax_problem,
    times,
)
from disfl_stream.transcripts.transcript import Speaker, Transcript, Uncaptioned, Utterance

_SPACES = re.compile(r"[^\S\N{NO-BREAK SPACE}]+")  # That one ties French punctuation to its word.
_HELLO = re.compile(r'\{\s*"type"\s*:\s*"hello"')
_OF_A_SOURCE = ("words", "caption", "status", "turn", "gap", "end")
_ALWAYS_MEASURED = ("duration_s", "relative_duration", "energy_db", "relative_energy_db")


@dataclass(slots=True)
class _Source:
    number: int
    name: str | None = None
    language: str | None = None
    has_ended: bool = False
    missed: int = 0  # words from before the log began
    words: list[Word] = field(default_factory=list)
    line_starts: dict[int, int] = field(default_factory=dict)  # each line's number, and its first word
    captions: dict[int, tuple[str, Seconds | None, Seconds | None]] = field(default_factory=dict)
    gaps: list[tuple[Seconds, Seconds, str]] = field(default_factory=list)

    @property
    def speaker(self) -> Speaker:
        return Speaker(self.name, self.language, self.number)

    def lines(self) -> Iterator[tuple[float, Utterance]]:
        """Each with its number in the room. A subscriber's log may have only the captions."""
        if not self.words:
            for number, (text, start, end) in self.captions.items():
                if words := [Word(word) for word in _SPACES.split(text) if word.strip()]:
                    yield number, Utterance(self.speaker, words, start, end)
            return
        numbers = {max(first - self.missed, 0): number for number, first in self.line_starts.items()}
        for begin, stop in pairwise(sorted({0, *numbers, len(self.words)})):
            if words := self.words[begin:stop]:
                yield (
                    numbers.get(begin, math.inf),
                    Utterance(self.speaker, words, words[0].start, words[-1].end),
                )


def read_event_log(text: str) -> Transcript:
    log, warnings = _Log(), []
    for line, following in pairwise(chain(LINE.finditer(text), [None])):
        assert line is not None
        try:
            log.take(parse_json(line[0]))
        except json.JSONDecodeError as error:
            is_last = _HELLO.match(following[0]) if following else line.end() == len(text)
            if not (is_last and log.has_events and line[0].startswith("{")):
                raise error_at(text, line.start(), syntax_problem(error)) from None
            warnings.append(str(error_at(text, line.start(), "this event is cut short, and is left out.")))
        except InputError as error:
            raise error_at(text, line.start(), str(error)) from None
    if not log.has_events:
        raise InputError("none of its events is one that disfl-stream writes.")
    log.end_run()
    return Transcript("jsonl", log.utterances, gaps=log.gaps, warnings=warnings)


class _Log:
    """Each run has its own sources and clock. A later run is put after the one before it."""

    def __init__(self) -> None:
        self.utterances: list[Utterance] = []
        self.gaps: list[Uncaptioned] = []
        self.has_events = False
        self._sources: dict[int, _Source] = {}
        self._earlier_sources = self._word_count = 0
        self._epoch: Any = None
        self._offset_s = 0.0

    def take(self, event: Any) -> None:
        if not isinstance(event, dict) or not isinstance(kind := event.get("type"), str):
            raise InputError("an event is an object with a 'type'.")
        self.has_events |= kind in ("hello", *_OF_A_SOURCE)
        if kind == "hello":
            # A subscriber that comes back to the same room hears hello again, and the run goes on.
            if event.get("epoch") != self._epoch or all(
                source.has_ended for source in self._sources.values()
            ):
                self.end_run()
            self._epoch = event.get("epoch")
        elif kind in _OF_A_SOURCE:
            number = _index(event.get("source", 0), "source")
            source = self._sources.setdefault(number, _Source(self._earlier_sources + number))
            source.name = name_in(event, "speaker") or source.name
            source.language = name_in(event, "language") or source.language
            source.has_ended = kind == "end"
            if kind == "words":
                self._revise(source, event)
            elif kind == "caption":
                self._caption(source, event)
            elif kind == "gap":
                start, end = self._times(event)
                source.gaps.append((start or 0.0, end or 0.0, name_in(event, "reason") or ""))

    def end_run(self) -> None:
        sources = self._sources.values()
        lines = [line for source in sources for line in source.lines()]
        is_timed = len(sources) > 1 and all(utterance.start is not None for _, utterance in lines)
        lines.sort(key=lambda line: (line[1].start or 0.0) if is_timed else line[0])
        self.utterances += (utterance for _, utterance in lines)
        self.gaps += (Uncaptioned(source.speaker, *gap) for source in sources for gap in source.gaps)
        self._offset_s = max((self._offset_s, *(utterance.end or 0.0 for _, utterance in lines)))
        self._earlier_sources = max((source.number + 1 for source in sources), default=self._earlier_sources)
        self._sources = {}

    def _revise(self, source: _Source, event: Object) -> None:
        start = _index(event.get("from"), "from")
        words = [self._word(entry) for entry in objects(event.get("words"), "words")]
        before = len(source.words)
        source.missed = min(max(source.missed, start - before), start)
        source.words[start - source.missed :] = words
        self._word_count += len(source.words) - before
        check_word_count(self._word_count)

    def _caption(self, source: _Source, event: Object) -> None:
        number = _index(event.get("line"), "line")
        if isinstance(indices := event.get("range"), list) and indices:
            source.line_starts[number] = _index(indices[0], "range")
        if not source.words:
            text = "".join(string(event.get(part, ""), part) for part in ("settled", "pending"))
            check_length(text)
            source.captions[number] = text, *self._times(event)

    def _word(self, entry: Object) -> Word:
        if not (text := _SPACES.sub(" ", string(entry.get("text"), "text").strip())):
            raise InputError("a word is empty.")
        measures = entry.get("prosody")
        if not isinstance(measures, dict):
            return Word(text, *self._times(entry))
        return Word(text, *self._times(entry), measures.get("after_filled_pause") is True, _prosody(measures))

    def _times(self, entry: Object) -> tuple[Seconds | None, Seconds | None]:
        start, end = times(entry.get("start"), entry.get("end"))
        return (
            (None, None) if start is None or end is None else (start + self._offset_s, end + self._offset_s)
        )


def _index(value: Any, name: str) -> int:
    if type(value) is not int or value < 0:
        raise InputError(f"{name!r} must be a whole number.")
    return value


def _prosody(measures: Object) -> Prosody:
    values: Object = {measure.name: measures.get(measure.name) for measure in fields(Prosody)}
    formants = values.pop("formants_hz")
    numbers = [value for name, value in values.items() if value is not None or name in _ALWAYS_MEASURED]
    numbers += formants if isinstance(formants, list) else [] if formants is None else [None]
    if not all(type(number) in (int, float) and abs(number) < 1e9 for number in numbers):
        raise InputError("a word's 'prosody' must hold numbers.")
    return Prosody(**values, formants_hz=tuple(formants) if formants else None)
