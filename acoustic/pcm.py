"""Raw audio bytes, in any common encoding, rate and channel count, to samples."""

from functools import cache
from typing import Any

import numpy as np
import soxr

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.samples import NO_SAMPLES, SAMPLE_RATE, Floats, checked, from_int16

ENCODINGS = {"s16le": "<i2", "f32le": "<f4", "mulaw": "u1", "alaw": "u1"}
SAMPLE_RATES = range(4_000, 384_001)
CHANNELS = range(1, 65)


class Resampler:
    def __init__(self, sample_rate: int) -> None:
        if sample_rate not in SAMPLE_RATES:
            raise InputError(
                f"The sample rate is {sample_rate}; it must be {SAMPLE_RATES[0]} to {SAMPLE_RATES[-1]} Hz."
            )
        self._stream = (
            None if sample_rate == SAMPLE_RATE else soxr.ResampleStream(sample_rate, SAMPLE_RATE, 1)
        )

    def resample(self, mono: Floats, is_last: bool = False) -> Floats:
        return mono if self._stream is None else self._stream.resample_chunk(mono, is_last)


class PcmDecoder:
    """Gives the same samples however the bytes are split."""

    def __init__(self, encoding: str = "s16le", sample_rate: int = SAMPLE_RATE, channels: int = 1) -> None:
        if encoding not in ENCODINGS:
            raise InputError(
                f"Unknown encoding {encoding!r}: choose one of {', '.join(ENCODINGS)}.", "bad_encoding"
            )
        if channels not in CHANNELS:
            raise InputError(f"There are {channels} channels; there must be {CHANNELS[0]} to {CHANNELS[-1]}.")
        self._encoding = encoding
        self._channels = channels
        self._frame_bytes = np.dtype(ENCODINGS[encoding]).itemsize * channels
        self._resampler = Resampler(sample_rate)
        self._leftover = b""

    def decode(self, data: bytes) -> Floats:
        data = self._leftover + data
        whole = len(data) - len(data) % self._frame_bytes
        self._leftover = data[whole:]
        values = np.frombuffer(data[:whole], ENCODINGS[self._encoding])
        if self._encoding == "f32le":
            interleaved = checked(values)
        else:
            linear = values if self._encoding == "s16le" else _expansion(self._encoding)[values]
            interleaved = from_int16(linear)
        mono = interleaved.reshape(-1, self._channels).mean(axis=1) if self._channels > 1 else interleaved
        return self._resampler.resample(mono)

    def finish(self) -> Floats:
        """What the resampler still holds."""
        return self._resampler.resample(NO_SAMPLES, is_last=True)


@cache
def _expansion(law: str) -> Floats:
    """The 16-bit value of each byte."""
    import av

    codec: Any = av.CodecContext.create(f"pcm_{law}", "r")
    codec.sample_rate, codec.layout = 8000, "mono"
    (frame,) = codec.decode(av.Packet(bytes(range(256))))
    return np.ravel(frame.to_ndarray()).astype(np.float32)
