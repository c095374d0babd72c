"""The Switchboard Dialog Act Corpus. It is not for commercial use, so no shipped weights learn from it."""

import csv
import io
import re
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.transcripts import Transcript

_SPLIT_LISTS = {"train": "train_1", "tune": "heldout", "test": "test"}
# Transcribers' notes, noises, marks of overlap and doubt, and the ends of units.
_NOT_SPEECH = re.compile(r"\*\[\[.*|<+[^>]*>+|-?/|--|[#()]|(?<!\S)-(?!\S)")


def read_switchboard(data: Path, split: str) -> list[Transcript]:
    """One transcript for each side of a call. `data` holds `swda`, and `swbd_timings` for the splits."""
    listing = data / "swbd_timings" / "splits" / f"swbd_disf_{_SPLIT_LISTS[split]}_ranges.text"
    calls = set(read_text(listing).split())
    transcripts = []
    for path in sorted((data / "swda").glob("*/sw_*.utt.csv")):
        if path.name.split(".")[0].split("_")[-1] in calls:
            transcripts += _read_call(path)
    if not transcripts:
        raise InputError(f"No Switchboard calls of the {split} split in {data / 'swda'}.")
    return transcripts


def _read_call(path: Path) -> list[Transcript]:
    rows = csv.DictReader(io.StringIO(read_text(path)), restval="")
    if not {"caller", "text"} <= set(rows.fieldnames or ()):
        raise InputError(f"{path}, line 1: the columns `caller` and `text` are missing.")
    sides: dict[str, list[str]] = {}
    for row in rows:
        sides.setdefault(row["caller"], []).append(_NOT_SPEECH.sub(" ", row["text"]))
    # Brackets run across rows, so a side is parsed whole.
    return [parse_brackets(" ".join(side), forgiving=True) for side in sides.values()]
