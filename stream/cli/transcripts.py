"""`--text`"""

import argparse
import sys
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.levels import Level
from disfl_stream.models.loading import load_tagger
from disfl_stream.text import clean_with


def run(options: argparse.Namespace) -> int:
    tagger = load_tagger(options.tagger, options.language)
    for name in options.files:
        try:
            text = (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read {name}: {error}.") from error
        sys.stdout.write(clean_with(text, tagger, Level(options.level)))
    return 0
