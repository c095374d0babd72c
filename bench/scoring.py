"""Error rates and delays, the same for every system."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

import jiwer
import numpy as np
from whisper_normalizer.english import EnglishTextNormalizer

from bench.clips import Clip
from disfl_stream.acoustic.words import word_key

Figures = dict[str, Any]

_normalise = EnglishTextNormalizer()  # It also drops fillers.
_UNCOUNTED = re.compile(r"\S+-(\s|$)|\b(euh+|heu+)\b", re.IGNORECASE)  # cut-off words and French fillers
_RESAMPLES = 2000


@dataclass
class Timeline:
    """What a client saw of one clip. Times count from the clip's start."""

    words: list[str] = field(default_factory=list)
    caption: str = ""
    shown_at: dict[tuple[int, str], float] = field(default_factory=dict)
    settled_at: list[float] = field(default_factory=list)
    ends: list[float] = field(default_factory=list)  # of the words, by the system's own account
    events: list[tuple[float, dict[str, Any]]] = field(default_factory=list)

    def update(self, now: float, start: int, words: Sequence[str], settled: int) -> None:
        self.words[start:] = words
        for index, word in enumerate(words, start):
            self.shown_at.setdefault((index, word_key(word)), now)
        self.settled_at += [now] * (settled - len(self.settled_at))


def errors(reference: str, hypothesis: str) -> tuple[int, int]:
    """The edits, and the reference's words. Cut-off words and fillers count on neither side."""
    wanted, got = (_normalise(_UNCOUNTED.sub(" ", text.replace("_", ""))) for text in (reference, hypothesis))
    result = jiwer.process_words(wanted, got)
    return result.substitutions + result.deletions + result.insertions, len(wanted.split())


def error_rate(names: Sequence[str], counts: Sequence[tuple[int, int]]) -> Figures:
    """In percent, with a 95% bootstrap interval over clips. Runs that share a name are one clip."""
    table = np.array(
        [
            np.sum([count for each, count in zip(names, counts, strict=True) if each == name], axis=0)
            for name in sorted(set(names))
        ]
    )
    drawn = table[np.random.default_rng(0).integers(len(table), size=(_RESAMPLES, len(table)))].sum(axis=1)
    interval = np.percentile(100 * drawn[:, 0] / drawn[:, 1], [2.5, 97.5])
    return {
        "percent": round(float(100 * table[:, 0].sum() / table[:, 1].sum()), 1),
        "interval": interval.round(1).tolist(),
    }


def accuracy(clips: Sequence[Clip], verbatim: Sequence[str], captions: Sequence[str]) -> Figures:
    names = [clip.name for clip in clips]
    meant = [clip.text("fluent", "marker") for clip in clips]
    return {
        "word_error_rate": error_rate(
            names, [errors(clip.text(), text) for clip, text in zip(clips, verbatim, strict=True)]
        ),
        "caption_error_rate": error_rate(
            names, [errors(*pair) for pair in zip(meant, captions, strict=True)]
        ),
    }


def matches(clip: Clip, words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The indices, in the reference and in `words`, of the words that were got right."""
    said, heard = [word_key(word.text) for word in clip.words], list(map(word_key, words))
    for first, other, count in SequenceMatcher(None, said, heard, autojunk=False).get_matching_blocks():
        yield from ((first + step, other + step) for step in range(count))


def delays(clips: Sequence[Clip], timelines: Sequence[Timeline]) -> Figures:
    shown, settled = [], []
    for clip, timeline in zip(clips, timelines, strict=True):
        for said, index in matches(clip, timeline.words):
            if (end := clip.words[said].end) is not None and index < len(timeline.settled_at):
                shown.append(timeline.shown_at[index, word_key(timeline.words[index])] - end)
                settled.append(timeline.settled_at[index] - end)
    matched = round(100 * len(shown) / sum(len(clip.words) for clip in clips), 1)
    return {"shown_s": spread(shown), "settled_s": spread(settled), "percent_matched": matched}


def spread(values: Sequence[float]) -> Figures:
    if not len(values):
        return {}
    steps = np.percentile(values, range(0, 101, 2)).round(3).tolist()
    return {"median": steps[25], "p90": steps[45], "percentiles": steps}
