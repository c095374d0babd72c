"""Opens an input file, or says why it cannot be."""

from pathlib import Path
from typing import BinaryIO

from disfl_stream.acoustic.errors import InputError


def open_input(path: Path) -> BinaryIO:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if path.is_file() and not path.stat().st_size:
        file.close()
        raise InputError(f"{path} is empty. Check that it was saved whole.")
    return file
