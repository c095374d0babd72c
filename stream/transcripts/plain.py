"""Plain text, whose lines may start with a bullet, a time or a speaker's name."""

import re
from collections.abc import Iterator, Sequence

from disfl_stream.acoustic.words import Word
from disfl_stream.transcripts.checks import CLOCK_TIME, LINE, check_length, clock_seconds
from disfl_stream.transcripts.markup import NO_MARKUP, spliced
from disfl_stream.transcripts.speakers import COLON, LABEL, names_among, spelled_alike
from disfl_stream.transcripts.transcript import Kept, Speaker, Transcript, Utterance

_BLANK_LINE = re.compile(r"\n[^\n]*\n|\r\r(?!\n)")
# "10:30 suits me" starts with a word. A time of the line has brackets, seconds, or the line to itself.
_HEAD = re.compile(
    r"(?P<bullet>(?:[-*•–—]|>>)\s+)?"
    rf"(?:(?:[\[(]|(?=\d+:\d+[:.]\d|[\d:]+\s*$))(?P<start>{CLOCK_TIME})"
    rf"(?:\s*(?:-->|-)\s*(?P<end>{CLOCK_TIME}))?[\])]?(?:\s+|$))?"
    rf"(?P<label>(?:(?P<timed_name>[^\W_][^:()\[\]]{{0,59}}+)[\[(](?P<time>{CLOCK_TIME})[\])]|{LABEL}){COLON}\s*)?"
)


def read_plain(text: str) -> Transcript:
    check_length(text)
    names = names_among(_label(head) for head in _heads(text))
    utterances: list[Utterance] = []
    places: list[tuple[int, int]] = []
    speaker, starts_anew, line_end = Speaker(), False, 0
    for head in _heads(text):
        is_named = _label(head) in names
        if is_named:
            speaker = Speaker(spelled_alike(_label(head)))
        begin = head.start("label") if head["label"] and not is_named else head.end()
        starts_anew |= bool(head["bullet"] or (not is_named and _BLANK_LINE.search(text, line_end, head.pos)))
        line_end = head.endpos
        if said := text[begin:line_end].rstrip():
            times = (head["start"] or (is_named and head["time"]), head["end"])
            start, end = (clock_seconds(time) if time else None for time in times)
            if start is not None and end is not None:
                end = max(start, end)
            utterances.append(Utterance(speaker, list(map(Word, said.split())), start, end, starts_anew))
            places.append((begin, begin + len(said)))
            starts_anew = False

    def edits(kept: Sequence[Kept]) -> Iterator[tuple[int, int, str]]:
        for utterance, (begin, end), words in zip(utterances, places, kept, strict=True):
            if utterance.is_changed(words):
                said = NO_MARKUP.rewrite(text[begin:end], words)
                while not said and text[begin - 1 : begin] in (" ", "\t"):
                    begin -= 1
                yield begin, end, said

    return Transcript("text", utterances, lambda kept: spliced(text, edits(kept)))


def _heads(text: str) -> Iterator[re.Match[str]]:
    return filter(None, (_HEAD.match(text, *line.span()) for line in LINE.finditer(text)))


def _label(head: re.Match[str]) -> str:
    return (head["timed_name"] or head["name"] or "").strip()
