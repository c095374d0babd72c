"""Sound devices, through miniaudio, whose wheels need no system package."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import miniaudio
from miniaudio import ffi, lib

from disfl_stream.acoustic.errors import DeviceError
from disfl_stream.acoustic.pcm import PcmDecoder
from disfl_stream.acoustic.samples import SAMPLE_RATE, Floats

# Without this list, a machine with no sound system gets a null device that records silence.
BACKENDS = [miniaudio.Backend[name] for name in ("WASAPI", "COREAUDIO", "PULSEAUDIO", "ALSA")]
LOST_AFTER_S = 2.0
_PERIOD_MS = 30
_VIRTUAL_DEVICES = ("blackhole", "loopback", "soundflower")


@dataclass(frozen=True)
class Device:
    name: str
    channels: int = 1  # A default device has no known count, and miniaudio mixes its channels.
    handle: Any = None  # None follows the system's default
    is_loopback: bool = False


def list_devices(outputs: bool = False) -> list[Device]:
    with _quiet_stderr(), suppress(miniaudio.MiniaudioError):
        devices = miniaudio.Devices(BACKENDS)
        return [
            Device(
                info["name"],
                max([1, *(form["channels"] for form in info["formats"][:1])]),
                info["id"],
                outputs,
            )
            for info in (devices.get_playbacks() if outputs else devices.get_captures())
        ]
    return []


def find_microphone(choice: str) -> Device:
    """By its number in the list or a part of its name. An empty choice is the system's default."""
    if not (devices := list_devices()):
        raise DeviceError("No microphone was found. Plug one in, or try --demo or a file.")
    return _choose(devices, choice) if choice else Device("the default microphone")


def find_system_audio(choice: str) -> Device:
    """The device that records what the computer plays."""
    if sys.platform == "win32":
        return (
            _choose(list_devices(outputs=True), choice)
            if choice
            else Device("the default output", is_loopback=True)
        )
    devices = list_devices()
    if choice:
        return _choose(devices, choice)
    if any(device.name.startswith("Monitor of") for device in devices):
        handle, name = ffi.new("ma_device_id *"), b"@DEFAULT_MONITOR@"
        ffi.memmove(handle, name, len(name))
        return Device("the default output", 2, handle)
    for device in devices:
        if any(product in device.name.casefold() for product in _VIRTUAL_DEVICES):
            return device
    remedy = (
        "Install BlackHole and play through it"
        if sys.platform == "darwin"
        else "Start PulseAudio or PipeWire"
    )
    raise DeviceError(
        f"No device records what this computer plays. {remedy}, or name one from --list-devices."
    )


def _choose(devices: list[Device], choice: str) -> Device:
    if choice.isdecimal() and int(choice) < len(devices):
        return devices[int(choice)]
    exact = [device for device in devices if choice.casefold() == device.name.casefold()]
    matches = exact[:1] or [device for device in devices if choice.casefold() in device.name.casefold()]
    if len(matches) != 1:
        problem = "Several devices match" if matches else "No device matches"
        raise DeviceError(f"{problem} {choice!r}. Choose one from --list-devices.")
    return matches[0]


class Capture:
    """Records a device at its own rate. `deliver` is called from the sound system's thread."""

    def __init__(self, device: Device, deliver: Callable[[Floats], None]) -> None:
        self.device = device
        self._deliver = deliver
        self._stream: _Stream | None = None
        self._alive_at = time.monotonic()
        try:
            self._open()
        except miniaudio.MiniaudioError as error:
            raise DeviceError(
                f"Cannot record from {device.name}. Check that it is connected and may be used, "
                "or choose another from --list-devices."
            ) from error

    def recover(self) -> None:
        """Call this often: it opens a device again that has stopped, as an unplugged one does."""
        if time.monotonic() - self._alive_at > LOST_AFTER_S:
            self.close()
            with suppress(miniaudio.MiniaudioError):
                self._open()
            self._alive_at = time.monotonic()

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None

    def _open(self) -> None:
        with _quiet_stderr():
            stream = _Stream(self.device, self._receive)
            self._decoder = PcmDecoder("f32le", stream.sample_rate, self.device.channels)
            stream.start(None)
        self._stream = stream

    def _receive(self, data: bytes) -> None:
        self._alive_at = time.monotonic()
        self._deliver(self._decoder.decode(data))


class _Stream(miniaudio.AbstractDevice):  # type: ignore[misc]
    """miniaudio's own CaptureDevice has no loopback, and does not tell the rate that a device chose."""

    def __init__(self, device: Device, receive: Callable[[bytes], None]) -> None:
        super().__init__()
        self._receive = receive
        self._frame_bytes = 4 * device.channels
        config = lib.ma_device_config_init(
            lib.ma_device_type_loopback if device.is_loopback else lib.ma_device_type_capture
        )
        config.capture.format, config.capture.channels = lib.ma_format_f32, device.channels
        config.capture.pDeviceID = device.handle or ffi.NULL
        config.periodSizeInMilliseconds = _PERIOD_MS
        config.pUserData = self._handle = ffi.new_handle(self)
        config.dataCallback = lib._internal_data_callback
        self._context = self._make_context(BACKENDS, app_name="disfl-stream")
        if lib.ma_device_init(self._context, ffi.addressof(config), self._device) != lib.MA_SUCCESS:
            raise miniaudio.MiniaudioError("The device did not open.")
        self.sample_rate: int = self._device.sampleRate

    def _data_callback(self, device: Any, output: Any, recorded: Any, frames: int) -> None:
        self._receive(ffi.buffer(recorded, frames * self._frame_bytes)[:])


@contextmanager
def playing(path: Path) -> Iterator[None]:
    """Play a file aloud meanwhile, if the machine can."""
    speaker = None
    with _quiet_stderr(), suppress(miniaudio.MiniaudioError):
        speaker = miniaudio.PlaybackDevice(
            nchannels=1, sample_rate=SAMPLE_RATE, buffersize_msec=60, backends=BACKENDS
        )
        speaker.start(miniaudio.stream_file(str(path), nchannels=1, sample_rate=SAMPLE_RATE))
    try:
        yield
    finally:
        if speaker:
            speaker.close()


@contextmanager
def _quiet_stderr() -> Iterator[None]:
    """ALSA prints dozens of lines for each device that is not there."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
