"""Labels a transcript: each speaker's words in a window of their own, across lines and cues."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice

from disfl_stream.acoustic.words import Seconds
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.mending import mend, runs_on
from disfl_stream.models.labels import Tagger
from disfl_stream.settling import label_passages
from disfl_stream.transcripts.transcript import Kept, Speaker, Transcript, Utterance

LONGEST_PAUSE_S = 5.0  # within a disfluency
MOST_INTERJECTED_WORDS = 4  # that someone else may say in the middle of one


@dataclass(frozen=True, slots=True)
class Labelled:
    """`words` has an entry for each utterance. A passage lists utterances that were labelled as one text."""

    transcript: Transcript
    words: Sequence[Sequence[LabelledWord]]
    passages: Sequence[Sequence[int]]
    taggers: dict[str | None, Tagger]  # by stated language

    def kept(self, level: Level) -> list[Kept]:
        kept: list[Kept] = [()] * len(self.words)
        for passage in self.passages:
            words = [entry for index in passage for entry in self.words[index]]
            texts: list[str | None] = [None] * len(words)
            for piece in mend(words, level):
                texts[piece.index] = str(piece)
            remaining = iter(texts)
            for index in passage:
                kept[index] = list(islice(remaining, len(self.words[index])))
        return kept

    def timed(self, index: int) -> Sequence[LabelledWord]:
        """An utterance's words. Those without times share out the time around them by their lengths."""
        utterance, words = self.transcript.utterances[index], self.words[index]
        start = utterance.start
        if start is None or all(entry.word.start is not None for entry in words):
            return words
        timed: list[LabelledWord] = []
        for is_timed, group in groupby(words, lambda entry: entry.word.start is not None):
            run = list(group)
            if not is_timed:
                after = len(timed) + len(run)
                run = _spread(run, start, words[after].word.start if after < len(words) else utterance.end)
            timed += run
            start = run[-1].word.end or start
        return timed


def label(transcript: Transcript, tagger_for: Callable[[str | None], Tagger]) -> Labelled:
    """`tagger_for` takes the language that the transcript states, if it does."""
    utterances = transcript.utterances
    passages = _passages(utterances)
    by_language: dict[str | None, list[list[int]]] = defaultdict(list)
    for passage in passages:
        by_language[utterances[passage[0]].speaker.language].append(passage)
    taggers = {language: tagger_for(language) for language in by_language}
    words: list[Sequence[LabelledWord]] = [()] * len(utterances)
    for language, group in by_language.items():
        said = [[word for index in passage for word in utterances[index].words] for passage in group]
        labelled = iter(label_passages(said, taggers[language]))
        for index in (index for passage in group for index in passage):
            words[index] = list(islice(labelled, len(utterances[index].words)))
    return Labelled(transcript, words, passages, taggers)


def _passages(utterances: Sequence[Utterance]) -> list[list[int]]:
    passages: list[list[int]] = []
    latest: dict[Speaker, list[int]] = {}
    words_before = [0, *accumulate(len(utterance.words) for utterance in utterances)]
    for index, utterance in enumerate(utterances):
        passage = latest.get(utterance.speaker)
        if not passage or not _carries_on(
            utterances[passage[-1]], utterance, words_before[index] - words_before[passage[-1] + 1]
        ):
            passages.append(passage := [])
            latest[utterance.speaker] = passage
        passage.append(index)
    return passages


def _carries_on(last: Utterance, following: Utterance, interjected_words: int) -> bool:
    if following.starts_anew:
        return False
    is_brief = interjected_words <= MOST_INTERJECTED_WORDS
    if last.end is not None and following.start is not None:
        pause_s = following.start - last.end
        if abs(pause_s) > LONGEST_PAUSE_S:
            return False
        if not interjected_words:
            return True  # A recogniser ends a cue, and often a sentence, at any hesitation.
        is_brief |= pause_s < 1  # The others only spoke at the same time.
    # "Yes", a question, and "yes" again are two answers.
    if interjected_words and not (is_brief and len(last.words) > 1):
        return False
    return runs_on(last.words[-1].text, following.words[0].text)


def _spread(words: Sequence[LabelledWord], start: Seconds, end: Seconds | None) -> list[LabelledWord]:
    marks = [0, *accumulate(len(entry.word.text) + 1 for entry in words)]
    length_s = 0.0 if end is None else max(end - start, 0.0)
    times = [round(start + length_s * mark / marks[-1], 3) for mark in marks]
    return [
        replace(entry, word=replace(entry.word, start=times[at], end=None if end is None else times[at + 1]))
        for at, entry in enumerate(words)
    ]
