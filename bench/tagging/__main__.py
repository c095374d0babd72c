"""`python -m bench.tagging DATA`: print the taggers' figures as JSON."""

import argparse
import json
import sys
from pathlib import Path

from bench.tagging import SHIPPED, measure, measure_curve
from disfl_stream.acoustic.errors import DisflError


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m bench.tagging", description="Measure the taggers on text."
    )
    parser.add_argument("data", type=Path, help="holds ami, disfl_qa, swbd_timings, swda and ud_english_ewt")
    parser.add_argument("--tagger", nargs="+", default=SHIPPED, help="span-gcn, crf or a trained folder")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="also replay with shorter deadlines, and plot it"
    )
    options = parser.parse_args()
    try:
        results = measure(options.data, options.tagger)
        if options.plot:
            from bench.tagging.plot import plot_settling

            for choice in options.tagger:
                results[choice]["settling_curve"] = measure_curve(options.data, choice)
            plot_settling({choice: results[choice] for choice in options.tagger}, options.plot)
    except DisflError as error:
        sys.exit(str(error))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
