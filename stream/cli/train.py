"""`disfl-stream train`: train a tagger, or the parser that the span-GCN uses."""

import argparse
import math
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from rich.console import Console
from rich.progress import Progress

from disfl_stream.acoustic.errors import DisflError, InputError
from disfl_stream.models.decoding import Thresholds
from disfl_stream.models.features import GROUPS
from disfl_stream.models.training import french_recipe
from disfl_stream.models.training.pipeline import Job, Report, train
from disfl_stream.models.training.recipe import CREDITS, DEFAULT_CORPORA
from disfl_stream.models.training.settings import HEADS, Architecture, Schedule

_DEFAULT_WORDS = {"span-gcn": 4_000_000, "crf": 800_000, "parser": 0}
_LINES_IN_A_LOG = 20


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `disfl-stream train --help`.")


def main(argv: list[str]) -> int:
    try:
        job = _job(_parser().parse_args(argv))
        with progress_report() as report:
            description = train(job, report)
    except DisflError as error:
        print(f"disfl-stream: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f'disfl-stream: training needs {error.name}: pip install "disfl-stream[train]".', file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        print("disfl-stream: stopped. A span-gcn goes on from its checkpoint if run again.", file=sys.stderr)
        return 130
    for name, scores in description.scores.items() if description else ():
        print(f"{name}: " + ", ".join(f"{measure} {value}" for measure, value in scores.items()))
    print(f"Use it with {'--tagger' if description else '--parser'} {job.output}")
    return 0


def _parser() -> argparse.ArgumentParser:
    usual, limits = Architecture(), Thresholds()
    parser = _Parser(
        prog="disfl-stream train", description="Train a tagger, and write a folder for --tagger."
    )
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FOLDER", help="resumes if it holds a checkpoint"
    )
    parser.add_argument("--model", choices=list(_DEFAULT_WORDS), default="span-gcn")
    parser.add_argument("--language", default="en")

    add = parser.add_argument_group("data").add_argument
    add("--data", type=Path, metavar="FOLDER", help="holds ami, disfl_qa, ud_english_ewt and so on")
    add(
        "--corpora",
        type=_names(CREDITS),
        metavar="A,B",
        help=f"of {', '.join(CREDITS)} (default: {','.join(DEFAULT_CORPORA)}, or the French ones)",
    )
    add(
        "--text",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="lines of [ reparandum + {edit} repair ]",
    )
    add(
        "--treebank",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="CoNLL-U files, for --model parser",
    )
    add("--teacher", type=Path, metavar="FOLDER", help="a tagger that labels AMI's unlabelled meetings")

    add = parser.add_argument_group("model").add_argument
    add("--features", type=_names(GROUPS), metavar="A,B", help=f"of {', '.join(GROUPS)}")
    add("--encoder", default=usual.encoder, help="a Hugging Face name or folder (default: %(default)s)")
    add("--head", choices=list(HEADS), default=usual.head)
    add("--no-gcn", action="store_true", help="use no parse")
    add("--parser", type=Path, metavar="FOLDER", help="in place of the language's shipped parser")
    add(
        "--threshold",
        type=_number(float, 1),
        help=f"to remove a word (default: {limits.remove}, or those tuned for French)",
    )

    add = parser.add_argument_group("schedule").add_argument
    add("--words", type=_number(int), help="how many to train on (default: 4,000,000; CRF 800,000)")
    add("--learning-rate", type=_number(float, 1), default=Schedule(0).learning_rate)
    add("--seed", type=int, default=0)
    add("--start-from", type=Path, metavar="FOLDER", help="an earlier run, whose weights are trained further")
    return parser


def _job(options: argparse.Namespace) -> Job:
    if options.data is None and (options.corpora or options.teacher):
        raise InputError("--corpora and --teacher need --data FOLDER.")
    corpora, groups, limits = DEFAULT_CORPORA, Architecture().groups, Thresholds()
    if options.language == "fr":
        corpora, groups, limits = tuple(french_recipe.CREDITS), french_recipe.GROUPS, french_recipe.THRESHOLDS
    if options.threshold is not None:
        limits = Thresholds(
            options.threshold, options.threshold, max(options.threshold, limits.remove_weighty)
        )
    if options.features is not None:
        groups = options.features
    return Job(
        options.model,
        options.output,
        Architecture(options.encoder, groups, options.head, not options.no_gcn),
        Schedule(options.words or _DEFAULT_WORDS[options.model], options.learning_rate, options.seed),
        limits,
        options.language,
        options.data,
        options.corpora or (corpora if options.data else ()),
        tuple(options.text),
        tuple(options.treebank),
        options.parser,
        options.teacher,
        options.start_from,
    )


def _names(known: Collection[str]) -> Callable[[str], tuple[str, ...]]:
    def parse(text: str) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
        return names

    return parse


def _number(convert: Callable[[str], float], below: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < convert(text) < below:
            raise argparse.ArgumentTypeError(
                f"{text} is not above 0" + f" and below {below}" * (below < math.inf)
            )
        return convert(text)

    return number


@contextmanager
def progress_report() -> Iterator[Report]:
    """A bar in a terminal, and a line now and then in a log."""
    console = Console(stderr=True)
    progress = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = progress.add_task("")
    logged = None

    def report(stage: str, done: int, total: int, loss: float | None) -> None:
        nonlocal logged
        text = stage if loss is None else f"{stage}, loss {loss:.3g}"
        progress.update(task, description=text, completed=done, total=total)
        step = stage, _LINES_IN_A_LOG * done // total
        if progress.disable and step != logged:
            print(f"{text}: {min(done / total, 1):.0%}" if total > 1 else text, file=sys.stderr)
            logged = step

    with progress:
        yield report
