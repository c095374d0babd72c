"""A source's updates as Deepgram's live messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from disfl_stream.acoustic.words import Seconds
from disfl_stream.events import Event
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import mend
from disfl_stream.models.labels import Label
from disfl_stream.updates import Ack, Flushed, Line, Turn, Update

_CHANNEL = [0, 1]


@dataclass(frozen=True, slots=True)
class Wishes:
    level: Level
    keeps_fillers: bool
    punctuates: bool
    wants_interims: bool
    wants_endpoints: bool
    wants_speech_starts: bool
    utterance_end_s: Seconds | None


class Results:
    """`audio_time` turns a time on the room's clock into one in the audio that the client sent."""

    def __init__(self, wishes: Wishes, metadata: Event, audio_time: Callable[[Seconds], Seconds]) -> None:
        self._wishes = wishes
        self._metadata = metadata
        self._audio_time = audio_time
        self._next_word = 0  # the first of the source's words that no final result has covered
        self._ready: list[Event] = []
        self._held: list[Event] = []  # the last settled word, whose punctuation settles with the next
        self._pending: list[Event] = []
        self._after_held = 0
        self._shown: list[Event] = []
        self._final_until = 0.0
        self._is_speaking = False
        self._unended_at: Seconds | None = None

    def messages(self, updates: Sequence[Update]) -> list[Event]:
        messages: list[Event] = []
        for index, update in enumerate(updates):
            if isinstance(update, Line):
                messages += self._take(update)
            elif isinstance(update, Turn):
                is_asked = any(isinstance(later, Flushed) for later in updates[index + 1 : index + 2])
                messages.append(self._end_turn(is_asked))
            elif isinstance(update, Flushed) and not (index and isinstance(updates[index - 1], Turn)):
                messages.append(self._final(is_endpoint=False, is_asked=True))
            elif isinstance(update, Ack):
                messages += self._end_utterance(update.seconds)
        if self._ready:
            messages.append(self._final(is_endpoint=False, is_asked=False))
        interim = self._held + self._pending
        if self._wishes.wants_interims and _texts(interim) != _texts(self._shown):
            self._shown = interim
            messages.append(self._result(interim, is_final=False, speech_final=False, from_finalize=False))
        return messages

    def _take(self, line: Line) -> list[Event]:
        words = [self._as_wished(entry) for entry in line.words]
        fresh = [
            (line.first + piece.index, self._word(str(piece), piece.body, words[piece.index]))
            for piece in mend(words, self._wishes.level)
            if line.first + piece.index >= self._next_word
        ]
        settled = sum(index < line.first + line.settled for index, _ in fresh)
        ready = settled if line.done else max(settled - 1, 0)
        parts = fresh[:ready], fresh[ready:settled], fresh[settled:]
        added, self._held, self._pending = ([word for _, word in part] for part in parts)
        self._ready += added
        self._next_word = fresh[ready - 1][0] + 1 if ready else self._next_word
        self._after_held = line.first + line.settled
        starts_speech = bool(fresh) and not self._is_speaking
        self._is_speaking |= starts_speech
        if starts_speech and self._wishes.wants_speech_starts:
            return [{"type": "SpeechStarted", "channel": _CHANNEL, "timestamp": fresh[0][1]["start"]}]
        return []

    def _end_turn(self, is_asked: bool) -> Event:
        self._ready += self._held
        self._held, self._next_word, self._is_speaking = [], self._after_held, False
        return self._final(self._wishes.wants_endpoints, is_asked)

    def _final(self, is_endpoint: bool, is_asked: bool) -> Event:
        words, self._ready, self._shown = self._ready, [], []
        result = self._result(words, is_final=True, speech_final=is_endpoint, from_finalize=is_asked)
        if words:
            self._final_until = self._unended_at = max(words[-1]["end"], self._final_until)
        return result

    def _end_utterance(self, settled_s: Seconds) -> list[Event]:
        gap_s, last_end = self._wishes.utterance_end_s, self._unended_at
        if gap_s is None or last_end is None or self._is_speaking or settled_s - last_end < gap_s:
            return []
        self._unended_at = None
        return [{"type": "UtteranceEnd", "channel": _CHANNEL, "last_word_end": last_end}]

    def _result(self, words: list[Event], **flags: bool) -> Event:
        alternative = {
            "transcript": " ".join(_texts(words)),
            "confidence": round(fmean(word["confidence"] for word in words), 3) if words else 0.0,
            "words": words,
        }
        end = words[-1]["end"] if words else 0.0
        return {
            "type": "Results",
            "channel_index": _CHANNEL,
            "start": self._final_until,
            "duration": round(max(end - self._final_until, 0.0), 3),
            **flags,
            "channel": {"alternatives": [alternative]},
            "metadata": self._metadata,
        }

    def _as_wished(self, entry: LabelledWord) -> LabelledWord:
        is_spared = self._wishes.keeps_fillers and entry.label is Label.FILLER
        return replace(entry, removed_from=None) if is_spared else entry

    def _word(self, text: str, body: str, entry: LabelledWord) -> Event:
        start, end = (round(self._audio_time(time or 0.0), 3) for time in (entry.word.start, entry.word.end))
        word = {"word": body.lower(), "start": start, "end": end, "confidence": round(float(entry.p), 3)}
        return (
            word
            | {"label": entry.label.value}
            | ({"punctuated_word": text} if self._wishes.punctuates else {})
        )


def _texts(words: Sequence[Event]) -> list[str]:
    return [word.get("punctuated_word") or word["word"] for word in words]
