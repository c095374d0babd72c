"""Whole commands: start-up, recordings and transcripts, small and large."""

import tempfile
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from bench.clips import Clip
from bench.load import meeting
from bench.processes import timed_run
from bench.recognition import reference_model, transcribe
from bench.scoring import Figures, errors
from bench.speech import save


def measure_commands(clips: Sequence[Clip], french: Sequence[Clip]) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures: Figures = {"help_s": median(timed_run("--help")[0] for _ in range(5))}
        for count in (12, 100_000, 1_000_000):
            words = list(islice(cycle(word.text for clip in clips for word in clip.words), count))
            path = folder / f"{count}.txt"
            path.write_text("".join(" ".join(words[at : at + 40]) + ".\n" for at in range(0, count, 40)))
            figures[f"text of {count} words"] = _named(timed_run("--text", path))
        for seconds, rate in ((5, 16_000), (30, 8_000), (30, 48_000), (3600, 16_000)):
            path = save(folder / "talk.wav", meeting(clips, seconds).samples, sample_rate=rate)
            figures[f"audio of {seconds} s at {rate} Hz"] = _named(timed_run(path))
        if french:
            path = save(folder / "talk.wav", meeting(french, 30).samples)
            figures["audio of 30 s in French"] = _named(timed_run(path, "--language", "fr"))
        return figures | _long_file(clips, folder)


def _long_file(clips: Sequence[Clip], folder: Path, seconds: int = 360) -> Figures:
    talk, output = meeting(clips, seconds), folder / "long.txt"
    ours = _named(
        timed_run(save(folder / "long.wav", talk.samples), "--level", "verbatim", "--output", output)
    )
    began = time.monotonic()
    text = transcribe(reference_model("base.en"), talk.samples)
    theirs = {"seconds": round(time.monotonic() - began, 2)}
    for figures, heard in ((ours, output.read_text("utf-8")), (theirs, text)):
        edits, words = errors(talk.text(), heard)
        figures["word_error_rate"] = round(100 * edits / words, 1)
    return {f"audio of {seconds} s at 16000 Hz": ours, f"faster-whisper on the same {seconds} s": theirs}


def _named(run: tuple[float, float]) -> Figures:
    return dict(zip(("seconds", "peak_mb"), run, strict=True))
