"""Runs over files: where each result goes, what is skipped, and going on after a bad one."""

import argparse
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from disfl_stream.acoustic.errors import DisflError, InputError, OutputError
from disfl_stream.cli.batch_inputs import check_distinct, find_inputs, result_names
from disfl_stream.cli.collectors import Collector, FileCollector
from disfl_stream.cli.console import INTERRUPTED, report
from disfl_stream.cli.keys import stop_requests
from disfl_stream.cli.outputs import check_output
from disfl_stream.cli.progress import progress_bar
from disfl_stream.cli.statistics import Tally, describe_rates
from disfl_stream.cli.whole_file import WholeFile
from disfl_stream.formats.catalogue import EXTENSIONS
from disfl_stream.formats.table import FileStyle
from disfl_stream.levels import Level
from disfl_stream.models.labels import Tagger
from disfl_stream.models.loading import load_tagger
from disfl_stream.transcripts.checks import without_controls

_FORM_BY_EXTENSION = {extension: form for form, extension in EXTENSIONS.items()} | {".json": "json"}
_ONE_TO_A_FILE = ("vtt", "srt", "json")
_OUTCOMES = _SAVED, _SKIPPED, _FAILED, _LEFT = (
    "saved",
    "skipped as finished",
    "failed",
    "left for the next run",
)
_POLL_S = 0.2  # On Windows, Ctrl-C does not end a wait.


@dataclass(frozen=True, slots=True)
class Target:
    """Where one file's result goes. With no `form`, it is in the input's format."""

    form: str | None
    is_file: bool
    existing: str
    write: Callable[[str], object]


@dataclass(slots=True)
class Job:
    name: str
    style: FileStyle
    result: Path | None  # in --output-dir
    is_finished: bool = False  # by an earlier run
    targets: list[Target] = field(default_factory=list)
    tally: Tally | None = None
    collected: list[list[str]] = field(default_factory=list)
    error: DisflError | None = None
    is_whole: bool = False


class Worker:
    """What a batch does with each file."""

    extensions: Collection[str]
    default_form: str | None = None
    threads = 0  # With none, it works in the main thread, where Ctrl-C stops it at once.

    def prepare(self) -> None:
        """Called once, if there is work."""

    def work(self, job: Job, set_progress: Callable[[float], None], stop: threading.Event) -> None:
        """Write to the job's targets, and tell `set_progress` what share of the file is done."""
        raise NotImplementedError


def style_of(name: str, options: argparse.Namespace) -> FileStyle:
    epoch = "0" if options.text else os.urandom(4).hex()
    return FileStyle(
        Level(options.level), with_prosody=options.prosody, epoch=epoch, file=without_controls(name)
    )


def announced_tagger(choice: str, language: str) -> Tagger:
    """Says so if it is not the tagger that was asked for."""
    tagger = load_tagger(choice, language)
    if tagger.reason:
        report(DisflError(tagger.reason))
    return tagger


def run_batch(options: argparse.Namespace, worker: Worker) -> int:
    with ExitStack() as stack:
        return _Batch(options, worker, stack).run()


class _Batch:
    def __init__(self, options: argparse.Namespace, worker: Worker, stack: ExitStack) -> None:
        self._options, self._worker, self._stack = options, worker, stack
        self._form = options.format or worker.default_form
        self._stop = threading.Event()
        self._jobs = self._plan()
        self._prints = not options.output_dir and bool(
            options.format or not (options.output or options.stats)
        )
        self._collectors = self._open_collectors()

    def run(self) -> int:
        options = self._options
        # A total that left out the finished files would be wrong, so they are read again for it.
        jobs = [job for job in self._jobs if not job.is_finished or self._collectors or options.stats]
        if any(job.name == "-" or os.path.exists(job.name) for job in jobs):  # noqa: PTH110
            self._worker.prepare()
        is_slow = len(jobs) > 1 or self._worker.threads > 0
        shows_bar = is_slow and sys.stderr.isatty() and not (self._prints and sys.stdout.isatty())
        try:
            with progress_bar(len(jobs), shows_bar) as advance, closing(self._do_all(jobs, advance)) as done:
                for job in done:
                    self._collect(job)
        except KeyboardInterrupt:
            self._stop.set()
        for collector in self._collectors:
            collector.close()
        if tallies := {job.style.file: job.tally for job in jobs if job.tally and job.is_whole}:
            print(
                describe_rates(tallies), end="", file=sys.stderr if self._prints else sys.stdout, flush=True
            )
        self._summarise()
        return INTERRUPTED if self._stop.is_set() else int(any(job.error for job in self._jobs))

    def _plan(self) -> list[Job]:
        options, folder = self._options, self._options.output_dir
        inputs = find_inputs(options.files, self._worker.extensions, folder)
        jobs = [Job(entry.name, style_of(entry.name, options), None) for entry in inputs]
        results: list[Path] = []
        if folder:
            if "-" in options.files:
                raise InputError("Standard input has no name for --output-dir. Use --output.")
            if options.append and not options.output:
                raise InputError("--append is for --output. In --output-dir, finished files are skipped.")
            if os.path.exists(folder) and not folder.is_dir():  # noqa: PTH110
                raise OutputError(f"{folder} is a file. Give --output-dir a folder.")
            names = result_names(inputs, lambda path: EXTENSIONS[self._form] if self._form else path.suffix)
            results = [folder / name for name in names]
            for job, result in zip(jobs, results, strict=True):
                job.result, job.is_finished = result, os.path.isfile(result) and not options.overwrite  # noqa: PTH113
        check_distinct([job.name for job in jobs], [*results, *options.output])
        return jobs

    def _open_collectors(self) -> list[Collector]:
        options, is_several = self._options, len(self._jobs) > 1
        suffixes = {Path(job.name).suffix.lower() for job in self._jobs}
        collectors = [Collector(self._form)] if self._prints else []
        for path in options.output:
            form = _FORM_BY_EXTENSION.get(suffix := path.suffix.lower())
            # A transcript may keep an extension of its own, such as .md or .json.
            is_own = options.text and (form == "json" or (form is None and suffixes == {suffix}))
            _check_output(path, options.append or options.overwrite, is_own)
            collectors.append(
                file := FileCollector(form, path, options.append, options.overwrite, self._stack)
            )
            if is_several:
                file.follow_existing()
        for collector in collectors if is_several else ():
            forms = {collector.form or _FORM_BY_EXTENSION.get(suffix) for suffix in suffixes}
            if form := next((form for form in _ONE_TO_A_FILE if form in forms), None):
                raise InputError(f"Several results cannot share one {form} file. Use --output-dir.")
        return collectors

    def _do_all(self, jobs: Sequence[Job], advance: Callable[[float], None]) -> Generator[Job, None, None]:
        """The jobs in their order, as they end."""
        do = partial(self._do, advance=advance)
        if not self._worker.threads:
            yield from map(do, jobs)
            return
        with stop_requests() as self._stop, ThreadPoolExecutor(self._worker.threads) as pool:
            try:
                for future in [pool.submit(do, job) for job in jobs]:
                    while not wait([future], _POLL_S).done:
                        pass
                    yield future.result()
            except BaseException:
                self._stop.set()
                raise

    def _do(self, job: Job, advance: Callable[[float], None]) -> Job:
        if self._stop.is_set():
            return job
        counted = 0.0

        def count(share: float) -> None:
            nonlocal counted
            advance(share - counted)
            counted = share

        for collector in self._collectors:
            parts: list[str] = []
            job.collected.append(parts)
            job.targets.append(Target(collector.form, collector.is_file, collector.existing, parts.append))
        job.tally = Tally() if self._options.stats else None
        try:
            with ExitStack() as stack:
                file = None
                if job.result and not job.is_finished:
                    file = stack.enter_context(WholeFile(job.result, self._options.overwrite))
                    job.targets.append(Target(self._form, True, "", file.write))
                self._worker.work(job, count, self._stop)
                if not self._stop.is_set():
                    if file:
                        file.commit()
                    job.is_whole = True
        except (InputError, OutputError) as error:
            job.error = error
        count(1.0)
        return job

    def _collect(self, job: Job) -> None:
        for collector, parts in zip(self._collectors, job.collected, strict=False):
            try:
                if parts:
                    collector.add("".join(parts), job.style.file if len(self._jobs) > 1 else None)
            except BrokenPipeError:
                if len(self._collectors) == 1:  # Otherwise the files still want the rest.
                    raise
        job.collected, job.targets = [], []
        if job.error:
            report(job.error)

    def _summarise(self) -> None:
        if not self._options.output_dir or (len(self._jobs) == 1 and self._jobs[0].error):
            return
        counts = Counter(map(_outcome, self._jobs))
        outcomes = ", ".join(f"{counts[outcome]} {outcome}" for outcome in _OUTCOMES if counts[outcome])
        hint = " Add --overwrite to do finished files again." * bool(counts[_SKIPPED])
        print(f"{without_controls(str(self._options.output_dir))}: {outcomes}.{hint}", file=sys.stderr)


def _check_output(path: Path, may_exist: bool, has_own_extension: bool) -> None:
    if not has_own_extension:
        check_output(path, may_exist)
    elif path.exists() and not may_exist:
        raise OutputError(f"{path} exists. Add --overwrite to replace it.")


def _outcome(job: Job) -> str:
    return _FAILED if job.error else _SKIPPED if job.is_finished else _SAVED if job.is_whole else _LEFT
