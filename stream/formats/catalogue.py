"""The output formats, by name and by file extension."""

from collections.abc import Sequence

from disfl_stream.formats.jsonl import JsonlWriter
from disfl_stream.formats.plain import LineWriter, ParagraphWriter
from disfl_stream.formats.subtitles import SrtWriter, VttWriter
from disfl_stream.formats.writer import Writer
from disfl_stream.updates import Update

BY_NAME: dict[str, type[Writer]] = {
    "text": LineWriter,
    "jsonl": JsonlWriter,
    "vtt": VttWriter,
    "srt": SrtWriter,
}
BY_EXTENSION: dict[str, type[Writer]] = {
    ".txt": ParagraphWriter,
    ".jsonl": JsonlWriter,
    ".vtt": VttWriter,
    ".srt": SrtWriter,
}


def write_all(writer: Writer, updates: Sequence[Update]) -> str:
    return writer.begin() + writer.write(updates) + writer.end()
