"""CSV: a row for each disfluency."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from disfl_stream.disfluencies import find_structures
from disfl_stream.formats.analysing import AnalysingWriter
from disfl_stream.formats.writer import Style
from disfl_stream.levels import LabelledWord

COLUMNS = ("file", "speaker", "start", "end", "kind", "reparandum", "edit", "repair")
# Where a semicolon parts the cells, a spreadsheet starts one after it too.
_FORMULA = re.compile(r'(^|;)(?=[\s"]{0,8}[=+\-@])')


@dataclass(frozen=True, slots=True)
class FileStyle(Style):
    """For captions that come from a file. Live ones are named after their room."""

    file: str = ""


class CsvWriter(AnalysingWriter):
    def begin(self, existing: str = "") -> str:
        return super().begin(existing) if existing else _rows([COLUMNS])

    def _text(self, words: Sequence[LabelledWord], speaker: str | None) -> str:
        file = self.style.file if isinstance(self.style, FileStyle) else self.style.room
        rows = []
        for structure in find_structures(words):
            found = structure.spelled(words, speaker)
            times = ("" if time is None else f"{max(time, 0):.2f}" for time in (found.start, found.end))
            rows.append((file, speaker or "", *times, found.kind, found.reparandum, found.edit, found.repair))
        return _rows(rows)


def _rows(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_FORMULA.sub(r"\1'", cell.strip()) for cell in row] for row in rows
    )
    return text.getvalue()
