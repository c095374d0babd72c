"""Updates as the JSON objects that users see."""

import json
from dataclasses import asdict
from typing import Any

from disfl_stream.levels import LabelledWord, Level
from disfl_stream.updates import Ack, End, Failure, Gap, Line, Status, Turn, Update, Words, clean_text

Event = dict[str, Any]

VERSION = 1


class EventView:
    """One reader's events: at its level, and without those that would tell it nothing new."""

    def __init__(self, level: Level, with_words: bool = True, with_prosody: bool = False) -> None:
        self.level = level
        self._with_words = with_words
        self._with_prosody = with_prosody
        self._open_lines: dict[int, tuple[str, str]] = {}

    def hello(self, room: str, epoch: str) -> Event:
        return {"type": "hello", "version": VERSION, "room": room, "epoch": epoch, "level": self.level.value}

    def show(self, update: Update) -> Event | None:
        source, speaker = update.origin.source, update.origin.speaker
        match update:
            case Words(_, revision) if self._with_words:
                words = [self._word(entry) for entry in revision.words]
                return _event(
                    "words", source, **{"from": revision.start}, settled=revision.settled, words=words
                )
            case Line():
                return self._caption(update)
            case Turn(_, said) if text := clean_text(said, self.level):
                start, end = said[0].word.start, said[-1].word.end
                return _event("turn", source, speaker=speaker, start=start, end=end, text=text)
            case Status(_, state, language, tagger, reason, lag_s):
                details = {"language": language, "tagger": tagger, "reason": reason, "lag": lag_s}
                return _event("status", source, speaker=speaker, state=state.value, **details)
            case Gap(_, gap_start, gap_end, reason):
                return _event("gap", source, start=gap_start, end=gap_end, reason=reason)
            case Ack(_, seconds, time):
                return {"type": "ack", "seconds": _rounded(seconds), "time": _rounded(time)}
            case Failure(_, code, message):
                return error_event(code, message) | {"source": source}
            case End():
                return _event("end", source)
        return None

    def _caption(self, line: Line) -> Event | None:
        settled, pending = text = line.text(self.level)
        if line.done:
            self._open_lines.pop(line.number, None)
        elif text == self._open_lines.get(line.number, ("", "")):
            return None
        else:
            self._open_lines[line.number] = text
        return _event(
            "caption",
            line.origin.source,
            speaker=line.origin.speaker,
            line=line.number,
            start=line.start,
            end=line.end,
            range=[line.first, line.first + len(line.words)],
            settled=settled,
            pending=pending,
            done=line.done,
        )

    def _word(self, entry: LabelledWord) -> Event:
        word = entry.word
        fields: Event = {
            "text": word.text,
            "start": _rounded(word.start),
            "end": _rounded(word.end),
            "label": entry.label.value,
            "p": _rounded(float(entry.p)),
            "kind": entry.kind and entry.kind.value,
            "span": entry.span,
            "removed_from": entry.removed_from and entry.removed_from.value,
        }
        if self._with_prosody:
            measures = word.prosody and asdict(word.prosody) | {"after_filled_pause": word.after_filled_pause}
            fields["prosody"] = measures and {name: _rounded(value) for name, value in measures.items()}
        return fields


def error_event(code: str, message: str) -> Event:
    return {"type": "error", "code": code, "message": message}


def to_json(event: Event) -> str:
    return json.dumps(event, ensure_ascii=False, separators=(",", ":"))


def _event(kind: str, source: int, **fields: Any) -> Event:
    return {"type": kind, "source": source, **{name: _rounded(value) for name, value in fields.items()}}


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_rounded(part) for part in value]
    return round(value, 3) if isinstance(value, float) else value
