"""Which files a batch takes, and what their results are called."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from disfl_stream.acoustic.errors import InputError


@dataclass(frozen=True, slots=True)
class Input:
    name: str  # as it was given, or `-`
    relative: Path  # within the folder that was given


def find_inputs(names: Sequence[str], extensions: Collection[str], output_dir: Path | None) -> list[Input]:
    """A folder stands for the files at any depth in it that have one of `extensions`."""
    inputs: dict[object, Input] = {}
    for name in names:
        found = [Input(name, Path(Path(name).name))]
        if name != "-" and os.path.isdir(name):  # noqa: PTH112  Path.is_dir raises on a name that is too long.
            paths = list(_walk(Path(name), extensions, output_dir))
            if not paths:
                raise InputError(f"{name} holds no file that ends in one of {', '.join(extensions)}.")
            found = [Input(str(path), path.relative_to(name)) for path in paths]
        for entry in found:
            inputs.setdefault(_identity(Path(entry.name)), entry)
    return list(inputs.values())


def result_names(inputs: Sequence[Input], extension_of: Callable[[Path], str]) -> list[Path]:
    """`talk.txt` for `talk.wav`. Those that would collide become `talk.wav.txt`, then `may/talk.wav.txt`."""
    choices = [_choices(entry, extension_of(entry.relative)) for entry in inputs]
    names = [next(remaining) for remaining in choices]
    while True:
        # Most disks on macOS and Windows ignore case.
        counts = Counter(str(name).casefold() for name in names)
        clashes = [index for index, name in enumerate(names) if counts[str(name).casefold()] > 1]
        if not clashes:
            return names
        longer = [next(choices[index], names[index]) for index in clashes]
        if longer == [names[index] for index in clashes]:
            raise InputError(
                f"The result of {inputs[clashes[0]].name} would share its name. Rename that file."
            )
        for index, name in zip(clashes, longer, strict=True):
            names[index] = name


def check_distinct(inputs: Sequence[str], results: Sequence[Path]) -> None:
    sources = {_identity(Path(name)) for name in inputs}
    taken: set[object] = set()
    for path in results:
        if (file := _identity(path)) in sources:
            raise InputError(f"{path} is an input, and is never written over. Choose another place.")
        if file in taken:
            raise InputError(f"{path} is named twice. Give each result a name of its own.")
        taken.add(file)


def _identity(path: Path) -> object:
    """Equal for two names of one file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _choices(entry: Input, extension: str) -> Iterator[Path]:
    relative = entry.relative
    yield relative.parent / (relative.stem + extension)
    name = relative.name
    if relative.suffix.lower() != extension.lower():
        yield relative.parent / (name := name + extension)
    folders = Path(os.path.abspath(entry.name)).parts[1:-1]  # noqa: PTH100  Links are not to be followed.
    for depth in range(len(relative.parts), len(folders) + 1):
        yield Path(*folders[-depth:], name)


def _walk(top: Path, extensions: Collection[str], output_dir: Path | None) -> Iterator[Path]:
    """A folder that cannot be listed is given like a file, so that it is reported and stops nothing."""
    errors: list[OSError] = []
    results = output_dir and _identity(output_dir)
    for folder, inner, files in os.walk(top, onerror=errors.append):
        inner[:] = sorted(
            name for name in inner if name[0] != "." and _identity(Path(folder, name)) != results
        )
        paths = (Path(folder, name) for name in sorted(files) if name[0] != ".")
        yield from (path for path in paths if path.suffix.lower() in extensions)
    yield from (Path(error.filename) for error in errors)
