"""Live captions without the ums, stutters and false starts."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from disfl_stream.acoustic.errors import DisflError
    from disfl_stream.analysis import analyze
    from disfl_stream.captioner import Captioner, WordCaptioner
    from disfl_stream.text import clean

__all__ = ["Captioner", "DisflError", "WordCaptioner", "analyze", "clean"]

# ONNX Runtime would report its use to its maker. This works only before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Captioner": "captioner",
    "DisflError": "acoustic.errors",
    "WordCaptioner": "captioner",
    "analyze": "analysis",
    "clean": "text",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
