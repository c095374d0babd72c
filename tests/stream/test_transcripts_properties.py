"""Seeded properties of the readers, and of writing back in place."""

import json
import random
import re

import pytest

from disfl_stream import DisflError
from disfl_stream.formats.catalogue import BY_NAME
from disfl_stream.formats.writer import Style
from disfl_stream.models.loading import load_tagger
from disfl_stream.transcripts.conversion import check_conversion, convert
from disfl_stream.transcripts.labelling import label
from disfl_stream.transcripts.reading import read_transcript
from tests.files import LOG, PLAIN, SAMPLES, WHISPER

ALL_SAMPLES = SAMPLES | {"a.txt": PLAIN}
SPLINTERS = [
    *'<>{}[]:-&;"\\\n\r\x1b\u2028 ',
    *("\n\n", "-->", "<v ", "</v>", "<i>", "&#27;", "&nbsp;", "um, ", "Ann: ", "- ", "NOTE ", "9" * 20, "²"),
]
ODD_VALUES = [None, True, -1, 0, 1e308, 10**30, 2.5, "", " ", "x y", "\ud800", [], [None], [[]], [{}], {}]


def write_every_format(data, name):
    """Whether the input was accepted. Any failure but our own one-line error fails the test."""
    try:
        transcript = read_transcript(data, name)
    except DisflError as error:
        message = str(error)
    else:
        labelled = label(transcript, lambda _: load_tagger("crf"))
        for form in {*BY_NAME, transcript.form}:
            try:
                check_conversion(transcript, form, is_appended=False)
            except DisflError:
                continue
            output = convert(labelled, form, Style(), str, is_file=True, existing="").encode()
            assert b"\x1b" not in output
        return True
    assert message.startswith(name)
    assert "\n" not in message
    return False


@pytest.mark.parametrize("name", ALL_SAMPLES)
def test_mangled_text_is_read_or_refused(name):
    chance, accepted = random.Random(name), 0
    for _ in range(120):
        text = ALL_SAMPLES[name]
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(SPLINTERS) + text[at + chance.choice((0, 0, 1, 9)) :]
        accepted += write_every_format(text.encode(), name)
    assert accepted


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_with_odd_values_is_read_or_refused(name):
    chance, accepted = random.Random(name), 0
    for _ in range(200):
        documents = [json.loads(line) for line in (LOG.splitlines() if name == "a.jsonl" else [WHISPER])]
        for _ in range(2):
            holder, key = documents, chance.randrange(len(documents))
            while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.85:
                holder = holder[key]
                key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            holder[key] = json.loads(json.dumps(chance.choice(ODD_VALUES)))
        accepted += write_every_format("\n".join(map(json.dumps, documents)).encode(), name)
    assert 0 < accepted < 200


@pytest.mark.parametrize("name", ["zoom.vtt", "teams.vtt", "a.srt", "whisper.json", "a.txt"])
def test_whatever_is_removed_the_rest_reads_back_with_its_speakers(name):
    def said(transcript, kept):
        pairs = zip(transcript.utterances, kept, strict=True)
        return [(each.speaker.name, each.start, word) for each, words in pairs for word in words if word]

    chance, transcript = random.Random(name), read_transcript(ALL_SAMPLES[name].encode(), name)
    for _ in range(100):
        share = chance.random()
        kept = [
            [word.text if chance.random() < share else None for word in each.words]
            for each in transcript.utterances
        ]
        text = transcript.rewrite(kept)
        again = read_transcript(text.encode(), name)
        assert said(again, [[word.text for word in each.words] for each in again.utterances]) == said(
            transcript, kept
        )
        assert len(re.findall("<[ibv]", text)) == len(re.findall("</[ibv]", text))


@pytest.mark.parametrize("run", ["<", "<i>", "<v ", "{\\", "&", "1:", " ", "\r", "-", "(", "A: ", ";"])
def test_long_runs_do_not_hang_a_reader(run):
    for name, head in (("a.txt", ""), ("a.vtt", "WEBVTT\n\n"), ("a.srt", "1\n")):
        text = f"{head}00:01.000 --> 00:02.000\nYes\n{run * 30_000}no\n"
        words = [word.text for each in read_transcript(text.encode(), name).utterances for word in each.words]
        assert words[-1].endswith("no")
