"""Failures that a user can act on. Each message is one line: the cause, and what to do.

DisflError
    InputError    audio, text or an option that cannot be used
    DeviceError   a microphone that is missing or does not open
    ModelError    a recogniser or tagger that cannot be found or loaded
    OutputError   a file that cannot be written, or an address that cannot be served
"""


class DisflError(Exception):
    code = "failed"  # names the cause in an `error` event


class InputError(DisflError, ValueError):
    def __init__(self, message: str, code: str = "bad_request") -> None:
        super().__init__(message)
        self.code = code


class DeviceError(DisflError):
    pass


class ModelError(DisflError):
    pass


class OutputError(DisflError):
    pass
