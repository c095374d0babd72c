"""The `meta.json` by which a folder of weights describes itself."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.models.decoding import Thresholds
from disfl_stream.models.features import GROUPS
from disfl_stream.models.roles import Role

FILE_NAME = "meta.json"
WEIGHTS_FILES = {"crf": "model.crfsuite", "span-gcn": "network.onnx"}
_ROLES = [role.name.lower() for role in Role]


@dataclass(frozen=True, slots=True)
class Description:
    name: str
    language: str
    features: dict[str, dict[str, int]]
    sha256: str
    thresholds: Thresholds = field(default_factory=Thresholds)
    roles: list[str] = field(default_factory=_ROLES.copy)
    training: dict[str, Any] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    licence: str = "that of its data"
    scores: dict[str, Any] = field(default_factory=dict)
    known_failures: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    def read_weights(self, folder: Path) -> bytes:
        """The model's main file, checked first: a damaged one can crash the library that opens it."""
        path = folder / WEIGHTS_FILES[self.name]
        try:
            weights = path.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}.") from None
        if checksum(weights) != self.sha256:
            raise ModelError(f"{path} is damaged, or is not the file that its {FILE_NAME} describes.")
        return weights


def checksum(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()


def read_description(folder: Path) -> Description:
    """The description in `folder`, if this code can run the weights that it describes."""
    path = folder / FILE_NAME
    try:
        fields = json.loads(path.read_bytes())
        thresholds = Thresholds(**{name: float(value) for name, value in fields["thresholds"].items()})
        description = Description(**fields | {"thresholds": thresholds})
        mismatch = _mismatch(description)
    except OSError:
        raise ModelError(
            f"No tagger in {folder}: choose auto, span-gcn, crf, or a folder written by `disfl-stream train`."
        ) from None
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} does not describe a tagger: {error!r}.") from None
    if mismatch:
        raise ModelError(f"The tagger in {folder} does not match this version: {mismatch}. Train it again.")
    return description


def _mismatch(description: Description) -> str | None:
    if description.name not in WEIGHTS_FILES:
        return f"it is of the unknown type {description.name!r}"
    if description.roles != _ROLES:
        return f"its labels are {', '.join(description.roles)}, not {', '.join(_ROLES)}"
    for group, sizes in description.features.items():
        if list(sizes.items()) != list(GROUPS.get(group, {}).items()):
            return f"its {group!r} features differ"
    return None
