"""Write a file whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from chromacut.errors import ChromacutError


def check_new(path: Path, overwrite: bool) -> None:
    """Refuse, before any work, a path that should not or cannot be written."""
    if path.exists() and not overwrite:
        raise ChromacutError(f"{path} exists already. Choose another name, or overwrite it (--overwrite).")
    if not path.parent.is_dir():
        raise ChromacutError(f"There is no folder {path.parent}. Create it, or choose another.")


@contextmanager
def new_file(path: str | PathLike, overwrite: bool) -> Iterator[Path]:
    """Yield a draft's path, which takes the name ``path`` only if the block succeeds."""
    path = Path(path)
    check_new(path, overwrite)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
