"""A labelled transcript as text in any format."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Word
from disfl_stream.formats.catalogue import writer_for
from disfl_stream.formats.whole_lines import WHOLE_LINE_WRITERS
from disfl_stream.formats.writer import Style, line_break_after
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.lines import LineCutter
from disfl_stream.models.labels import Label
from disfl_stream.settling import Revision
from disfl_stream.transcripts.labelling import Labelled
from disfl_stream.transcripts.transcript import Speaker, Transcript
from disfl_stream.updates import End, Gap, Line, Origin, State, Status, Update, with_words

_LanguageChoice = Callable[[str | None], str]  # from the stated language to the one that is used
_WORDS_AT_ONCE = 256  # The line cutter's cost grows with what it holds.


def check_conversion(transcript: Transcript, form: str, is_appended: bool) -> None:
    if form == "json" and transcript.form != "json":
        raise InputError("only Whisper's JSON is written back as .json. Use .jsonl.")
    if form == "json" and is_appended:
        raise InputError("it cannot be appended to a .json file. Use .jsonl.")
    if form in WHOLE_LINE_WRITERS and any(None in (said.start, said.end) for said in transcript.utterances):
        raise InputError(f"it lacks the times that {form} needs. Use text, jsonl, csv or brackets.")


def convert(
    labelled: Labelled, form: str, style: Style, tagged_as: _LanguageChoice, is_file: bool, existing: str
) -> str:
    """What follows the `existing` text."""
    transcript = labelled.transcript
    if transcript.rewrite and form == transcript.form and (form == "text" or not existing):
        return line_break_after(existing) + transcript.rewrite(labelled.kept(style.level))
    style = replace(style, with_prosody=any(said.words[0].prosody for said in transcript.utterances))
    has_word_times = any(word.start is not None for said in transcript.utterances for word in said.words)
    writer = writer_for(form, is_file)(style)
    updates: list[Update]
    if form in WHOLE_LINE_WRITERS and not has_word_times:
        writer, updates = WHOLE_LINE_WRITERS[form](style), [*_cleaned_cues(labelled, style.level)]
    elif form in ("csv", "brackets"):
        updates = [*utterance_lines(labelled)]
    else:
        updates = [*_as_if_live(labelled, tagged_as)]
    return writer.begin(existing) + writer.write(updates) + writer.end()


def utterance_lines(labelled: Labelled) -> Iterator[Line]:
    """A line for each utterance."""
    origins, firsts = _origins(labelled.transcript), Counter[Speaker]()
    for index, utterance in enumerate(labelled.transcript.utterances):
        words = tuple(labelled.timed(index))
        yield Line(origins[utterance.speaker], index, firsts[utterance.speaker], words, len(words), done=True)
        firsts[utterance.speaker] += len(words)


def _cleaned_cues(labelled: Labelled, level: Level) -> Iterator[Line]:
    """The words are mended beforehand, since a removal in one cue can change a capital in the next."""
    origins = _origins(labelled.transcript)
    cues = zip(labelled.transcript.utterances, labelled.kept(level), strict=True)
    for number, (said, kept) in enumerate(sorted(cues, key=lambda cue: cue[0].start or 0.0)):
        words = tuple(
            LabelledWord(Word(text, said.start, said.end), Label.FLUENT, 1.0) for text in kept if text
        )
        yield Line(origins[said.speaker], number, 0, words, len(words), done=True)


def _as_if_live(labelled: Labelled, tagged_as: _LanguageChoice) -> Iterator[Update]:
    transcript = labelled.transcript
    origins = _origins(transcript)
    for speaker, origin in origins.items():
        if tagger := labelled.taggers.get(speaker.language):
            yield Status(
                origin, State.LISTENING, tagged_as(speaker.language), tagger.name, tagger.reason, 0.0
            )
    gaps = [Gap(origins[gap.speaker], gap.start, gap.end, gap.reason) for gap in transcript.gaps]
    gaps.sort(key=lambda gap: -gap.start)
    for line in sorted(_caption_lines(labelled, origins), key=lambda line: line.number):
        while gaps and gaps[-1].start <= (line.start or 0.0):
            yield gaps.pop()
        yield from with_words(line)
    yield from reversed(gaps)
    yield from map(End, origins.values())


def _caption_lines(labelled: Labelled, origins: dict[Speaker, Origin]) -> Iterator[Line]:
    cutters = {speaker: LineCutter(origin) for speaker, origin in origins.items()}
    passage_ends, counts = {passage[-1] for passage in labelled.passages}, Counter[Speaker]()
    for index, utterance in enumerate(labelled.transcript.utterances):
        speaker, words = utterance.speaker, labelled.timed(index)
        for at in range(0, len(words), _WORDS_AT_ONCE):
            some = tuple(words[at : at + _WORDS_AT_ONCE])
            revision = Revision(counts[speaker], counts[speaker] + len(some), some)
            counts[speaker] += len(some)
            yield from (line for line in cutters[speaker].revise(revision) if line.done)
        if index in passage_ends:
            yield from cutters[speaker].pause(math.inf)


def _origins(transcript: Transcript) -> dict[Speaker, Origin]:
    speakers = dict.fromkeys(
        entry.speaker for part in (transcript.utterances, transcript.gaps) for entry in part
    )
    line_numbers = count()
    return {
        speaker: Origin(number, speaker.name, 0.0, line_numbers)
        for number, speaker in enumerate(sorted(speakers, key=lambda speaker: speaker.source))
    }
