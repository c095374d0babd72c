"""`python -m bench.ghosh DATA`: Ghosh et al.'s table 2, with the product's trainer, export and decoder."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import sub
from pathlib import Path
from typing import Any, NamedTuple

from bench.reporting import RESULTS, save_figures
from bench.tagging.intervals import middle_95, resampled_f1
from disfl_stream.acoustic.errors import DisflError
from disfl_stream.cli.train import progress_report
from disfl_stream.models.decoding import Thresholds
from disfl_stream.models.description import FILE_NAME, read_description
from disfl_stream.models.features import spoken_words
from disfl_stream.models.lexicon import ENGLISH
from disfl_stream.models.loading import WEIGHTS, load_folder
from disfl_stream.models.training.corpora.switchboard import Units, read_switchboard_units
from disfl_stream.models.training.pipeline import Job, train
from disfl_stream.models.training.scoring import Tally, evaluate, total
from disfl_stream.models.training.settings import Architecture, Schedule


class Row(NamedTuple):
    architecture: Architecture
    against: str | None = None  # the row from which it differs in one thing
    learning_rate: float = 2e-4


_PAPER = Architecture(groups=("shape",), head="linear-span")
_WITH_CUES = replace(_PAPER, groups=("shape", "copy", "timing"))
ROWS = {
    "token": Row(replace(_PAPER, head="token", gcn=False)),
    "token-crf": Row(replace(_PAPER, head="token-crf", gcn=False), "token"),
    "span": Row(replace(_PAPER, gcn=False), "token"),
    "span-gcn": Row(_PAPER, "span"),
    "span-gcn-copy": Row(replace(_PAPER, groups=("shape", "copy")), "span-gcn"),
    "span-gcn-copy-timing": Row(_WITH_CUES, "span-gcn-copy"),
    "our-head-gcn-copy-timing": Row(replace(_WITH_CUES, head="span"), "span-gcn-copy-timing"),
    "span-gcn-bert-base": Row(replace(_PAPER, encoder="google-bert/bert-base-uncased"), "span-gcn", 5e-5),
    "span-gcn-electra-base": Row(
        replace(_PAPER, encoder="google/electra-base-discriminator"), "span-gcn-bert-base", 5e-5
    ),
}
_BATCH_PIECES = 320  # the paper's 32 units, on average
_EVEN_ODDS = Thresholds(remove=0.5, repetition=0.5, remove_weighty=0.5)


def measure(data: Path, work: Path, names: Sequence[str], epochs: float = 1) -> dict[str, dict[str, Any]]:
    """A row that is finished in `work` is only scored, and one that was begun goes on."""
    units = chain(*read_switchboard_units(data, "train"))
    epoch_words = sum(len(spoken_words([token.word() for token in unit], ENGLISH)) for unit in units)
    folders = {name: work / name for name in names}
    for name, folder in folders.items():
        if not (folder / FILE_NAME).exists():
            print(name, file=sys.stderr)
            _train(ROWS[name], data, round(epochs * epoch_words), folder)
    folders["shipped"] = WEIGHTS / "en" / "span-gcn"

    tuning, test = (read_switchboard_units(data, split, timed=True) for split in ("tune", "test"))
    figures, draws = {}, {}
    for name, folder in folders.items():
        training, tallies = read_description(folder).training, _count_calls(folder, test)
        draws[name] = resampled_f1(tallies)
        figures[name] = {
            "encoder": training["encoder"],
            **total(tallies).summary(),
            "f1_interval": middle_95(draws[name]),
            "development_f1": round(total(_count_calls(folder, tuning)).f1(), 1),
            "training_words": training["words"],
        }
    for name in names:
        if (other := ROWS[name].against) in draws:
            gains = map(sub, draws[name], draws[other])
            figures[name] |= {"against": other, "gain_interval": middle_95(gains)}
    return figures


def _train(row: Row, data: Path, words: int, folder: Path) -> None:
    schedule = Schedule(words, row.learning_rate, batch_pieces=_BATCH_PIECES, unparsed_share=0.0)
    job = Job("span-gcn", folder, row.architecture, schedule, _EVEN_ODDS)
    with progress_report() as report:
        train(replace(job, data=data, corpora=("switchboard-units",)), report)


def _count_calls(folder: Path, calls: Sequence[Units]) -> list[Tally]:
    tagger = load_folder(folder)
    return [evaluate(tagger, call) for call in calls]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.ghosh", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds swda and swbd_timings")
    add("--work", type=Path, default=Path("build/ghosh"), help="where each row's tagger is kept")
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS)[:-1], metavar="ROW", help=", ".join(ROWS))
    add("--epochs", type=float, default=1)
    add("--results", type=Path, default=RESULTS)
    options = parser.parse_args()
    try:
        save_figures(
            options.results, "ghosh", measure(options.data, options.work, options.rows, options.epochs)
        )
    except DisflError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
