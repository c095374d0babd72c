"""Where a benchmark's figures go."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from disfl_stream.acoustic.errors import DisflError

RESULTS = Path(__file__).with_name("results")


def save_figures(folder: Path, name: str, figures: dict[str, Any]) -> None:
    text = json.dumps(figures, indent=1)
    text = re.sub(r"\[[^][{}]*\]", lambda match: " ".join(match[0].split()), text)  # a list to a line
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(text + "\n")
    print(name, re.sub(r',\s*"percentiles": .*', "", text), flush=True)


def print_measures(module: str, measure: Callable[[Path], dict[str, Any]]) -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description="Print the figures as JSON.")
    parser.add_argument("data", type=Path, help="the folder of unpacked corpora")
    try:
        print(json.dumps(measure(parser.parse_args().data), indent=2))
    except DisflError as error:
        sys.exit(str(error))
