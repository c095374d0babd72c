"""Recorded speech with references, and degraded copies of it."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from scipy.signal import fftconvolve

from bench.speech import silence
from disfl_stream.acoustic.buffer import SpeechBuffer
from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats, to_samples, to_seconds
from disfl_stream.inputs.media import Media

CLEAR = ("EN2001e", "EN2003a", "ES2003a", "acoustic_corpus", "cold_corpus")
TIMED = (*CLEAR, "EN2001a", "EN2002a", "EN2006", "ES2011a")
TUNING = ("EN2001a", "ES2011a")
OFFSETS_S = (0.0, 0.1, 0.2)


@dataclass(frozen=True)
class Said:
    text: str
    end: float | None = None
    label: str = "fluent"
    start: float | None = None


@dataclass(frozen=True)
class Clip:
    name: str
    samples: Floats
    words: tuple[Said, ...]

    @property
    def seconds(self) -> float:
        return to_seconds(len(self.samples))

    def text(self, *labels: str) -> str:
        return " ".join(word.text for word in self.words if not labels or word.label in labels)

    def delayed(self, seconds: float) -> "Clip":
        words = (
            word
            if word.end is None
            else Said(word.text, word.end + seconds, word.label, (word.start or 0) + seconds)
            for word in self.words
        )
        return Clip(self.name, np.concatenate([silence(seconds), self.samples]), tuple(words))


def load_clips(folder: Path, names: Sequence[str] = ("",)) -> list[Clip]:
    """Each NAME.flac or NAME.wav under `folder` whose name starts with one of `names`, and has a NAME.txt."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".flac", ".wav")
        and path.name.startswith(tuple(names))
        and path.with_suffix(".txt").exists()
    ]
    return [_load(path) for path in paths]


def _load(path: Path) -> Clip:
    with path.open("rb") as file:
        samples = np.concatenate(list(Media(file, path.name).samples()))
    table = path.with_suffix(".words.tsv")
    if not table.exists():
        return Clip(
            path.stem, samples, tuple(map(Said, path.with_suffix(".txt").read_text("utf-8-sig").split()))
        )
    buffer = SpeechBuffer()
    list(buffer.extend(samples))
    words = []
    for row in csv.DictReader(
        table.read_text("utf-8-sig").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        # A forced alignment lets a word's end swallow the pause after it.
        start, end = buffer.trim(to_samples(float(row["start_s"])), to_samples(float(row["end_s"])))
        words.append(Said(row["word"], to_seconds(end), row.get("label") or "fluent", to_seconds(start)))
    return Clip(path.stem, samples, tuple(words))


def reverberant(samples: Floats) -> Floats:
    """A room that rings for 0.5 s, with as much energy in its echoes as in the direct sound."""
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    response = np.random.default_rng(0).normal(size=len(time)) * 10 ** (-3 * time / 0.5)
    response /= np.linalg.norm(response)
    response[0] = 1
    return (fftconvolve(samples, response)[: len(samples)] / np.sqrt(2)).astype(np.float32)


def telephone(samples: Floats) -> Floats:
    """8 kHz, companded to eight bits by the mu-law curve."""
    narrow = soxr.resample(samples, SAMPLE_RATE, 8000).clip(-1, 1)
    codes = np.rint(np.log1p(255 * np.abs(narrow)) / np.log(256) * 127) / 127
    return soxr.resample(
        (np.sign(narrow) * np.expm1(codes * np.log(256)) / 255).astype(np.float32), 8000, SAMPLE_RATE
    )


CONDITIONS: dict[str, Callable[[Floats], Floats]] = {
    "clear": np.asarray,
    "reverberant": reverberant,
    "telephone": telephone,
}
