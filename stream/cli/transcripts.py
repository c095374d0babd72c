"""`--text`: transcripts, with no recogniser."""

import argparse
import codecs
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.cli.batches import Job, Worker, announced_tagger, run_batch
from disfl_stream.cli.console import report
from disfl_stream.inputs.files import open_input
from disfl_stream.models.labels import Tagger
from disfl_stream.settings import Settings
from disfl_stream.transcripts.checks import LARGEST_MB
from disfl_stream.transcripts.conversion import check_conversion, convert, utterance_lines
from disfl_stream.transcripts.labelling import label
from disfl_stream.transcripts.reading import FORM_BY_EXTENSION, located, read_transcript

_LONGEST_LANGUAGE = 32


def run(options: argparse.Namespace) -> int:
    if options.channels or options.encoding or options.sample_rate or options.speaker:
        raise InputError("--channels, --encoding, --sample-rate and --speaker are for audio, not for --text.")
    return run_batch(options, _Cleaner(options))


class _Cleaner(Worker):
    extensions = tuple(FORM_BY_EXTENSION)

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._languages = Settings(options.language).languages
        self._taggers: dict[str, Tagger] = {}

    def work(self, job: Job, set_progress: Callable[[float], None], stop: threading.Event) -> None:
        name = "Standard input" if job.name == "-" else job.name
        data = _read(job.name)
        transcript = read_transcript(data, name)
        for warning in transcript.warnings:
            report(located(name, warning))
        try:
            for target in job.targets:
                check_conversion(transcript, target.form or transcript.form, bool(target.existing))
            labelled = label(transcript, self._tagger_for)
        except InputError as error:
            raise located(name, error) from None
        for target in job.targets:
            form = target.form or transcript.form
            text = convert(labelled, form, job.style, self._language_for, target.is_file, target.existing)
            is_copy = target.is_file and form == transcript.form and not target.existing
            target.write("\ufeff" * (is_copy and data.startswith(codecs.BOM_UTF8)) + text)
        if job.tally:
            job.tally.take([*utterance_lines(labelled)])

    def _language_for(self, stated: str | None) -> str:
        is_one = len(self._languages) == 1
        if stated and not (is_one and self._options.given_language):
            return stated[:_LONGEST_LANGUAGE]
        if not is_one:
            raise InputError("it does not state its language. Give one, such as --language en.")
        return self._languages[0]

    def _tagger_for(self, stated: str | None) -> Tagger:
        language = self._language_for(stated)
        if language not in self._taggers:
            self._taggers[language] = announced_tagger(self._options.tagger, language)
        return self._taggers[language]


def _read(name: str) -> bytes:
    """Just past the limit at most, so that endless input is refused too."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open_input(Path(name)) as file:
            return b"".join(islice(iter(partial(file.read, 1 << 20), b""), LARGEST_MB + 1))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
