"""What a live run listens to."""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from disfl_stream.acoustic.errors import DisflError
from disfl_stream.acoustic.samples import Floats, to_samples, to_seconds
from disfl_stream.cli.audio_input import open_audio
from disfl_stream.inputs.media import batched
from disfl_stream.settings import checked_name
from disfl_stream.sources import AudioSource

if TYPE_CHECKING:
    from disfl_stream.acoustic.echo import EchoCanceller

DEMO = Path(str(files("disfl_stream") / "demo.ogg"))
_PACED_CHUNK_S = 0.03


class Feed:
    """Finds its input when it is made, so that a mistake is reported before the models load."""

    speaker: str | None = None
    error: DisflError | OSError | None = None
    source: AudioSource

    def start(self, source: AudioSource, stack: ExitStack) -> None:
        raise NotImplementedError

    def keep_going(self) -> None:
        """Called several times a second."""

    def stop(self) -> None:
        self.source.end()


class DeviceFeed(Feed):
    def __init__(self, choice: str, is_microphone: bool) -> None:
        from disfl_stream.inputs.microphone import find_microphone, find_system_audio

        self.is_microphone = is_microphone
        self.echo: EchoCanceller | None = None  # shared by the microphone and the call
        self.speaker = "Room" if is_microphone else "Call"
        self.device = (find_microphone if is_microphone else find_system_audio)(choice)

    def start(self, source: AudioSource, stack: ExitStack) -> None:
        from disfl_stream.inputs.microphone import Capture

        self.source = source
        self._capture = Capture(self.device, self._record)
        stack.callback(self._capture.close)

    def keep_going(self) -> None:
        self._capture.recover()

    def stop(self) -> None:
        self._capture.close()
        super().stop()

    def _record(self, samples: Floats) -> None:
        if self.echo and self.is_microphone:
            samples = self.echo.cancel(samples)
        elif self.echo:
            self.echo.play(samples)
        self.source.put(samples)


class FileFeed(Feed):
    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self._chunks = open_audio(name, options).chunks
        self._is_paced = options.realtime or options.demo
        self._is_aloud = options.demo

    def start(self, source: AudioSource, stack: ExitStack) -> None:
        self.source = source
        source.has_own_clock = True
        if self._is_aloud:
            from disfl_stream.inputs.microphone import playing

            stack.enter_context(playing(DEMO))
        threading.Thread(target=self._pump, name="input", daemon=True).start()

    def _pump(self) -> None:
        try:
            for samples in _paced(self._chunks) if self._is_paced else self._chunks:
                self.source.put_when_room(samples)
        except (DisflError, OSError) as error:
            self.error = error
        finally:
            self.source.end()


def feeds_of(options: argparse.Namespace) -> list[Feed]:
    feeds: list[Feed] = [FileFeed(name, options) for name in ([str(DEMO)] if options.demo else options.files)]
    choices = ((options.mic, True), (options.system_audio, False))
    devices = [DeviceFeed(choice, is_microphone) for choice, is_microphone in choices if choice is not None]
    if len(devices) == 2:
        from disfl_stream.acoustic import echo

        devices[0].echo = devices[1].echo = echo.EchoCanceller()
    feeds += devices
    for feed, name in zip(feeds, options.speaker, strict=False):
        feed.speaker = checked_name(name, "--speaker")
    return feeds


def _paced(chunks: Iterator[Floats]) -> Iterator[Floats]:
    due = time.monotonic()
    for samples in batched(chunks, to_samples(_PACED_CHUNK_S)):
        due += to_seconds(len(samples))
        time.sleep(max(due - time.monotonic(), 0))
        yield samples
