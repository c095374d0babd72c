"""Opens the audio that the command line names."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.pcm import PcmDecoder
from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats
from disfl_stream.acoustic.words import Seconds
from disfl_stream.inputs.media import Media, open_input, raw_samples


@dataclass(frozen=True)
class AudioInput:
    chunks: Iterator[Floats]
    duration_s: Seconds | None = None


def open_audio(name: str, options: argparse.Namespace) -> AudioInput:
    if name == "-" and sys.stdin.isatty():
        raise InputError("Standard input is a terminal. Pipe audio into it, or use --mic.")
    # Unbuffered, so that a read gives what a live pipe has and does not wait for more.
    file = (
        open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) if name == "-" else open_input(Path(name))
    )  # noqa: SIM115
    shown = "Standard input" if name == "-" else name
    if options.encoding or options.sample_rate or options.channels:
        if not (options.channels or "1").isdecimal():
            raise InputError("--channels must be a number for raw audio.")
        rate = SAMPLE_RATE if options.sample_rate is None else options.sample_rate
        return AudioInput(
            raw_samples(
                file, shown, PcmDecoder(options.encoding or "s16le", rate, int(options.channels or 1))
            )
        )
    media = Media(file, shown)
    return AudioInput(media.samples(), media.duration_s)
