"""Audio and video files, as fast as they can be captioned."""

import argparse
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.samples import SAMPLE_RATE
from disfl_stream.acoustic.whisper.sizing import CORES
from disfl_stream.audio_pipeline import engine_for
from disfl_stream.cli.arguments import settings_of
from disfl_stream.cli.audio_input import open_audio
from disfl_stream.cli.batches import Job, Worker, announced_tagger, run_batch, style_of
from disfl_stream.cli.channels import Channels
from disfl_stream.cli.console import INTERRUPTED, report
from disfl_stream.cli.keys import stop_requests
from disfl_stream.cli.sinks import Sinks, check_outputs
from disfl_stream.formats.catalogue import writer_for
from disfl_stream.formats.prosody import ProsodyWriter
from disfl_stream.inputs.media import EXTENSIONS, batched
from disfl_stream.settings import checked_name
from disfl_stream.updates import Update

_MOST_THREADS = 4  # Decoding mostly waits on memory.


def run(options: argparse.Namespace) -> int:
    name, *others = options.files
    if others or options.output_dir or options.stats or os.path.isdir(name):  # noqa: PTH112
        return run_batch(options, _Transcriber(options))
    check_outputs(options)
    recording = _Recording(name, options, min(CORES, _MOST_THREADS))
    with stop_requests() as stop, Sinks(options, style_of(name, options)) as sinks:

        def write(updates: Sequence[Update]) -> None:
            sinks.write(updates)
            if sinks.view and recording.share_done:
                from disfl_stream.cli.terminal import footer

                sinks.view.set_footer(footer([], [f"{recording.share_done:.0%}"]))

        recording.caption(write, stop)
    return INTERRUPTED if stop.is_set() else 0


class _Recording:
    def __init__(self, name: str, options: argparse.Namespace, threads: int = 1) -> None:
        settings = replace(settings_of(options, is_live=False), threads=threads)
        names = _speaker_names(options)
        self._audio = open_audio(name, options)
        count = self._audio.channels
        if options.channels == "split" and count == 1:
            report(InputError(f"{name} has one channel, so its speakers cannot be told apart."))
            names = []
        defaults = [f"Channel {number + 1}" if count > 1 else None for number in range(len(names), count)]
        self._channels = Channels(settings, [*names, *defaults][:count])

    @property
    def share_done(self) -> float:
        duration_s = self._audio.duration_s
        return min(self._channels.now / duration_s, 0.99) if duration_s else 0.0

    def caption(self, write: Callable[[Sequence[Update]], None], stop: threading.Event) -> None:
        """What comes before a fault in the file, or before a request to stop, is captioned to its end."""
        try:
            for samples in batched(self._audio.chunks, SAMPLE_RATE):
                write(self._channels.feed(samples))
                if stop.is_set():
                    break
        except InputError:
            write(self._channels.finish())
            raise
        write(self._channels.finish())


class _Transcriber(Worker):
    extensions = EXTENSIONS
    default_form = "text"
    threads = CORES

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._settings = settings_of(options, is_live=False)
        _speaker_names(options)  # A bad name is reported once, and not for each file.

    def prepare(self) -> None:
        """A first download has a progress bar of its own."""
        settings = self._settings
        engine_for(settings)
        for language in settings.languages:
            announced_tagger(settings.tagger, language)

    def work(self, job: Job, set_progress: Callable[[float], None], stop: threading.Event) -> None:
        recording = _Recording(job.name, self._options)
        writers = []
        for target in job.targets:
            form = target.form or self.default_form
            shows_prosody = form == "text" and self._settings.prosody and not target.is_file
            writer = (ProsodyWriter if shows_prosody else writer_for(form, target.is_file))(job.style)
            target.write(writer.begin(target.existing))
            writers.append((writer, target))

        def write(updates: Sequence[Update]) -> None:
            for writer, target in writers:
                if text := writer.write(updates):
                    target.write(text)
            if job.tally:
                job.tally.take(updates)
            set_progress(recording.share_done)

        try:
            recording.caption(write, stop)
        finally:
            for writer, target in writers:
                target.write(writer.end())


def _speaker_names(options: argparse.Namespace) -> list[str]:
    return [checked_name(name, "--speaker") for name in options.speaker]
