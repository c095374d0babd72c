from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.speech import say, to_pcm
from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.pcm import ENCODINGS, PcmDecoder
from tests.support import SENTENCE


def decode(pieces, *form):
    decoder = PcmDecoder(*form)
    return np.concatenate([*map(decoder.decode, pieces), decoder.finish()])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(ENCODINGS)),
    st.sampled_from([8000, 16000, 22050, 44100, 48000]),
    st.integers(1, 3),
    st.lists(st.integers(0, 24000), max_size=12),
)
def test_any_split_of_the_bytes_gives_the_same_samples(encoding, rate, channels, cuts):
    data = np.random.default_rng(0).uniform(-1, 1, 6000).astype("<f4").tobytes()
    edges = [0, *sorted(cuts), len(data)]
    pieces = [data[start:end] for start, end in pairwise(edges)]
    assert np.array_equal(decode(pieces, encoding, rate, channels), decode([data], encoding, rate, channels))


@pytest.mark.parametrize("size", [1, 333, 4063])
def test_leftover_bytes_wait_for_the_next_frame(size):
    data = to_pcm(say(SENTENCE))[:20000]
    assert np.array_equal(decode([data[at : at + size] for at in range(0, len(data), size)]), decode([data]))


@pytest.mark.parametrize(
    ("law", "codes", "values"),
    [("mulaw", [0xFF, 0x80, 0x00], [0, 32124, -32124]), ("alaw", [0xD5, 0xAA, 0x2A], [8, 32256, -32256])],
)
def test_telephone_encodings_have_their_standard_values(law, codes, values):
    assert (decode([bytes(codes)], law) * 32768).tolist() == values


@pytest.mark.parametrize("value", [np.nan, np.inf, 20000.0])
def test_impossible_samples_are_refused(value):
    with pytest.raises(InputError, match="between -1 and 1"):
        decode([np.array([0, value], "<f4").tobytes()], "f32le")


@pytest.mark.parametrize(
    "form", [("mp3",), ("s16le", 0), ("s16le", 10**6), ("s16le", 16000, 0), ("s16le", 16000, 65)]
)
def test_impossible_formats_are_refused(form):
    with pytest.raises(InputError):
        PcmDecoder(*form)
