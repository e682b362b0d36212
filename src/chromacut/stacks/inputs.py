"""The inputs of a batch, and the names of their outputs."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from chromacut.errors import ChromacutError
from chromacut.io.paths import are_numbered_images, is_zarr, media_in
from chromacut.io.pictures import read_header

PLACEHOLDER = "{name}"


def list_inputs(paths: Sequence[Path], stack: bool | None) -> list[Path]:
    """Files and stacks, once each. A folder gives its files, unless it is a stack or empty.

    By default, numbered images of one size are a stack.
    """
    found: list[Path] = []
    for path in paths:
        files = media_in(path) if path.is_dir() and not is_zarr(path) else []
        whole = not files or (_look_like_frames(files) if stack is None else stack)
        found += [path] if whole else files
    return list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in found))


def _look_like_frames(files: list[Path]) -> bool:
    if not are_numbered_images(files):
        return False
    try:
        first = read_header(files[0])
        return first[0][0] == 1 and all(read_header(file) == first for file in files[1:])
    except ChromacutError:
        return False  # taken one by one, the bad file is reported and the rest are done


def display_names(inputs: list[Path]) -> list[str]:
    """Names for the tables: with as much of the path as tells the inputs apart."""
    if len({path.name.casefold() for path in inputs}) == len(inputs):
        return [path.name for path in inputs]
    common = os.path.commonpath([path.parent for path in inputs])
    return [path.relative_to(common).as_posix() for path in inputs]


def output_names(inputs: list[Path]) -> list[str]:
    """What stands for `PLACEHOLDER`: an input's name, without its suffix where that is enough."""
    stems = Counter(path.stem.casefold() for path in inputs)
    names = [
        path.stem if stems[path.stem.casefold()] == 1 else shown.replace("/", "_")
        for path, shown in zip(inputs, display_names(inputs), strict=True)
    ]
    if len({name.casefold() for name in names}) < len(names):
        raise ChromacutError("Two inputs have names so alike that their outputs would clash. Rename one.")
    return names


def is_for_many(output: Path) -> bool:
    """Whether an output names a folder or a pattern, rather than one file."""
    return (
        PLACEHOLDER in str(output)
        or not output.suffix
        or (output.is_dir() and output.suffix.lower() != ".zarr")
    )


def output_for(output: Path, name: str, ending: str) -> Path:
    """One input's output: in a folder its name and ``ending``, or a pattern filled in."""
    if PLACEHOLDER in str(output):
        return Path(str(output).replace(PLACEHOLDER, name))
    return output / (name + ending) if is_for_many(output) else output
