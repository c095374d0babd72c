"""Audio and video files, as fast as they can be captioned."""

import argparse
import threading
from collections.abc import Callable, Sequence

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.samples import SAMPLE_RATE
from disfl_stream.audio_pipeline import AudioPipeline
from disfl_stream.cli.arguments import settings_of
from disfl_stream.cli.audio_input import AudioInput, open_audio
from disfl_stream.cli.keys import stop_requests
from disfl_stream.cli.main import INTERRUPTED
from disfl_stream.cli.sinks import Sinks, check_outputs
from disfl_stream.formats.writer import Style
from disfl_stream.inputs.media import batched
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.settings import checked_name
from disfl_stream.updates import Update


def run(options: argparse.Namespace) -> int:
    check_outputs(options)
    room = Room()
    settings = settings_of(options, is_live=False)
    speaker = checked_name(options.speaker[0], "--speaker") if options.speaker else None
    style = Style(Level(options.level), with_prosody=options.prosody, epoch=room.epoch)
    if len(options.files) > 1:
        raise InputError("Give one file at a time.")
    audio = open_audio(options.files[0], options)
    pipeline = AudioPipeline(settings, room.join(speaker))
    with stop_requests() as stop, Sinks(options, style) as sinks:

        def write(updates: Sequence[Update]) -> None:
            sinks.write(updates)
            if sinks.view and audio.duration_s:
                from disfl_stream.cli.terminal import footer

                sinks.view.set_footer(footer([], [f"{min(pipeline.now / audio.duration_s, 1):.0%}"]))

        caption(audio, pipeline, write, stop)
    return INTERRUPTED if stop.is_set() else 0


def caption(
    audio: AudioInput,
    pipeline: AudioPipeline,
    write: Callable[[Sequence[Update]], None],
    stop: threading.Event,
) -> None:
    try:
        for samples in batched(audio.chunks, SAMPLE_RATE):
            write(pipeline.feed(samples))
            if stop.is_set():
                break
    except InputError:
        write(pipeline.finish())
        raise
    write(pipeline.finish())
