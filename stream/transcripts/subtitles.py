"""WebVTT and SRT: who says what in each cue, and cleaning it in place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from disfl_stream.acoustic.words import Word
from disfl_stream.transcripts.checks import LINE, check_length
from disfl_stream.transcripts.cue_blocks import CueBlock, find_cues
from disfl_stream.transcripts.markup import SRT_MARKUP, VTT_MARKUP, spliced, without_empty_elements
from disfl_stream.transcripts.speakers import COLON, LABEL, names_among, spelled_alike
from disfl_stream.transcripts.transcript import Kept, Speaker, Transcript, Utterance

_LANGUAGE = re.compile(r"^Language:[ \t]*([\w-]+)", re.MULTILINE | re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?[^\S\r\n]([^<>\r\n]{0,200})>")
_VOICE_TAG = re.compile(r"</?v\b")
_DASH = r"[-–—][ \t]+|-(?=[^\W\d])|(?:>>|&gt;&gt;)[ \t]*"


@dataclass(frozen=True, slots=True)
class _Part:
    """One voice's share of a cue. `head` has its opening tags, its dash and its `label`."""

    head: str
    said: str
    label: str
    utterance: Utterance | None


def read_subtitles(text: str, form: str) -> Transcript:
    check_length(text)
    file = _Subtitles(text, form == "vtt")
    utterances = [part.utterance for parts in file.parts for part in parts if part.utterance]
    return Transcript(form, utterances, lambda kept: spliced(text, file.edits(kept)))


class _Subtitles:
    def __init__(self, text: str, is_vtt: bool) -> None:
        self._markup = VTT_MARKUP if is_vtt else SRT_MARKUP
        tags = rf"(?:(?:{self._markup.tag.pattern})[ \t]*)*+"
        self._head = re.compile(rf"{tags}(?P<dash>{_DASH})?(?P<label>{LABEL}{COLON}\s*)?")
        self._cues = find_cues(text, is_vtt)
        # SRT's numbers count the cues, whereas WebVTT's identifiers name them.
        self._is_counted = not is_vtt and all(
            cue.identifier == str(number) for number, cue in enumerate(self._cues, 1)
        )
        stated = _LANGUAGE.search(text, 0, self._cues[0].begin) if self._cues else None
        self._speaker = self._nobody = Speaker(language=stated[1] if stated else None)
        payloads = [text[cue.text_begin : cue.text_end] for cue in self._cues]
        self._names = names_among(head["name"] for payload in payloads for head in self._row_heads(payload))
        self.parts = [list(self._split(*pair)) for pair in zip(self._cues, payloads, strict=True)]

    def edits(self, kept: Sequence[Kept]) -> Iterator[tuple[int, int, str]]:
        remaining, count = iter(kept), 0
        owed: _Part | None = None  # A name that went with its cue is still needed by the next.
        for cue, parts in zip(self._cues, self.parts, strict=True):
            texts, is_changed, has_words = [], False, False
            for part in parts:
                head, said = part.head, part.said
                if part.utterance:
                    words = next(remaining)
                    is_changed |= part.utterance.is_changed(words)
                    if not any(words):
                        tags = self._markup.tag.findall(head + said)
                        texts += [tag for tag in tags if not _VOICE_TAG.match(tag)]
                        owed = part if part.label else owed
                        continue
                    if owed and owed.utterance and owed.utterance.speaker is part.utterance.speaker:
                        head, is_changed = head + owed.label.rstrip() + " ", True
                    if part.utterance.is_changed(words):
                        said = self._markup.rewrite(said, words) + said[len(said.rstrip()) :]
                    owed, has_words = None, True
                texts.append(head + said)
            if is_changed and not has_words:
                yield cue.begin, cue.until, ""
                continue
            count += 1
            if self._is_counted and cue.identifier:
                yield cue.begin, cue.begin + len(cue.identifier), str(count)
            if is_changed:
                yield cue.text_begin, cue.text_end, without_empty_elements("".join(texts)).strip()

    def _split(self, cue: CueBlock, payload: str) -> Iterator[_Part]:
        cuts = [voice.start() for voice in _VOICE.finditer(payload)] or [
            head.start() for head in self._row_heads(payload) if head["dash"] or head["name"] in self._names
        ]
        for begin, end in pairwise(sorted({0, *cuts, len(payload)})):
            yield self._part(cue, payload[begin:end])

    def _part(self, cue: CueBlock, raw: str) -> _Part:
        speaker, label, length, has_dash = self._speaker, "", 0, False
        if voice := _VOICE.match(raw):
            speaker, length = self._named(voice[1]), voice.end()
        elif (head := self._head.match(raw)) and (head["dash"] or head["name"] in self._names):
            if head["name"] in self._names:
                speaker, label, length = self._named(head["name"]), head["label"], head.end()
            else:
                speaker, has_dash, length = self._nobody, True, head.end("dash")
            self._speaker = speaker  # A name holds until the next; a voice tag ends with its cue.
        words = list(map(Word, self._markup.words(raw[length:])))
        utterance = Utterance(speaker, words, cue.start, cue.end, has_dash) if words else None
        return _Part(raw[:length], raw[length:], label, utterance)

    def _named(self, name: str) -> Speaker:
        return Speaker(spelled_alike(self._markup.text(name)), self._nobody.language)

    def _row_heads(self, payload: str) -> Iterator[re.Match[str]]:
        return filter(None, (self._head.match(payload, *row.span()) for row in LINE.finditer(payload)))
