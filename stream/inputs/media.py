"""Audio and video files, decoded as they are read."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

import av
import numpy as np

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.pcm import PcmDecoder, Resampler
from disfl_stream.acoustic.samples import NO_SAMPLES, Floats, checked
from disfl_stream.acoustic.words import Seconds

_READ_BYTES = 1 << 16
# Playlists name other files and addresses, which a recording has no business opening.
_OPTIONS = {"protocol_whitelist": "none"}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Media:
    """The first audio track of anything that FFmpeg reads."""

    def __init__(self, file: Readable, name: str) -> None:
        self._name = name
        try:
            self._container = av.open(file, "r", options=_OPTIONS)
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{name} is not audio or video that can be decoded. For a transcript add --text; for raw audio, --encoding."
            ) from error
        if not self._container.streams.audio:
            raise InputError(f"{name} has no audio track. For a transcript, add --text.")
        self._track = self._container.streams.audio[0]

    @property
    def duration_s(self) -> Seconds | None:
        return self._container.duration and self._container.duration / av.time_base

    def samples(self) -> Iterator[Floats]:
        """The channels mixed. If the file is damaged, all that can be read comes before the error."""
        shape = None
        resampler, damaged = Resampler(16_000), 0
        with self._container:
            try:
                for packet in self._container.demux(self._track):
                    try:
                        frames = packet.decode()
                    except av.InvalidDataError:
                        damaged += 1
                        continue
                    for frame in frames:
                        if shape != (shape := (frame.sample_rate, frame.layout.name, frame.format.name)):
                            yield resampler.resample(NO_SAMPLES, is_last=True)
                            resampler, to_floats = Resampler(frame.sample_rate), av.AudioResampler("fltp")
                        for planar in to_floats.resample(frame):
                            yield resampler.resample(checked(np.mean(planar.to_ndarray(), axis=0)))
            except av.FFmpegError:
                damaged += 1
        yield resampler.resample(NO_SAMPLES, is_last=True)
        if shape is None:
            raise InputError(f"{self._name} holds no audio that can be decoded.")
        if damaged:
            raise InputError(
                f"{self._name} is damaged: part of its audio could not be decoded, and is not captioned."
            )


def open_input(path: Path) -> BinaryIO:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if path.is_file() and not path.stat().st_size:
        file.close()
        raise InputError(f"{path} is empty. Check that it was saved whole.")
    return file


def raw_samples(file: Readable, name: str, decoder: PcmDecoder) -> Iterator[Floats]:
    if not (data := file.read(_READ_BYTES)):
        raise InputError(f"{name} is empty. Check the program that should fill it.")
    while data:
        yield decoder.decode(data)
        data = file.read(_READ_BYTES)
    yield decoder.finish()


def batched(chunks: Iterator[Floats], length: int) -> Iterator[Floats]:
    """The same samples in pieces of `length`, and then the rest, also when reading fails."""
    held = NO_SAMPLES
    try:
        for chunk in chunks:
            held = np.concatenate([held, chunk])
            while len(held) >= length:
                yield held[:length]
                held = held[length:]
    except InputError:
        yield held
        raise
    yield held
