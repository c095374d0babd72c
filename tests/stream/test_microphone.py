"""The command records real speech from a private PulseAudio server."""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager

import numpy as np
import pytest

from bench.speech import save, say, silence
from tests.support import (
    COMMAND,
    PATIENCE_S,
    SENTENCE,
    assert_one_line_error,
    command,
    final_text,
    keys,
    of_type,
    program,
    receive_to_end,
    receive_until,
    run,
    socket_to,
    wait_until,
)


class Pulse:
    def __init__(self, folder):
        self.folder = folder
        self.env = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_RUNTIME_PATH": folder,
            "PULSE_STATE_PATH": folder,
        }

    def call(self, *arguments, check=True):
        return subprocess.run(
            list(map(str, arguments)), env=os.environ | self.env, capture_output=True, text=True, check=check
        )

    def load(self, module, *settings):
        return self.call("pactl", "load-module", f"module-{module}", *settings).stdout.strip()

    def plug(self, name, rate=48000):
        return self.load(
            "null-sink",
            f"sink_name={name}",
            f"rate={rate}",
            "norewinds=1",
            f"sink_properties=device.description={name}",
        )

    def play(self, sink, samples):
        self.call("paplay", "--latency-msec=100", "-d", sink, save(f"{self.folder}/played.wav", samples))


@pytest.fixture
def pulse():
    with tempfile.TemporaryDirectory() as folder:  # short, as a socket's path must be
        pulse = Pulse(folder)
        listener = f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket"
        arguments = [program("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no", "-L", listener]
        with subprocess.Popen(arguments, env=os.environ | pulse.env, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until(lambda: pulse.call("pactl", "info", check=False).returncode == 0)
                yield pulse
            finally:
                server.kill()


def is_turn(event):
    return event["type"] == "turn"


def test_speech_into_the_default_microphone_reaches_a_subscriber_clean(pulse):
    pulse.plug("room")
    speech = np.concatenate([silence(0.5), say("We need, we need to send the report today.")])
    with command("--mic", env=pulse.env) as process, socket_to(process, "/rooms/main") as viewer:
        pulse.play("room", np.stack([np.zeros_like(speech), speech]))  # The left channel is silent.
        events = receive_until(viewer, is_turn)
        process.send_signal(signal.SIGINT)
        events += receive_to_end(viewer)
        printed, _ = process.communicate(timeout=PATIENCE_S)
    assert keys(final_text(events)) == keys(printed) == keys("We need to send the report today")
    assert of_type(events, "caption")[0]["speaker"] == "Room"


def test_devices_are_listed_and_a_wrong_one_is_named(pulse):
    pulse.plug("first"), pulse.plug("second")
    assert run("--list-devices", env=pulse.env).stdout.split("\n") == [
        " 0  Monitor of first",
        " 1  Monitor of second",
        "",
    ]
    assert_one_line_error(run("--mic", "third", env=pulse.env), "'third'", "--list-devices")
    assert_one_line_error(run("--mic", "monitor", env=pulse.env), "Several")


def test_a_silent_microphone_gives_a_hint_and_an_unplugged_one_comes_back(pulse):
    module = pulse.plug("usb", rate=44100)
    with command("--mic", "usb", env=pulse.env) as process, socket_to(process, "/rooms/main") as viewer:
        wait_until(lambda: "only silence" in process.stderr.readline())
        receive_until(viewer, lambda event: event.get("state") == "no_sound")
        pulse.call("pactl", "unload-module", module)
        pulse.plug("usb")
        wait_until(lambda: pulse.call("pactl", "list", "short", "source-outputs").stdout)
        pulse.play("usb", np.concatenate([silence(0.5), say(SENTENCE)]))
        assert receive_until(viewer, is_turn)[-1]["text"] == SENTENCE


def test_the_call_is_captioned_once_and_a_speaker_who_talks_over_it_survives(pulse):
    said = (
        "Good morning everyone, the sales figures look much better than we expected, "
        "and we have new shops in the north this year."
    )
    call = np.concatenate([silence(1.5), say(said, "ljspeech"), silence(1)])
    room = 0.5 * np.concatenate([silence(0.08), call])[: len(call)]
    room[80_000 : 80_000 + len(say(SENTENCE))] += say(SENTENCE)
    # One stereo stream carries both sides, so that the echo's delay is exact.
    pulse.plug("both")
    for name, side in (("speakers", "front-left"), ("mic", "front-right")):
        pulse.load(
            "remap-source",
            "master=both.monitor",
            "channels=1",
            "channel_map=mono",
            f"master_channel_map={side}",
            "remix=no",
            f"source_properties=device.description={name}",
        )
    with (
        command("--mic", "mic", "--system-audio", "speakers", env=pulse.env) as process,
        socket_to(process, "/rooms/main") as viewer,
    ):
        pulse.play("both", np.stack([call, room]))
        process.send_signal(signal.SIGINT)
        events = receive_to_end(viewer) + receive_to_end(viewer)
    heard = {
        name: keys(final_text(event for event in events if event.get("speaker") == name))
        for name in ("Room", "Call")
    }
    assert heard["Call"] == keys(said)
    # The canceller blurs the first words of double talk, by how the two devices' blocks happen to fall.
    assert len(set(heard["Room"]) & set(keys(SENTENCE))) > len(keys(SENTENCE)) / 2
    assert len(heard["Room"]) <= len(keys(SENTENCE)) + 1


@contextmanager
def terminal(pulse, *arguments):
    """Runs the command in tmux. Gives a function that types keys and returns the screen."""
    tmux = [program("tmux"), "-u", "-S", f"{pulse.folder}/tmux"]
    pulse.call(*tmux, "new-session", "-d", "-x", 100, "-c", pulse.folder, *COMMAND, "--port", 0, *arguments)

    def screen(*typed):
        if typed:
            pulse.call(*tmux, "send-keys", *typed)
        return pulse.call(*tmux, "capture-pane", "-p", "-e", check=False).stdout

    try:
        yield screen
    finally:
        pulse.call(*tmux, "kill-server", check=False)


def test_the_terminal_shows_captions_pauses_and_offers_to_save(pulse):
    pulse.plug("speakers")
    with terminal(pulse, "--system-audio") as screen:
        wait_until(lambda: "not saving" in screen())
        screen("Space")
        wait_until(lambda: "paused" in screen())
        pulse.play("speakers", np.concatenate([say("This part is private."), silence(0.5)]))
        screen("Space")
        wait_until(lambda: "space pauses" in screen())
        pulse.play("speakers", np.concatenate([silence(0.5), say(SENTENCE)]))
        wait_until(
            lambda: "\x1b[2m" in screen().partition("Please")[2].partition("\n")[0]
        )  # Pending text is dim.
        wait_until(lambda: SENTENCE in screen())
        screen("C-c")
        wait_until(lambda: "Nothing has been saved" in screen())
        screen("notes", "Enter")
        wait_until(lambda: not screen())
    with open(f"{pulse.folder}/notes.txt") as saved:  # noqa: PTH123
        assert saved.read() == SENTENCE + "\n"
