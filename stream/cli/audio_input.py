"""Opens the audio that the command line names."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.pcm import PcmDecoder
from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats
from disfl_stream.acoustic.words import Seconds
from disfl_stream.inputs.files import open_input
from disfl_stream.inputs.media import Media, raw_samples


@dataclass(frozen=True)
class AudioInput:
    """With `--channels split`, each chunk has a row for each of the `channels`."""

    chunks: Iterator[Floats]
    duration_s: Seconds | None = None
    channels: int = 1


def open_audio(name: str, options: argparse.Namespace) -> AudioInput:
    decoder = _raw_decoder(options)
    shown = "Standard input" if name == "-" else name
    with ExitStack() as stack:
        file = stack.enter_context(_standard_input() if name == "-" else open_input(Path(name)))
        if decoder:
            return AudioInput(_then_closing(raw_samples(file, shown, decoder), stack.pop_all()))
        media = Media(file, shown, fills_gaps=True)
        is_split = options.channels == "split"
        chunks = _then_closing(media.channel_samples() if is_split else media.samples(), stack.pop_all())
        return AudioInput(chunks, media.duration_s, media.channels if is_split else 1)


def _raw_decoder(options: argparse.Namespace) -> PcmDecoder | None:
    if not options.encoding and options.sample_rate is None and options.channels in (None, "split"):
        return None
    if options.channels == "split":
        raise InputError(
            "--channels split needs a file that states its channels, such as WAV, not raw audio."
        )
    if not (options.channels or "1").isdecimal():
        raise InputError("--channels takes a number for raw audio, or split.")
    rate = SAMPLE_RATE if options.sample_rate is None else options.sample_rate
    return PcmDecoder(options.encoding or "s16le", rate, int(options.channels or 1))


def _standard_input() -> BinaryIO:
    if sys.stdin.isatty():
        raise InputError("Standard input is a terminal. Pipe audio into it, or use --mic.")
    # Unbuffered, so that a read gives what a live pipe has and does not wait for more.
    return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)


def _then_closing(chunks: Iterator[Floats], stack: ExitStack) -> Iterator[Floats]:
    with stack:
        yield from chunks
