"""The Switchboard Dialog Act Corpus. It is not for commercial use, so no shipped weights learn from it."""

import csv
import io
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds, expected_duration, word_key
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.transcripts import Transcript, bare

_SPLIT_LISTS = {"train": "train_1", "tune": "heldout", "test": "test"}
# Transcribers' notes, noises, and marks of overlap and doubt.
_NOT_SPEECH = re.compile(r"\*\[\[.*|<+[^>]*>+|--|[#()]|(?<!\S)-(?!\S)")
_UNIT_END = re.compile(r"-?/")
_UNIT_MARK = ";;"  # punctuation that no transcriber wrote, so it clings to its word through the parse

Units = list[Transcript]


class _Timing(NamedTuple):
    key: str
    pause_before: Seconds
    duration: Seconds


def read_switchboard(data: Path, split: str) -> list[Transcript]:
    """One transcript for each side of a call. `data` holds `swda`, and `swbd_timings` for the splits."""
    return [list(chain(*side)) for _, path in _calls(data, split) for side in _read_sides(path)]


def read_switchboard_units(data: Path, split: str, timed: bool = False) -> list[Units]:
    """Each call as published results take it: the annotators' units, bare, and without cut-off words."""
    calls = []
    for number, path in _calls(data, split):
        sides = _read_sides(path)
        if timed:
            folder = data / "swbd_timings" / "alignments" / number[0]
            timings = [_read_timings(file) for file in sorted(folder.glob(f"sw{number}?-*.text"))]
            sides = [_with_times(side, timings) for side in sides] if timings else sides
        calls.append([unit for side in sides for unit in map(bare, side) if unit])
    return calls


def _calls(data: Path, split: str) -> list[tuple[str, Path]]:
    listing = data / "swbd_timings" / "splits" / f"swbd_disf_{_SPLIT_LISTS[split]}_ranges.text"
    wanted = set(read_text(listing).split())
    paths = sorted((data / "swda").glob("*/sw_*.utt.csv"))
    calls = [(number, path) for path in paths if (number := path.name.split(".")[0].split("_")[-1]) in wanted]
    if not calls:
        raise InputError(f"No Switchboard calls of the {split} split in {data / 'swda'}.")
    return calls


def _read_sides(path: Path) -> list[Units]:
    rows = csv.DictReader(io.StringIO(read_text(path)), restval="")
    if not {"caller", "text"} <= set(rows.fieldnames or ()):
        raise InputError(f"{path}, line 1: the columns `caller` and `text` are missing.")
    sides: dict[str, list[str]] = {}
    for row in rows:
        text = _UNIT_END.sub(f" {_UNIT_MARK} ", _NOT_SPEECH.sub(" ", row["text"]))
        sides.setdefault(row["caller"], []).append(text)
    # Brackets run across rows, so a side is parsed whole.
    return [list(_units(parse_brackets(" ".join(side), forgiving=True))) for side in sides.values()]


def _units(side: Transcript) -> Iterator[Transcript]:
    unit: Transcript = []
    for token in side:
        if text := token.text.replace(_UNIT_MARK, ""):
            unit.append(token._replace(text=text))
        if unit and (_UNIT_MARK in token.text or token is side[-1]):
            yield unit
            unit = []


def _read_timings(path: Path) -> list[_Timing]:
    """Pauses and lengths, not times: a spoken word that the transcript lacks must not turn into a pause."""
    timings, last_end = [], 0.0
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            _, _, start, end, _, word, *_ = line.split("\t")
            pause, duration = float(start) - last_end, float(end) - float(start)
        except ValueError:
            raise InputError(f"{path}, line {number}: this is not a word with its times.") from None
        if duration > 0 and not word.startswith("["):
            timings.append(_Timing(word_key(word), max(pause, 0.0), duration))
            last_end = float(end)
    return timings


def _with_times(side: Units, channels: list[list[_Timing]]) -> Units:
    """A word that was never aligned gets a usual length, since a missing one would hint at its label."""
    keys = [token.key for unit in side for token in unit]
    # The two corpora disagree on which caller is A, so the words decide.
    matcher, timings = max(
        ((SequenceMatcher(None, keys, [one.key for one in channel], False), channel) for channel in channels),
        key=lambda pair: pair[0].quick_ratio(),
    )
    found = [_Timing(key, 0.0, expected_duration(key)) for key in keys]
    for ours, theirs, size in matcher.get_matching_blocks():
        found[ours : ours + size] = timings[theirs : theirs + size]
    timed: Units = []
    now, remaining = 0.0, iter(found)
    for unit in side:
        timed.append([])
        for token, (_, pause, duration) in zip(unit, remaining, strict=False):
            start, now = now + pause, now + pause + duration
            timed[-1].append(token._replace(start=start, end=now))
    return timed
