"""Loads a Whisper model once, and gives each stream an engine over it."""

import shutil
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import ctranslate2
import tokenizers

from disfl_stream.acoustic.errors import InputError, ModelError
from disfl_stream.acoustic.whisper.checkpoint import Checkpoint, find_checkpoint, repair_download
from disfl_stream.acoustic.whisper.ct2_engine import Ct2Engine
from disfl_stream.acoustic.whisper.engine import Engine
from disfl_stream.acoustic.whisper.network import Network
from disfl_stream.acoustic.whisper.onnx_engine import OnnxEngine
from disfl_stream.acoustic.whisper.silence import read_silence, write_silence
from disfl_stream.acoustic.whisper.sizing import CORES, remember_size, remembered_size, size_for, time_pass
from disfl_stream.acoustic.whisper.vocabulary import ENGLISH_ONLY_SIZE, Vocabulary, check_languages

DEVICES = ("cpu", "cuda")
ONNX_FORM = "onnx-4"  # Count up when the graphs change, so that cached ones are not used.

_loading = threading.Lock()
_Loaded = TypeVar("_Loaded")


class Runtime(NamedTuple):
    device: str = "cpu"
    threads: int = 1  # for one pass. More help a recording's long passes, but not the short live ones.


def load_engine(
    model: str, languages: Sequence[str], runtime: Runtime | None = None, keyterms: Sequence[str] = ()
) -> tuple[Engine, Vocabulary]:
    """`model` is auto, a size, a hub name or a folder. No `languages` means that any may be spoken."""
    check_languages(languages)
    runtime = runtime or Runtime()
    with _loading:
        if model == "auto":
            model = _choose(".en" if tuple(languages) == ("en",) else "", runtime)
        return _new_engine(model, languages, runtime, keyterms)


def _new_engine(
    model: str, languages: Sequence[str], runtime: Runtime, keyterms: Sequence[str] = ()
) -> tuple[Engine, Vocabulary]:
    make_engine, tokenizer, size = _load(model, runtime)
    vocabulary = Vocabulary(tokenizer, size, languages, keyterms)
    return make_engine(vocabulary), vocabulary


@cache
def _choose(ending: str, runtime: Runtime) -> str:
    """The largest size that runs with room to spare, or base while that one cannot be had."""
    base = "base" + ending
    if not (size := remembered_size(runtime.device)):
        size = size_for(time_pass(_new_engine(base, ["en"], Runtime(runtime.device))[0]))
        remember_size(runtime.device, size)
        if size != "base" or runtime.threads > 1:
            _load.cache_clear()
    try:
        _load(size + ending, runtime)
    except ModelError:
        if size == "base":
            raise
        return base
    return size + ending


def ctranslate2_folder(checkpoint: Checkpoint) -> Path:
    return checkpoint.folder if checkpoint.is_ctranslate2 else checkpoint.converted("ct2", _write_ctranslate2)


def onnx_folder(checkpoint: Checkpoint) -> Path:
    return checkpoint.converted(ONNX_FORM, _write_onnx)


@cache
def _load(model: str, runtime: Runtime) -> tuple[Callable[[Vocabulary], Engine], tokenizers.Tokenizer, int]:
    device = runtime.device
    if device not in DEVICES:
        raise InputError(f"Unknown device {device!r}: choose {' or '.join(DEVICES)}.")
    if device == "cuda" and not ctranslate2.get_cuda_device_count():
        raise ModelError("No CUDA GPU was found. Leave out --device to run on the CPU.")
    checkpoint = find_checkpoint(model)
    try:
        return _read(checkpoint, runtime)
    except ModelError:
        if not repair_download(model, checkpoint):
            raise
    return _read(find_checkpoint(model), runtime)


def _read(
    checkpoint: Checkpoint, runtime: Runtime
) -> tuple[Callable[[Vocabulary], Engine], tokenizers.Tokenizer, int]:
    load = _load_ctranslate2 if checkpoint.is_ctranslate2 or runtime.device == "cuda" else _load_onnx
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
        make_engine, size = load(checkpoint, runtime)
        return make_engine, tokenizer, size
    except ModelError:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"Cannot load the model in {checkpoint.folder}: {cause}. Replace its files."
        ) from error


def _load_onnx(checkpoint: Checkpoint, runtime: Runtime) -> tuple[Callable[[Vocabulary], Engine], int]:
    def read(folder: Path) -> Callable[[Vocabulary], Engine]:
        return partial(
            OnnxEngine,
            Network(folder, runtime.threads),
            (read_silence(folder, "encoder"), read_silence(folder, "decoder")),
        )

    return _read_converted(checkpoint, onnx_folder, read), checkpoint.config["vocab_size"]


def _load_ctranslate2(checkpoint: Checkpoint, runtime: Runtime) -> tuple[Callable[[Vocabulary], Engine], int]:
    def read(folder: Path) -> ctranslate2.models.Whisper:
        return ctranslate2.models.Whisper(
            str(folder),
            runtime.device,
            compute_type="auto",
            intra_threads=runtime.threads,
            inter_threads=CORES if runtime.device == "cpu" else 2,
        )

    model = _read_converted(checkpoint, ctranslate2_folder, read)
    size = 51_766 + model.num_languages if model.is_multilingual else ENGLISH_ONLY_SIZE
    return partial(Ct2Engine, model), size


def _read_converted(
    checkpoint: Checkpoint, folder_of: Callable[[Checkpoint], Path], read: Callable[[Path], _Loaded]
) -> _Loaded:
    """The cache is ours, so a damaged one is made again."""
    folder = folder_of(checkpoint)
    try:
        return read(folder)
    except Exception:
        if folder == checkpoint.folder:
            raise
        shutil.rmtree(folder, ignore_errors=True)  # Another start may be removing it too.
    return read(folder_of(checkpoint))


def _write_onnx(checkpoint: Checkpoint, folder: Path) -> None:
    from disfl_stream.acoustic.whisper.graphs import write_graphs

    write_graphs(checkpoint, folder)
    write_silence(Network(folder, keeps_buffers=False), folder)


def _write_ctranslate2(checkpoint: Checkpoint, folder: Path) -> None:
    from disfl_stream.acoustic.whisper.ct2_conversion import write_ctranslate2

    write_ctranslate2(checkpoint, folder)
