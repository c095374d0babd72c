"""Finding a Whisper checkpoint, and caching what is converted from it."""

import errno
import fnmatch
import hashlib
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from safetensors import safe_open

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.acoustic.samples import Floats

SIZES = (
    *("tiny.en", "tiny", "base.en", "base", "small.en", "small", "medium.en", "medium"),
    *("large-v2", "large-v3", "large-v3-turbo"),
)
_FILES = [
    "*config.json",
    "tokenizer.json",
    "model.safetensors",
    "model-*.safetensors",
    "model.bin",
    "vocabulary.*",
]
_DRAFT = "disfl-draft-"
_ABANDONED_S = 3600
_CHOICES = f"Give a size ({', '.join(SIZES)}), a Hugging Face name or a folder."


@dataclass(frozen=True)
class Checkpoint:
    """A folder with Whisper in Hugging Face's layout, or already converted for CTranslate2."""

    folder: Path

    @property
    def is_ctranslate2(self) -> bool:
        return (self.folder / "model.bin").is_file()

    @property
    def is_complete(self) -> bool:
        """A download can stop between any two files."""
        if self.is_ctranslate2:
            needed = ["vocabulary.*"]
        else:
            shard = next(self.folder.glob("model-*-of-*.safetensors"), None)
            count = shard.stem.rpartition("-")[2] if shard else ""
            shards = range(1, int(count) + 1) if count.isdecimal() else ()
            needed = ["generation_config.json", "*.safetensors", *(f"model-{at:05}-of-*" for at in shards)]
        return all(any(self.folder.glob(pattern)) for pattern in ("config.json", "tokenizer.json", *needed))

    @cached_property
    def config(self) -> dict[str, Any]:
        """The model's settings, with those for generation."""
        config = json.loads((self.folder / "config.json").read_bytes())
        if config.get("model_type") != "whisper":
            raise ModelError(f"{self.folder} is not a Whisper model. {_CHOICES}")
        layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
        upper_half = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
        generation = json.loads((self.folder / "generation_config.json").read_bytes())
        return {"alignment_heads": upper_half, **config, **generation}

    def converted(self, form: str, convert: Callable[["Checkpoint", Path], None]) -> Path:
        """The cached result of `convert`. It appears whole or not at all."""
        files = [
            (path.name, path.stat().st_size, path.stat().st_mtime_ns)
            for path in sorted(self.folder.iterdir())
        ]
        identity = hashlib.sha256(repr((str(self.folder.resolve()), files)).encode()).hexdigest()[:16]
        target = cache_folder() / f"{form}-{identity}"
        if target.is_dir():
            return target
        print("Converting the speech model. This happens once.", file=sys.stderr)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts(target.parent)
            with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=target.parent) as scratch:
                draft = Path(scratch) / form
                draft.mkdir()
                convert(self, draft)
                draft.rename(target)
        except OSError as error:
            if not target.is_dir():  # Otherwise another process got there first.
                raise ModelError(
                    f"Cannot write the converted model to {target.parent}: {error.strerror}. "
                    "Set DISFL_CACHE to a folder with room."
                ) from error
        return target


class Weights(Mapping[str, Floats]):
    """Reads a tensor when it is asked for, so that converting needs little more memory than running."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._places: dict[str, tuple[Path, str]] = {}
        for path in checkpoint.folder.glob("*.safetensors"):
            with safe_open(path, "numpy") as file:
                self._places |= {name.removeprefix("model."): (path, name) for name in file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Floats:
        path, stored_name = self._places[name]
        with safe_open(path, "numpy") as file:
            return np.asarray(file.get_tensor(stored_name), np.float32)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def cache_folder() -> Path:
    return Path(os.environ.get("DISFL_CACHE") or platformdirs.user_cache_dir("disfl-stream"))


def _remove_abandoned_drafts(folder: Path) -> None:
    """A conversion that was killed leaves hundreds of megabytes."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_S:
                shutil.rmtree(draft)


def find_checkpoint(name: str) -> Checkpoint:
    """Resolve a size, a hub name or a folder. Only a model that is not here yet needs the network."""
    repository = _repository_of(name)
    checkpoint = _fetch(repository) if repository else Checkpoint(Path(name))
    if not checkpoint.is_complete:
        raise ModelError(
            f"{name!r} lacks a Whisper model's weights, configuration or tokenizer.json. {_CHOICES}"
        )
    return checkpoint


def repair_download(name: str, checkpoint: Checkpoint) -> bool:
    """Download again the files that differ from the hub's, and say whether there were any."""
    from huggingface_hub import hf_hub_download, model_info

    if not (repository := _repository_of(name)):
        return False
    revision = checkpoint.folder.name
    try:
        listing = model_info(repository, revision=revision, files_metadata=True)
        damaged = [
            file.rfilename
            for file in listing.siblings or ()
            if _differs(checkpoint.folder / file.rfilename, file.size, file.lfs.sha256 if file.lfs else None)
        ]
        for file_name in damaged:
            hf_hub_download(repository, file_name, revision=revision, force_download=True)
    except Exception:  # The damage is the error to report, not that the hub is out of reach.
        return False
    return bool(damaged)


def _differs(path: Path, size: int | None, sha256: str | None) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        is_other = bool(sha256) and hashlib.file_digest(file, "sha256").hexdigest() != sha256
    return is_other or size not in (None, path.stat().st_size)


def _repository_of(name: str) -> str | None:
    """None for a folder."""
    if name in SIZES:
        return f"openai/whisper-{name}"
    if Path(name).is_dir():
        return None
    if name.count("/") != 1:
        raise ModelError(f"Unknown model {name!r}. {_CHOICES}")
    return name


def _fetch(repository: str) -> Checkpoint:
    from huggingface_hub import errors, hf_hub_download, model_info, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, "config.json")
        if isinstance(cached, str) and (checkpoint := Checkpoint(Path(cached).parent)).is_complete:
            return checkpoint
        # File by file, since each then gets a progress bar that ends cleanly.
        listing = model_info(repository)
        names = [file.rfilename for file in listing.siblings or () if "/" not in file.rfilename]
        wanted = ["config.json", *(name for pattern in _FILES for name in fnmatch.filter(names, pattern))]
        paths = [hf_hub_download(repository, name) for name in wanted]
        return Checkpoint(Path(paths[0]).parent)
    except Exception as error:  # The hub client passes on the errors of whichever HTTP library it uses.
        refusal = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
        status = refusal.response.status_code if isinstance(refusal, errors.HfHubHTTPError) else None
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            raise ModelError(
                f"Unknown model {repository!r}, or one that needs a login. {_CHOICES}"
            ) from error
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise ModelError(
                f"Cannot save {repository}: {error.strerror}. Set HF_HOME to a folder with room."
            ) from error
        raise ModelError(
            f"Cannot download {repository} ({type(error).__name__}). "
            "The first start needs the network: connect and try again, or give --model a folder."
        ) from error


def layer_of(weights: Weights, name: str) -> tuple[Floats, Floats]:
    """A layer's weight and bias. Keys and the output layer have no bias, and get zeros."""
    weight = weights[f"{name}.weight"]
    return weight, weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))
