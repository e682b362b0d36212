"""Write a file whole or not at all, and never over something that should stay."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from chromacut.errors import ChromacutError

# Written into label files, to know them again.
SOFTWARE = "chromacut"
# All that a Zarr store of labels holds at its top.
STORE_ENTRIES = {"zarr.json", "0"}
# File systems allow 255 bytes, and a character takes up to 4.
DRAFT_NAME_LENGTH = 50


def check_new(path: Path, overwrite: bool, inputs: Iterable[str | PathLike] = ()) -> None:
    """Refuse, before any work, a path that should not or cannot be written."""
    if not path.parent.is_dir():
        raise ChromacutError(f"There is no folder {path.parent}. Create it, or choose another.")
    if not path.exists():
        return
    for given in map(Path, inputs):
        if _holds(given, path) or _holds(path, given):
            raise ChromacutError(
                f"{path} is an input, or part of one, and is never replaced. Choose another name."
            )
    if path.is_dir() and not _is_our_store(path):
        raise ChromacutError(
            f"{path} is a folder with things that chromacut did not write. Choose another name."
        )
    if not overwrite:
        raise ChromacutError(f"{path} exists already. Choose another name, or overwrite it (--overwrite).")


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    """Refuse a name that does not say which of these formats to write."""
    if path.suffix.lower() not in suffixes:
        raise ChromacutError(f"The name {path.name} should end in {' or '.join(suffixes)}.")


def _holds(outer: Path, inner: Path) -> bool:
    """Whether ``inner`` is ``outer``, by any name, or lies within it."""
    inner = inner.resolve()
    return outer.exists() and any(path.exists() and path.samefile(outer) for path in (inner, *inner.parents))


def _is_our_store(path: Path) -> bool:
    entries = {entry.name for entry in path.iterdir()} - {".DS_Store"}
    if path.suffix.lower() != ".zarr" or entries != STORE_ENTRIES:
        return False
    return f'"software": "{SOFTWARE}"' in (path / "zarr.json").read_text(errors="replace")


@contextmanager
def new_file(path: str | PathLike, overwrite: bool) -> Iterator[Path]:
    """Yield a draft's path, for a file or a Zarr store, which takes the name ``path`` only on success."""
    path = Path(path)
    check_new(path, overwrite)
    draft = path.with_name(f".{path.name[:DRAFT_NAME_LENGTH]}.{secrets.token_hex(4)}.partial")
    try:
        yield draft
        check_new(path, overwrite)  # a long run leaves time for something else to take the name
        if draft.is_dir():
            _replace_folder(draft, path)
        else:
            _replace_file(draft, path)
    finally:
        _remove(draft)


def _replace_file(draft: Path, path: Path) -> None:
    if path.exists():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave neither the old file nor the new
    draft.replace(path)


def _replace_folder(draft: Path, path: Path) -> None:
    """A folder cannot replace another in one step, so the old one is moved aside first."""
    old = draft.with_suffix(".old")
    try:
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
    _remove(old)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def writing() -> Iterator[None]:
    """Report a failure of the disk. Readers report their own, so any that gets here is a writer's."""
    try:
        yield
    except OSError as error:
        raise ChromacutError(
            f"The output cannot be written ({error.strerror or error}). Earlier files are as they were. "
            "Free some space, or choose another folder."
        ) from error
