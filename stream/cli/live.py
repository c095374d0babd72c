"""A live run: microphones, the demo, a paced file, standard input, the server."""

import argparse
import logging
import os
import queue
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from disfl_stream.acoustic.errors import DisflError, InputError
from disfl_stream.audio_pipeline import AudioPipeline
from disfl_stream.cli.arguments import settings_of
from disfl_stream.cli.console import report
from disfl_stream.cli.feeds import DeviceFeed, Feed, feeds_of
from disfl_stream.cli.keys import key_presses, stop_requests
from disfl_stream.cli.outputs import OutputFile
from disfl_stream.cli.sinks import Sinks, check_outputs
from disfl_stream.formats.writer import Style
from disfl_stream.levels import Level
from disfl_stream.room import Room
from disfl_stream.sources import AudioSource
from disfl_stream.updates import Failure, Origin, State, Status, Update
from disfl_stream.warm_up import warm_up

_TICK_S = 0.12
_IDLE_TICK_S = 0.5
_NO_SOUND_HINT = (
    "The microphone gives only silence. Check that it is not muted, and that this terminal may use it "
    "(on macOS: System Settings > Privacy & Security > Microphone)."
)
_log = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> int:
    check_outputs(options)
    settings, feeds, room = settings_of(options), feeds_of(options), Room()
    # A bare server shows and keeps no speech unless it is asked to.
    follows_room = bool(feeds or options.output or options.format or options.send)
    with_speakers = bool(options.speaker) or len(feeds) != 1 or options.serve
    style = Style(Level(options.level), with_speakers, options.prosody, room.name, room.epoch)
    session = _Session(feeds, room, options.output)
    with ExitStack() as outer:
        for url in options.send:
            from disfl_stream.calls import sending_to

            outer.enter_context(sending_to(url, room, style, settings.first_language))
        with ExitStack() as stack:
            server = None
            if options.serves:
                from disfl_stream.cli.serving import announce, serving

                server = stack.enter_context(serving(options, room if follows_room else None))
            capacity = warm_up(settings)
            stop = outer.enter_context(stop_requests())
            for feed in feeds:
                source = AudioSource(AudioPipeline(settings, room.join(feed.speaker)), room)
                source.start()
                stack.callback(source.end)
                feed.start(source, stack)
            if server:
                server.set_ready(max(capacity - len(feeds), 1))
                announce(server, options, bool(feeds))
            _introduce(options)
            if follows_room:
                session.sinks = outer.enter_context(Sinks(options, style))
            keys = stack.enter_context(key_presses(bool(session.devices)))
            session.run(stop, keys, outlasts_feeds=options.serve and not options.demo)
        session.show(0)  # what senders said as the server stopped
    if (
        session.devices
        and not options.output
        and room.has_words
        and sys.stdin.isatty()
        and sys.stderr.isatty()
    ):
        _offer_to_save(room, style)
    for feed in feeds:
        if feed.error:
            raise feed.error
    return int(session.has_failed)


class _Session:
    def __init__(self, feeds: Sequence[Feed], room: Room, outputs: Sequence[Path]) -> None:
        self.sinks: Sinks | None = None
        self.devices = [feed for feed in feeds if isinstance(feed, DeviceFeed)]
        self.has_failed = False
        self._feeds = feeds
        self._outputs = outputs
        self._states: dict[Origin, State] = {}
        self._is_paused = self._has_hinted = False
        self._inbox: queue.SimpleQueue[Sequence[Update]] = queue.SimpleQueue()
        room.follow(self._inbox.put)

    def run(self, stop: threading.Event, keys: Callable[[], str], outlasts_feeds: bool) -> None:
        while not stop.is_set() and (outlasts_feeds or not self._feeds or self._is_fed()):
            self.show(_TICK_S if self._feeds else _IDLE_TICK_S)
            for feed in self._feeds:
                feed.keep_going()
            if {" ", "p"} & set(keys()):
                self._is_paused = not self._is_paused
                for feed in self.devices:
                    feed.source.set_paused(self._is_paused)
        for feed in self._feeds:
            feed.stop()
        while self._is_fed():
            self.show(_TICK_S)

    def show(self, wait_s: float) -> None:
        updates: list[Update] = []
        try:
            updates += self._inbox.get(timeout=wait_s)
            while True:
                updates += self._inbox.get_nowait()
        except queue.Empty:
            pass
        for update in updates:
            if isinstance(update, Status):
                self._states[update.origin] = update.state
            elif isinstance(update, Failure):
                self.has_failed |= any(feed.source.pipeline.origin is update.origin for feed in self._feeds)
        is_silent = any(feed.is_microphone and self._state(feed) is State.NO_SOUND for feed in self.devices)
        if is_silent and not self._has_hinted:
            self._has_hinted = True
            _log.warning(_NO_SOUND_HINT)
        if self.sinks:
            self.sinks.write(updates)
            if self.sinks.view:
                from disfl_stream.cli.terminal import footer, meter

                is_named = len(self._feeds) > 1
                meters = [
                    meter(feed.speaker if is_named else None, feed.source.peak, self._state(feed))
                    for feed in self._feeds
                ]
                self.sinks.view.set_footer(footer(meters, self._notes()))

    def _is_fed(self) -> bool:
        return not all(feed.source.has_ended for feed in self._feeds)

    def _state(self, feed: Feed) -> State:
        return self._states.get(feed.source.pipeline.origin, State.LISTENING)

    def _notes(self) -> list[str]:
        saving = (
            f"saving to {', '.join(path.name for path in self._outputs)}" if self._outputs else "not saving"
        )
        pausing = ["space resumes" if self._is_paused else "space pauses"] if self.devices else []
        return [saving, *pausing, "Ctrl-C ends"]


def _introduce(options: argparse.Namespace) -> None:
    if options.demo:
        print("This is synthesised speech, captioned as it plays.\n", file=sys.stderr)
    elif options.mic is not None:
        print("Listening. Muting yourself in a call does not mute these captions.\n", file=sys.stderr)


def _offer_to_save(room: Room, style: Style) -> None:
    while True:
        print(
            "Nothing has been saved. Type a file name (.txt, .vtt, .srt), or Enter to discard: ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        if not (name := sys.stdin.readline().strip()):
            return
        try:
            # Unlike Path's own, this expansion does not raise, and the transcript exists nowhere else.
            path = Path(os.path.expanduser(name if Path(name).suffix else name + ".txt"))  # noqa: PTH111
            if path.exists():
                raise InputError(f"{path} exists. Choose another name.")
            file = OutputFile(path, style)
            file.write(room.transcript())
            file.close()
        except (DisflError, OSError) as error:
            report(error)
        else:
            print(f"Saved {path}.", file=sys.stderr)
            return
