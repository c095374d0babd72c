"""Audio and video files, decoded as they are read."""

import io
import os
from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.pcm import CHANNELS, SAMPLE_RATES, PcmDecoder, Resampler
from disfl_stream.acoustic.samples import NO_SAMPLES, Floats, checked
from disfl_stream.acoustic.words import Seconds
from disfl_stream.inputs.streams import Readable, open_stream

EXTENSIONS = (
    *(".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".oga", ".aac", ".aif", ".aiff", ".amr", ".au"),
    *(".caf", ".m4b", ".mka", ".wma", ".webm", ".mp4", ".3gp", ".avi", ".m4v", ".mkv", ".mov", ".wmv"),
)
SHORTEST_GAP_S = 0.2  # Less is a recorder's jitter,
LONGEST_GAP_S = 600.0  # and more is a clock that was set anew.
_MISSING_END_S = 0.5
_WAV_SLACK_BYTES = 1024  # Many programs count the header wrongly.
_READ_BYTES = 1 << 16
# Playlists name other files and addresses, which a recording has no business opening.
_OPTIONS = {"protocol_whitelist": "none"}
_GAPLESS = ("flac", "vorbis")  # Calls leave silence out of other codecs, so there a gap is no loss.
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS")


class Media:
    """The first audio track of anything that FFmpeg reads.

    With `fills_gaps`, silence stands where the track has no audio, so that times are a player's.
    """

    def __init__(self, file: Readable, name: str, fills_gaps: bool = False) -> None:
        self._name = name
        self._fills_gaps = fills_gaps
        self._is_stream, self._is_cut = True, False
        self._container: InputContainer
        try:
            if isinstance(file, io.RawIOBase | io.BufferedIOBase) and file.seekable():
                self._is_stream, self._is_cut = False, _is_cut_wav(file)
                self._container = av.open(file, "r", options=_OPTIONS)
            else:
                self._container = open_stream(file, _OPTIONS)
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{name} is not audio or video that can be decoded, or it is cut short. "
                "For a transcript add --text; for raw audio, --encoding."
            ) from error
        if not self._container.streams.audio:
            self._container.close()
            raise InputError(f"{name} has no audio track. For a transcript, add --text.")
        self._track = self._container.streams.audio[0]
        if self._track.codec_context is None:
            self._container.close()
            raise InputError(f"{name} has audio in a codec that cannot be decoded.")
        self.channels: int = min(max(self._track.codec_context.channels, 1), CHANNELS[-1])
        self._is_damaged = False
        self._due_s = (self._container.start_time or 0) / av.time_base  # when the next frame should start
        duration = self._container.duration
        self.duration_s: Seconds | None = duration / av.time_base if duration and duration > 0 else None

    def samples(self) -> Iterator[Floats]:
        """The channels mixed. If the file is damaged, all that can be read comes before the error."""
        return (rows[0] for rows in self._resampled(1))

    def channel_samples(self) -> Iterator[Floats]:
        """The same, with a row for each of the `channels`."""
        return self._resampled(self.channels)

    def _resampled(self, count: int) -> Iterator[Floats]:
        resamplers: list[Resampler] = []
        rate = 0

        def resample(rows: Floats, is_last: bool = False) -> Floats:
            pairs = zip(resamplers, rows, strict=True)
            return np.stack([each.resample(np.ascontiguousarray(row), is_last) for each, row in pairs])

        nothing = np.zeros((count, 0), np.float32)
        with self._container:
            for frame_rate, rows in self._in_time():
                if rate != frame_rate:
                    if resamplers:
                        yield resample(nothing, is_last=True)
                    rate, resamplers = frame_rate, [Resampler(frame_rate) for _ in range(count)]
                if len(rows) != count:
                    rows = np.repeat(rows.mean(axis=0, keepdims=True), count, axis=0)
                yield resample(rows)
            fault = self._fault() if resamplers else self._no_audio()
        if resamplers:
            yield resample(nothing, is_last=True)
        if fault:
            raise InputError(f"{self._name} {fault}")

    def _in_time(self) -> Iterator[tuple[int, Floats]]:
        """The frames with their sample rates, and silence for the gaps between them."""
        has_begun = has_failed = False
        for frame in self._frames():
            if frame is None:
                has_failed = has_begun
                continue
            start_s, rate, rows = frame
            gap_s = 0.0 if start_s is None else start_s - self._due_s
            # Only a fault between good frames is damage: files start and end with all sorts of things.
            is_lost = has_begun and gap_s >= SHORTEST_GAP_S and self._track.codec_context.name in _GAPLESS
            self._is_damaged |= has_failed or is_lost
            if self._fills_gaps and SHORTEST_GAP_S <= gap_s <= LONGEST_GAP_S:
                for left in range(round(gap_s * rate), 0, -rate):
                    yield rate, np.zeros((len(rows), min(left, rate)), np.float32)
            self._due_s += rows.shape[1] / rate + gap_s * (abs(gap_s) >= SHORTEST_GAP_S)
            has_begun = True
            yield rate, rows

    def _frames(self) -> Iterator[tuple[Seconds | None, int, Floats] | None]:
        """Each frame's time, sample rate and samples. None stands for what could not be decoded."""
        shape = None
        try:
            for packet in self._container.demux(self._track):
                try:
                    for frame in packet.decode():
                        if shape != (shape := (frame.sample_rate, frame.layout.name, frame.format.name)):
                            to_floats = av.AudioResampler("flt")
                        for packed in to_floats.resample(frame):
                            rows = checked(packed.to_ndarray()[0]).reshape(packed.samples, -1).T
                            is_sound = frame.sample_rate in SAMPLE_RATES
                            yield (frame.time, frame.sample_rate, rows) if is_sound else None
                except (av.FFmpegError, ValueError):
                    if not any(tag in bytes(packet) for tag in _TAGS):
                        yield None
        except (av.FFmpegError, OSError):
            self._is_damaged = True

    def _no_audio(self) -> str:
        if self._is_stream and self._is_a("mp4"):
            return (
                "holds no audio that can be decoded. If it is an MP4 with its index last, give it as a file."
            )
        if (rate := self._track.codec_context.sample_rate) and rate not in SAMPLE_RATES:
            return f"has a sample rate of {rate}; it must be {SAMPLE_RATES[0]} to {SAMPLE_RATES[-1]} Hz."
        return "holds no audio that can be decoded."

    def _fault(self) -> str | None:
        if self._is_damaged:
            return "is damaged: part of its audio could not be decoded, and is not captioned."
        if self._is_cut or self._due_s < (self._stated_end_s() or 0.0) - _MISSING_END_S:
            return f"is cut short: its audio ends after {self._due_s:.1f} s. Check that it was copied whole."
        return None

    def _stated_end_s(self) -> Seconds | None:
        """Where the container records it. For the other formats FFmpeg only estimates."""
        track = self._track
        if track.duration and track.time_base and (self._is_a("mp4") or self._is_a("flac")):
            return float(((track.start_time or 0) + track.duration) * track.time_base)
        return self.duration_s if self._is_a("webm") and len(self._container.streams) == 1 else None

    def _is_a(self, name: str) -> bool:
        return name in self._container.format.name.split(",")


def _is_cut_wav(file: io.RawIOBase | io.BufferedIOBase) -> bool:
    """FFmpeg shortens such a file's duration without a word. A length from 2 GB on means "unknown"."""
    at = file.tell()
    head, size = file.read(8) or b"", file.seek(0, os.SEEK_END) - at
    file.seek(at)
    return head[:4] == b"RIFF" and size + _WAV_SLACK_BYTES < int.from_bytes(head[4:], "little") < 0x7FFF_0000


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
            held = np.concatenate([held, chunk], axis=-1) if held.size else chunk
            while held.shape[-1] >= length:
                yield held[..., :length]
                held = held[..., length:]
    except InputError:
        yield held
        raise
    yield held
