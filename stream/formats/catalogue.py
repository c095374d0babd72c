"""The output formats, by name and by file extension."""

from collections.abc import Sequence

from disfl_stream.formats.brackets import BracketsWriter
from disfl_stream.formats.jsonl import JsonlWriter
from disfl_stream.formats.plain import LineWriter, ParagraphWriter
from disfl_stream.formats.subtitles import SrtWriter, VttWriter
from disfl_stream.formats.table import CsvWriter
from disfl_stream.formats.writer import Writer
from disfl_stream.updates import Update

BY_NAME: dict[str, type[Writer]] = {
    "text": LineWriter,
    "jsonl": JsonlWriter,
    "vtt": VttWriter,
    "srt": SrtWriter,
    "brackets": BracketsWriter,
    "csv": CsvWriter,
}
EXTENSIONS = {form: ".txt" if form == "text" else f".{form}" for form in BY_NAME}


def writer_for(form: str, is_file: bool) -> type[Writer]:
    """Text in a file is for a reader, so it has paragraphs."""
    return ParagraphWriter if is_file and form == "text" else BY_NAME[form]


BY_EXTENSION = {extension: writer_for(form, is_file=True) for form, extension in EXTENSIONS.items()}


def write_all(writer: Writer, updates: Sequence[Update]) -> str:
    return writer.begin() + writer.write(updates) + writer.end()
