import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_stream.cli.outputs import OutputFile
from disfl_stream.formats.catalogue import BY_EXTENSION, write_all
from disfl_stream.formats.writer import Style
from disfl_stream.outside_words import OutsideWords
from disfl_stream.room import Room
from disfl_stream.settings import Settings
from disfl_stream.updates import Gap
from tests.support import keys, program, timed

LONG = "We looked at the figures for the north, and they are better than the ones that we had for the south."


def meeting(*turns):
    """The updates for turns of (speaker, start, text), in the order given."""
    room, pipelines, updates = Room(), {}, []
    for speaker, _, _ in turns:
        pipelines.setdefault(speaker, OutsideWords(Settings(tagger="crf"), room.join(speaker)))
    for speaker, start, text in turns:
        updates.append(pipelines[speaker].feed(timed(text, start)))
    return updates + [pipeline.finish() for pipeline in pipelines.values()]


def written(extension, batches):
    writer = BY_EXTENSION[extension](Style())
    return writer.begin() + "".join(map(writer.write, batches)) + writer.end()


def cues(text):
    pattern = r"(\d\d):(\d\d):(\d\d.\d{3}) --> (\d\d):(\d\d):(\d\d.\d{3})\n(.+?)\n\n"
    found = re.findall(pattern, re.sub(r"(?<=\d),(?=\d{3})", ".", text), re.DOTALL)
    return [
        (int(m) * 60 + float(s), int(n) * 60 + float(t), rows.split("\n")) for _, m, s, _, n, t, rows in found
    ]


def test_text_has_speakers_and_paragraphs():
    room = Room()
    batches = meeting(("Ann", 0, "Hello. Um, shall we start?"), ("Ann", 9, "Good."), ("Bo", 11, "Yes."))
    batches.append([Gap(room.join(None), 12, 16, "busy")])
    assert (
        written(".txt", batches)
        == "Ann: Hello. Shall we start?\n\nAnn: Good.\n\nBo: Yes.\n\n[4 s not captioned]\n"
    )


def test_cues_break_where_a_reader_would():
    assert [rows for _, _, rows in cues(written(".vtt", meeting((None, 0, LONG))))] == [
        ["We looked at the figures for the north,"],
        ["and they are better than the ones", "that we had for the south."],
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 21), min_size=1, max_size=5), st.floats(0, 8))
def test_cues_are_readable_whole_and_in_start_order(lengths, interruption):
    text = " ".join(
        " ".join(LONG.split()[:length]).rstrip(",.") + f" {index}." for index, length in enumerate(lengths)
    )
    batches = meeting(("Ann", 0, text), ("Bo", interruption, "Right. Agreed."))
    found = cues(written(".srt", batches))
    assert [start for start, _, _ in found] == sorted(start for start, _, _ in found)
    for start, end, rows in found:
        assert start < end <= start + 7.5
        assert len(rows) <= 2
        assert max(map(len, rows)) <= 42
    said = sorted(key for key in keys(written(".txt", batches)) if key not in ("ann", "bo"))
    assert (
        sorted(key for _, _, rows in found for key in keys(" ".join(rows)) if key not in ("ann", "bo"))
        == said
    )


def test_markup_stays_text():
    batches = meeting(("<b>&", 0, "a <i>b</i> --> & {\\an8}c"))
    assert "<v &lt;b&gt;&amp;>a &lt;i&gt;b&lt;/i&gt; --&gt; &amp; {\\an8}c" in written(".vtt", batches)
    (_, _, rows), *_ = cues(written(".srt", batches))
    assert not re.search(r"</?[bi]>|\{\\|-->", " ".join(rows))


@pytest.mark.parametrize("extension", [".vtt", ".srt"])
def test_a_continued_file_loads_in_ffmpeg(tmp_path, extension):
    path = tmp_path / f"talk{extension}"
    for text in (LONG, "That is all."):
        file = OutputFile(path, Style(), append=True)
        for batch in meeting(("Ann", 0, text)):
            file.write(batch)
        file.close()
    converted = subprocess.run(
        [program("ffmpeg"), "-v", "warning", "-i", path, "-f", "srt", "-"], capture_output=True, text=True
    )
    assert converted.stderr == ""
    found = cues(converted.stdout)
    assert [key for _, _, rows in found for key in keys(" ".join(rows)) if key != "ann"] == keys(
        LONG + " That is all"
    )
    assert found[-1][0] >= found[-2][1]


@pytest.mark.parametrize("extension", [".vtt", ".srt"])
@pytest.mark.parametrize("append", [False, True])
def test_a_file_holds_a_finished_line_while_an_earlier_one_is_open(tmp_path, extension, append):
    batches = meeting(("Ann", 0, "We looked at"), ("Bo", 1, f"Right. Good. {LONG}"), ("Ann", 2, "it."))
    file = OutputFile(tmp_path / f"talk{extension}", Style(), append)
    for batch in batches[:2]:
        file.write(batch)
    assert [keys(rows[0])[-1] for _, _, rows in cues(file.path.read_text())] == ["right", "good"]
    for batch in batches[2:]:
        file.write(batch)
    file.close()
    assert file.path.read_text() == written(extension, batches)


def test_a_full_disk_loses_nothing_once_there_is_room(tmp_path, caplog):
    batches = meeting(("Ann", 0, f"Good morning. {LONG}"))
    file = OutputFile(tmp_path / "talk.srt", Style())
    disk = file._file

    class FullDisk:
        seek, seekable, truncate, room = disk.seek, disk.seekable, disk.truncate, 10

        def write(self, data):
            if not self.room:
                raise OSError(28, "No space left on device")
            self.room = 0
            return disk.write(data[:10])

    file._file = FullDisk()
    file.write(batches[0])
    assert file.path.read_text() == ""
    assert "No space left" in caplog.text
    file._file = disk
    file.write(batches[1])
    file.close()
    assert file.path.read_text() == written(".srt", batches)


def test_an_empty_transcript_is_a_valid_file():
    assert write_all(BY_EXTENSION[".vtt"](Style()), []) == "WEBVTT\n\n"
