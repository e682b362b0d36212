"""Arrays in TIFF files and Zarr stores, read a window at a time."""

import math
import weakref
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from chromacut.errors import ChromacutError
from chromacut.io.lazy import check_read_size, full_key
from chromacut.io.paths import reading

# An array of up to this size is read whole, which is quicker than window by window.
EAGER_BYTES = 128 << 20
# The pages of a mapped file count as the process's memory until it is unmapped.
MAPPED_BYTES = 32 << 20
# A fourth channel that is not a sample of the pixel is as likely a fourth stain as transparency.
COLOR_AXES = {("S", 3), ("S", 4), ("C", 3)}


class StoredArray:
    """A read-only array in a file, with its channels last and no leading axes of length 1.

    ``opener()`` gives the array as it is stored, and ``axes`` has a letter for each of its axes:
    S or C for channels. Only the opener is pickled.
    """

    def __init__(self, path: Path, opener: Callable[[], Any], axes: str) -> None:
        self.path, self._opener = path, opener
        stored = self._array.shape
        channels = [axis for axis, pair in enumerate(zip(axes, stored, strict=True)) if pair in COLOR_AXES]
        self._axes = [axis for axis, size in enumerate(stored) if size > 1 or axes[axis] in "YX"]
        self._axes.sort(key=lambda axis: axis in channels[-1:])
        self.shape = tuple(stored[axis] for axis in self._axes)
        self.dtype = np.dtype(self._array.dtype)
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    @cached_property
    def _array(self) -> Any:
        return self._opener()

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> np.ndarray:
        check_read_size(np.broadcast_to(self.dtype.type(0), self.shape)[key].nbytes)
        parts = dict(zip(self._axes, full_key(key, self.ndim), strict=True))
        with reading(self.path):
            values = np.asarray(self._array[tuple(parts.get(axis, 0) for axis in range(self._array.ndim))])
        kept = [axis for axis, part in parts.items() if not isinstance(part, int | np.integer)]
        return values.transpose([sorted(kept).index(axis) for axis in kept])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_array"}

    def __repr__(self) -> str:
        return f"<StoredArray {self.shape} {self.dtype}>"

    def loaded_if_small(self) -> Any:
        """A NumPy array, unless that would be large."""
        return self[:] if self.size * self.dtype.itemsize <= EAGER_BYTES else self


def open_tiff(path: Path) -> tifffile.TiffFile:
    """A TIFF file whose first series is its image or stack."""
    tiff = tifffile.TiffFile(path)
    if tiff.is_shaped and len(tiff.series) > 1:  # appended frame by frame
        tiff.close()
        tiff = tifffile.TiffFile(path, is_shaped=False)
    return tiff


def tiff_levels(path: Path, tiff: tifffile.TiffFile) -> list[StoredArray]:
    """The image in an open TIFF file, and its reduced copies."""
    levels = []
    for number, level in enumerate(tiff.series[0].levels):
        opener: Callable[[], Any] = partial(_TiffChunks, path, number)
        if level.dataoffset is not None:
            dtype = np.dtype(level.dtype).newbyteorder(tiff.byteorder)
            opener = partial(_Mapped, path, level.dataoffset, level.shape, dtype, level.axes.find("Y"))
        levels.append(StoredArray(path, opener, level.axes))
    return levels


class _TiffChunks:
    """A tiled or compressed image, read through Zarr."""

    def __init__(self, path: Path, level: int) -> None:
        import zarr

        tiff = open_tiff(path)
        weakref.finalize(self, tiff.close)
        store = tiff.series[0].levels[level].aszarr(multiscales=False)
        self._array = zarr.open_array(store, mode="r", zarr_format=2)
        self.shape, self.dtype, self.ndim = self._array.shape, self._array.dtype, self._array.ndim

    def __getitem__(self, key: Any) -> Any:
        return self._array[key]


class _Mapped:
    """An uncompressed image. It is often a single strip, which Zarr would read whole for each window."""

    def __init__(self, path: Path, offset: int, shape: tuple[int, ...], dtype: np.dtype, rows: int) -> None:
        self._map = partial(np.memmap, path, dtype, "r", offset, shape)
        self._row_axis = rows % len(shape)
        self.shape, self.dtype, self.ndim = shape, dtype, len(shape)

    def __getitem__(self, key: tuple[Any, ...]) -> np.ndarray:
        axis = self._row_axis
        if not isinstance(key[axis], slice):
            return np.array(self._map()[key])
        out = np.empty(self._map()[key].shape, self.dtype)
        before = (slice(None),) * sum(not isinstance(part, int | np.integer) for part in key[:axis])
        row_bytes = math.prod(self.shape[axis + 1 :]) * self.dtype.itemsize * abs(key[axis].step or 1)
        step = max(1, MAPPED_BYTES // row_bytes)
        for top in range(0, out.shape[len(before)], step):
            band = (*before, slice(top, top + step))
            out[band] = self._map()[key][band]
        return out


def zarr_levels(path: Path) -> list[StoredArray]:
    """An OME-Zarr image and its reduced copies, or a plain Zarr array."""
    import zarr

    node = zarr.open(path, mode="r")
    if isinstance(node, zarr.Array):
        axes = "YX".rjust(node.ndim, "Q") if node.shape[-1] not in (3, 4) else "YXS".rjust(node.ndim, "Q")
        return [StoredArray(path, partial(zarr.open_array, path, mode="r"), axes[-node.ndim :])]
    attributes: Any = node.attrs.get("ome", node.attrs)
    if "multiscales" not in attributes:
        if "bioformats2raw.layout" in attributes and "0" in node:
            return zarr_levels(path / "0")
        raise ChromacutError(f"{path.name} is not an OME-Zarr image. Open one of the images inside it.")
    image = attributes["multiscales"][0]
    names = [axis if isinstance(axis, str) else axis["name"] for axis in image.get("axes", "tczyx")]
    axes = "".join(name[0].upper() for name in names)
    openers = [partial(zarr.open_array, path, path=level["path"], mode="r") for level in image["datasets"]]
    return [StoredArray(path, opener, axes) for opener in openers]
