"""Synthesised speech, for the tests, the benchmarks and the demo. Both voices are public domain."""

import re
from functools import cache
from pathlib import Path

import av
import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats, to_samples

VOICES = ("john", "ljspeech")
# Read from their spelling, fillers come out as "I'm" and "a".
_FILLERS = {"um": "[[ˈʌːːm]]", "uh": "[[ˈʌːː]]"}  # noqa: RUF001


@cache
def _voice(name: str) -> PiperVoice:
    stem = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", stem + ending) for ending in ("", ".json"))
    return PiperVoice.load(model, config)


@cache
def say(text: str, voice: str = VOICES[0]) -> Floats:
    """The same samples every time: the synthesiser's noise is off."""
    spoken = re.sub(r"\b(um|uh)\b(?!-)", lambda match: _FILLERS[match[1].lower()], text, flags=re.IGNORECASE)
    config = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, length_scale=1.1, volume=0.6)
    chunks = list(_voice(voice).synthesize(spoken, config))
    samples: Floats = soxr.resample(
        np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate, SAMPLE_RATE
    )
    samples.flags.writeable = False
    return samples


def silence(seconds: float) -> Floats:
    return np.zeros(to_samples(seconds), np.float32)


def to_pcm(samples: Floats) -> bytes:
    return (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()


def save(path: Path, samples: Floats, codec: str = "pcm_s16le", sample_rate: int = SAMPLE_RATE) -> Path:
    """`samples` at 16 kHz: one row, or one for each of two channels."""
    channels = np.atleast_2d(samples)
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), "fltp", layout)
    frame.sample_rate = SAMPLE_RATE
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, sample_rate, layout=layout)
        for packet in (*stream.encode(frame), *stream.encode(None)):
            container.mux(packet)
    return path
