"""Whisper's JSON, as openai-whisper, its web API, WhisperX, whisper.cpp and transformers write it."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds, Word
from disfl_stream.transcripts.checks import check_length, check_word_count, error_at
from disfl_stream.transcripts.json_fields import (
    Object,
    name_in,
    objects,
    parse_json,
    string,
    syntax_problem,
    times,
)
from disfl_stream.transcripts.markup import NO_MARKUP
from disfl_stream.transcripts.transcript import Kept, Speaker, Transcript, Utterance

_SEGMENT_LISTS = ("segments", "transcription", "chunks")
_WORD_LISTS = ("words", "word_segments")
_LANGUAGE_CODES = {"english": "en", "french": "fr"}  # The web API gives a language's name.
_SEARCHED_WORDS = 8
_NOT_LETTERS = re.compile(r"[\W_]+")
_INDENT = re.compile(r"\s*[\[{]\r?\n([ \t]*)")
_UNSAFE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")


@dataclass(slots=True)
class _Token:
    """A word of a segment's text, with the entries that spell it in each list of timed words."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    spellings: list[list[Object]] = field(default_factory=list)


def read_whisper(text: str) -> Transcript:
    document = _Document(text)
    utterances = [utterance for _, _, utterance in document.spoken]
    # Cleaning changes the objects, so each rewrite has a document of its own.
    return Transcript("json", utterances, lambda kept: _Document(text).rewrite(kept))


class _Document:
    def __init__(self, text: str) -> None:
        self._text = text
        try:
            self._root = parse_json(text)
        except json.JSONDecodeError as error:
            raise error_at(text, error.pos, syntax_problem(error)) from None
        self._top: Object = self._root if isinstance(self._root, dict) else {"segments": self._root}
        name = next((name for name in _SEGMENT_LISTS if self._top.get(name) is not None), None)
        if name is None and "text" not in self._top:
            raise error_at(text, 0, "this JSON is not Whisper's: it has neither 'segments' nor 'text'.")
        self._segments = (name and objects(self._top[name], name)) or [self._top] * ("text" in self._top)
        self.spoken = list(self._read())

    def rewrite(self, kept: Sequence[Kept]) -> str:
        changed = [
            (*said, words) for said, words in zip(self.spoken, kept, strict=True) if said[2].is_changed(words)
        ]
        if not changed:
            return self._text
        gone: set[int] = set()
        for segment, tokens, _, words in changed:
            segment["text"] = _rewritten(string(segment["text"], "text"), words)
            if "tokens" in segment:
                segment["tokens"] = []  # They spell the old text.
            if not any(words):
                gone.add(id(segment))
            for token, word in zip(tokens, words, strict=True):
                for entries in token.spellings if word != token.text else ():
                    gone.update(map(id, _respell(entries, token.text, word)))
        for holder in (self._top, *self._segments):
            for name in (*_SEGMENT_LISTS, *_WORD_LISTS):
                if isinstance(listed := holder.get(name), list):
                    listed[:] = [entry for entry in listed if id(entry) not in gone]
        if isinstance(whole := self._top.get("text"), str) and not any(
            s is self._top for s in self._segments
        ):
            said = " ".join(segment["text"].strip() for segment in self._segments)
            self._top["text"] = _leading_space(whole) + said
        return self._dump()

    def _read(self) -> Iterator[tuple[Object, list[_Token], Utterance]]:
        result = self._top.get("result")
        language = name_in(result if isinstance(result, dict) else self._top, "language")
        language = language and _LANGUAGE_CODES.get(language.lower(), language)
        read, count = [], 0
        for index, segment in enumerate(self._segments):
            try:
                said = string(segment.get("text"), "text")
                check_length(said)
                tokens = list(map(_Token, said.split()))
                _match_entries(tokens, segment)
                read.append(
                    (segment, tokens, Speaker(name_in(segment, "speaker"), language), _times(segment))
                )
            except InputError as error:
                raise error_at(self._text, self._offset_of(index), f"segment {index + 1}: {error}") from None
            check_word_count(count := count + len(tokens))
        if self._segments and self._segments[0] is not self._top:
            _match_entries([token for _, tokens, _, _ in read for token in tokens], self._top)
        for segment, tokens, speaker, (start, end) in read:
            if tokens:
                words = [Word(token.text, token.start, token.end) for token in tokens]
                start, end = (words[0].start, words[-1].end) if start is None else (start, end)
                yield segment, tokens, Utterance(speaker, words, start, end)

    def _offset_of(self, index: int) -> int:
        """Where a segment begins. Only a message needs this."""
        decoder = json.JSONDecoder()
        key = re.search(rf'"(?:{"|".join(_SEGMENT_LISTS)})"\s*:\s*\[|^\s*\[', self._text)
        try:
            at = self._text.index("{", key.end() if key else 0)
            for _ in range(index):
                at = self._text.index("{", decoder.raw_decode(self._text, at)[1])
        except ValueError:
            return 0
        return at

    def _dump(self) -> str:
        indent = _INDENT.match(self._text)
        dumped = json.dumps(
            self._root, ensure_ascii=self._text.isascii(), indent=indent[1] if indent else None
        )
        return _UNSAFE.sub(lambda mark: f"\\u{ord(mark[0]):04x}", dumped) + "\n"


def _times(fields: Object) -> tuple[Seconds, Seconds] | tuple[None, None]:
    if isinstance(offsets := fields.get("offsets"), dict):
        return times(offsets.get("from"), offsets.get("to"), per_second=1000)
    if isinstance(pair := fields.get("timestamp"), list) and len(pair) == 2:
        return times(*pair)
    return times(fields.get("start"), fields.get("end"))


def _match_entries(tokens: Sequence[_Token], holder: Object) -> None:
    """Give the tokens their times. Only letters are compared: entries may split a word, or lack its marks."""
    for name in _WORD_LISTS:
        if not tokens or holder.get(name) is None:
            continue
        keys = [_letters(token.text) for token in tokens]
        letters, starts = "".join(keys), [0, *accumulate(map(len, keys))][:-1]
        found: dict[int, list[Object]] = {}
        at = index = 0
        for entry in objects(holder[name], name):
            if key := _letters(string(entry.get(_text_field(entry)), "word")):
                places = (at, *starts[index + 1 : index + _SEARCHED_WORDS])
                place = next(
                    (place for place in places if place >= at and letters.startswith(key, place)), None
                )
                if place is None:
                    continue
                at, index = place + len(key), bisect_right(starts, place) - 1
            elif found and keys[index + 1 : index + 2] == [""]:
                index += 1
            found.setdefault(index, []).append(entry)
        for index, entries in found.items():
            token = tokens[index]
            token.spellings.append(entries)
            if token.start is None:
                token.start, token.end = times(_times(entries[0])[0], _times(entries[-1])[1])


def _respell(entries: list[Object], old: str, new: str | None) -> list[Object]:
    """Make the entries spell `new`, and give those that are no longer needed."""
    if new is None:
        return entries
    first, name = entries[0], _text_field(entries[0])
    if "".join(entry[_text_field(entry)].strip() for entry in entries) != old:
        return []  # These entries never had the capitals and punctuation that were mended.
    first[name] = _leading_space(first[name]) + new
    if "end" in entries[-1]:
        first["end"] = entries[-1]["end"]
    return entries[1:]


def _rewritten(text: str, kept: Kept) -> str:
    return _leading_space(text) + NO_MARKUP.rewrite(text, kept)


def _leading_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _text_field(entry: dict[str, Any]) -> str:
    return "word" if "word" in entry else "text"


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()
