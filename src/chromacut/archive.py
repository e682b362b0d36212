"""A zip of one JSON header and ``.npy`` arrays. Reading one never runs code or unpacks past a limit."""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from os import PathLike
from typing import IO, Any, NamedTuple

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.files import new_file
from chromacut.limits import MAX_HEADER_BYTES, MAX_MODEL_BYTES, check_limit

File = str | PathLike | IO[bytes]
NPY_HEADER_BYTES = 128


class Format(NamedTuple):
    """A kind of archive: its noun in messages and in its header's name, and its present version."""

    noun: str
    version: int

    def write(
        self, file: File, header: dict[str, Any], arrays: Mapping[str, np.ndarray], overwrite: bool = False
    ) -> None:
        """Write the archive whole or not at all. The same contents always give the same bytes."""
        text = json.dumps({"format": self.version, **header}, indent=1).encode()
        size = len(text) + sum(array.nbytes + NPY_HEADER_BYTES for array in arrays.values())
        check_limit(size, MAX_MODEL_BYTES, f"bytes in a {self.noun} file", "Mark fewer frames or images.")
        check_limit(len(text), MAX_HEADER_BYTES, "bytes of settings", "Draw fewer or simpler shapes.")
        target = new_file(file, overwrite) if isinstance(file, str | PathLike) else nullcontext(file)
        with target as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open(f"{self.noun}.json", "w") as member:
                member.write(text)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)

    @contextmanager
    def read(self, file: File) -> Iterator[tuple[dict[str, Any], Callable[[str], np.ndarray]]]:
        """Yield the header and a function from name to array. Any failure in the block counts as damage."""
        name = str(file) if isinstance(file, str | PathLike) else "The file"
        try:
            with zipfile.ZipFile(file) as archive:
                yield self._header(archive, name), lambda member: _array(archive, member)
        except (ChromacutError, FileNotFoundError, PermissionError):
            raise
        except Exception as error:
            # Damage can surface as almost any exception, from zipfile, zlib, json, NumPy or pydantic.
            raise ChromacutError(
                f"{name} is damaged or is not a chromacut {self.noun} file. Use another copy, or remake it."
            ) from error

    def _header(self, archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        check_limit(size, MAX_MODEL_BYTES, "unpacked bytes", f"{name} is damaged or is not chromacut's.")
        # zipfile unpacks other methods without a bound.
        expect(all(m.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members), "packing")
        with archive.open(f"{self.noun}.json") as member:
            header = json.loads(member.read(MAX_HEADER_BYTES))
            expect(not member.read(1), "header length")
        if header["format"] > self.version:
            raise ChromacutError(
                f"{name} was saved by a newer chromacut (format {header['format']}; this one reads up to "
                f"{self.version}). Upgrade chromacut to open it."
            )
        return header


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # The checksum is only tested at the member's end.
        expect(not member.read(1), "array length")
    return array


def expect(condition: bool | np.bool_, what: str) -> None:
    """Refuse a file whose ``what`` could not have been written by chromacut."""
    if not condition:
        raise ValueError(f"impossible {what}")


def expect_array(array: np.ndarray, dtype: np.typing.DTypeLike, *shape: int | None) -> None:
    """Refuse an array of another type or shape (None is any length), or with values that are not finite."""
    lengths = array.ndim == len(shape) and all(
        n in (None, m) for n, m in zip(shape, array.shape, strict=True)
    )
    expect(array.dtype == dtype and lengths and np.isfinite(array).all(), "array")
