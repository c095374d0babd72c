"""Real audio and video files: whole, odd and broken."""

import io
import random
import subprocess
import tracemalloc

import numpy as np
import pytest

from bench.speech import save, say, silence
from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.samples import SAMPLE_RATE, to_seconds
from disfl_stream.inputs.media import Media, batched
from tests.files import cli as cli
from tests.support import SENTENCE, assert_one_line_error, keys, program, run

TONE_S = 6
TONE = (0.3 * np.sin(np.arange(TONE_S * SAMPLE_RATE) * 0.17)).astype(np.float32)
PICTURE = ("-f", "lavfi", "-i", "color=red:s=32x32:r=5:d=10")


@pytest.fixture
def encoded(tmp_path):
    def encode(name, *options, before=(), samples=TONE):
        source = save(tmp_path / "source.wav", samples)
        subprocess.run(
            [program("ffmpeg"), "-v", "error", *before, "-i", source, *options, tmp_path / name], check=True
        )
        return (tmp_path / name).read_bytes()

    return encode


class Stream:
    """Has nothing but `read`, which gives a little at a time."""

    def __init__(self, data):
        self.file = io.BytesIO(data)

    def read(self, size):
        return self.file.read(min(size, 64))


def decode(data):
    """The samples, and the message that came after them."""
    chunks, message = [silence(0)], None
    try:
        for chunk in Media(io.BytesIO(data), "it", fills_gaps=True).samples():
            chunks.append(chunk)
    except InputError as error:
        message = str(error)
    return np.concatenate(chunks), message


@pytest.mark.parametrize(
    ("extension", "rate", "channels"),
    [
        ("wav", 8_000, 1),
        ("FLAC", 44_100, 2),
        ("mp3", 22_050, 2),
        ("m4a", 32_000, 1),
        ("ogg", 16_000, 2),
        ("webm", 48_000, 1),
        ("mp4", 48_000, 2),
    ],
)
def test_every_format_is_captioned(cli, encoded, extension, rate, channels):
    before = PICTURE if extension == "mp4" else ()
    encoded(f"a.{extension}", "-ar", str(rate), "-ac", str(channels), before=before, samples=say(SENTENCE))
    done = cli(f"a.{extension}")
    assert (done.returncode, keys(done.stdout)) == (0, keys(SENTENCE))


def test_audio_from_a_pipe(encoded):
    done = run("-", "--tagger", "crf", stdin=encoded("a.webm", samples=say(SENTENCE)))
    assert (done.returncode, keys(done.stdout)) == (0, keys(SENTENCE))


@pytest.mark.parametrize("channels", [1, 2, 8])
@pytest.mark.parametrize("rate", [8_000, 11_025, 48_000])
def test_rates_and_channels_give_the_same_length(encoded, rate, channels):
    data = encoded("a.wav", "-ar", str(rate), "-ac", str(channels))
    samples, message = decode(data)
    assert (len(samples), message) == (len(TONE), None)
    rows = np.concatenate(list(Media(Stream(data), "it").channel_samples()), axis=1)
    assert rows.shape == (channels, len(TONE))
    assert np.allclose(rows.mean(axis=0), samples, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"), [("a.wav", ()), ("a.webm", ("-live", "1")), ("a.opus", ("-page_duration", "20000"))]
)
def test_a_live_stream_is_not_held_back(encoded, name, options):
    data = encoded(name, "-b:a", "32k", *options)
    stream = Stream(data)
    next(chunk for chunk in Media(stream, "it").samples() if len(chunk))
    assert stream.file.tell() / len(data) * TONE_S < 0.3


def test_tags_and_cover_art_are_no_damage(encoded):
    data = encoded(
        "a.mp3", "-map", "0", "-map", "1", "-c:v", "png", "-vf", "trim=end_frame=1", before=PICTURE
    )
    trailer = b"APETAGEX" + random.Random(0).randbytes(3_000) + b"TAG" + bytes(125)
    for content, seconds in ((data, TONE_S), (data + trailer, TONE_S), (data + data, 2 * TONE_S)):
        samples, message = decode(content)
        assert (to_seconds(len(samples)), message) == (pytest.approx(seconds, abs=0.3), None)


def test_a_tag_in_another_encoding_is_no_damage(encoded):
    assert decode(encoded("a.wav", "-metadata", "title=cafe").replace(b"cafe", b"caf\xe9"))[1] is None


@pytest.mark.parametrize("extension", ["mp4", "webm"])
def test_a_track_that_starts_late_keeps_the_videos_times(encoded, extension):
    samples, message = decode(encoded(f"a.{extension}", before=(*PICTURE, "-itsoffset", "3")))
    assert (to_seconds(np.argmax(samples > 0.1)), message) == (pytest.approx(3, abs=0.1), None)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.wav", ()), ("a.flac", ()), ("a.webm", ()), ("a.m4a", ("-movflags", "faststart"))],
)
def test_a_truncated_file_gives_what_it_has_and_says_so(encoded, name, options):
    data = encoded(name, *options)
    samples, message = decode(data[: len(data) * 2 // 3])
    assert 2 < to_seconds(len(samples)) < 5
    assert "cut short" in message


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.m4a", "a.ogg"])
def test_decoding_goes_on_after_damage(encoded, name):
    data = encoded(name)
    middle, length = len(data) * 3 // 5, len(data) // 10
    samples, message = decode(data[:middle] + random.Random(0).randbytes(length) + data[middle + length :])
    assert to_seconds(len(samples)) > 5
    assert "damaged" in message


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.m4a", "a.ogg", "a.webm"])
def test_a_mangled_header_is_read_or_refused(encoded, name):
    chance, data = random.Random(name), encoded(name, "-t", "0.5")
    for _ in range(40):
        mangled = bytearray(data)
        for _ in range(3):
            mangled[chance.randrange(-400, 100)] = chance.randrange(256)
        samples, message = decode(bytes(mangled))
        assert message.startswith("it ") if message else np.isfinite(samples).all()


def test_words_before_a_cut_are_saved(cli, tmp_path):
    data = save(tmp_path / "a.wav", np.concatenate([say(SENTENCE), silence(9)])).read_bytes()
    done = cli("a.wav", "--output", "a.txt", files={"a.wav": data[: len(data) // 2]})
    assert_one_line_error(done, "a.wav is cut short")
    assert keys((tmp_path / "a.txt").read_text()) == keys(SENTENCE)


def test_a_file_without_audio_says_why(cli, encoded):
    encoded("a.mp4", "-an", before=PICTURE)
    assert_one_line_error(cli("a.mp4"), "no audio track")
    assert_one_line_error(cli("a.wav", files={"a.wav": "Some words."}), "not audio or video")
    assert_one_line_error(cli("a.wav", files={"a.wav": ""}), "is empty")


def test_a_playlist_opens_no_other_file(cli, tmp_path):
    save(tmp_path / "a.wav", TONE)
    assert_one_line_error(cli("list", files={"list": "ffconcat version 1.0\nfile a.wav\n"}), "list")


def test_length_does_not_raise_memory(tmp_path):
    path = save(tmp_path / "a.flac", silence(300), "flac", 8_000)
    with path.open("rb") as file:
        chunks = batched(Media(file, "it").samples(), SAMPLE_RATE)
        tracemalloc.start()
        try:
            assert to_seconds(sum(map(len, chunks))) == pytest.approx(300, abs=0.1)
            assert tracemalloc.get_traced_memory()[1] < 2_000_000
        finally:
            tracemalloc.stop()
