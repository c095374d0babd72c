"""The command line of a benchmark that needs nothing but the corpora."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from disfl_stream.acoustic.errors import DisflError


def print_measures(module: str, measure: Callable[[Path], dict[str, Any]]) -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description="Print the figures as JSON.")
    parser.add_argument("data", type=Path, help="the folder of unpacked corpora")
    try:
        print(json.dumps(measure(parser.parse_args().data), indent=2))
    except DisflError as error:
        sys.exit(str(error))
