"""The `disfl-stream` command. Each mode imports what it needs, so that the others start fast."""

import io
import logging
import os
import sys
from importlib import import_module

from disfl_stream.acoustic.errors import DisflError
from disfl_stream.cli.arguments import parse
from disfl_stream.cli.console import INTERRUPTED, discard_results, report

_SUBCOMMANDS = ("token", "train")


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdin = sys.stdin or io.TextIOWrapper(io.FileIO(os.devnull))  # A service may have none.
    logging.basicConfig(format="%(message)s")
    try:
        if argv and argv[0] in _SUBCOMMANDS:
            return int(import_module(f"disfl_stream.cli.{argv[0]}").main(argv[1:]))
        # Our products are small, and BLAS threads would spin through more CPU than they save.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        options = parse(argv)
        return int(import_module(f"disfl_stream.cli.{options.mode}").run(options))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        discard_results()
        return 0
    except (DisflError, OSError) as error:
        report(error)
        return 1
