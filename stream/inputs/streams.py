"""Opens audio that cannot be read twice and may be live, without holding it back to learn about it."""

import struct
from typing import Protocol

import av
from av.container import InputContainer

_OPTIONS = {"probesize": "32", "analyzeduration": "1", "max_probe_packets": "1"}
# Left to guess, FFmpeg waits for 2 KB, which is a second of Opus.
_FORMATS = {b"\x1aE\xdf\xa3": "matroska", b"OggS": "ogg"}
_LONGEST_WAV_HEADER = 1 << 16
_INTEGER_PCM = 1


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _Lookahead:
    """It has no `seek`, so FFmpeg tries none."""

    def __init__(self, file: Readable) -> None:
        self._file = file
        self._ahead = b""

    def peek(self, start: int, size: int) -> bytes:
        while (missing := start + size - len(self._ahead)) > 0 and (data := self._file.read(missing)):
            self._ahead += data
        return self._ahead[start : start + size]

    def read(self, size: int, /) -> bytes:
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        return data or self._file.read(size)


def open_stream(file: Readable, options: dict[str, str]) -> InputContainer:
    stream = _Lookahead(file)
    if pcm := _skip_wav_header(stream):
        return av.open(stream, "r", format="s16le", options=options | _OPTIONS | pcm)
    return av.open(stream, "r", format=_FORMATS.get(stream.peek(0, 4)), options=options | _OPTIONS)


def _skip_wav_header(stream: _Lookahead) -> dict[str, str] | None:
    """The shape of 16-bit WAV, of which FFmpeg would first search 64 KB for hidden surround sound."""
    if stream.peek(0, 4) != b"RIFF" or stream.peek(8, 4) != b"WAVE":
        return None
    at, shape = 12, None
    while at < _LONGEST_WAV_HEADER and len(head := stream.peek(at, 8)) == 8:
        name, size = struct.unpack("<4sI", head)
        if name == b"data":
            if shape:
                stream.read(at + 8)
            return shape
        if name == b"fmt " and len(fields := stream.peek(at + 8, 16)) == 16:
            encoding, channels, rate, _, _, bits = struct.unpack("<HHIIHH", fields)
            if (encoding, bits) == (_INTEGER_PCM, 16):
                shape = {"sample_rate": str(rate), "ch_layout": f"{channels}C"}
        at += 8 + size + size % 2
    return None
