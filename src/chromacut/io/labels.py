"""Write labels frame by frame, as TIFF, OME-Zarr or PNG."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image, PngImagePlugin

from chromacut.errors import ChromacutError
from chromacut.files import SOFTWARE, check_suffix, new_file, writing
from chromacut.images.frame import is_slide
from chromacut.io.lazy import Progress, label_planes
from chromacut.io.paths import LABEL_SUFFIXES

# A slide's labels are stored in squares of this size.
TILE = 512
# Classic TIFF ends at 4 GB, and how well labels will compress is not known in advance.
CLASSIC_TIFF_BYTES = 2**32 - 2**28
# OME-Zarr's names for 0 to 3 leading axes.
LEADING_AXES = ("", "t", "tz", "tcz")
AXIS_TYPES = {"t": "time", "c": "channel"}

AddPlane = Callable[[Any], None]


def write_labels(
    path: str | PathLike[str], labels: Any, *, overwrite: bool = False, progress: Progress | None = None
) -> None:
    """Save labels, whole or not at all, holding one frame at a time.

    Parameters
    ----------
    path : path
        Ending in .tif, .tiff, .zarr (OME-Zarr) or, for one frame, .png.
    labels : array-like
        (..., H, W) integers, which may be lazy.
    overwrite : bool
        Whether to replace an existing file.
    progress : callable, optional
        Called with the frames done and their total. Raise an exception from it to cancel.
    """
    path, count = Path(path), math.prod(labels.shape[:-2])
    check_suffix(path, LABEL_SUFFIXES)
    with (
        writing(),
        new_file(path, overwrite) as file,
        label_writer(path, file, labels.shape, labels.dtype) as add,
    ):
        for done, plane in enumerate(label_planes(labels, range(count)), 1):
            add(plane)
            if progress:
                progress(done, count)


def label_writer(
    path: Path, file: Path, shape: tuple[int, ...], dtype: Any
) -> AbstractContextManager[AddPlane]:
    """A function that appends a 2-D array-like to ``file``, in the format that ``path`` names."""
    writer = {".zarr": _zarr_writer, ".png": _png_writer}.get(path.suffix.lower(), _tiff_writer)
    dtype = np.dtype(np.uint8 if np.dtype(dtype) == bool else dtype).newbyteorder("=")
    return writer(file, tuple(map(int, shape)), dtype)


def _as_type(labels: Any, dtype: np.dtype) -> np.ndarray:
    labels = np.asarray(labels)
    converted = labels.astype(dtype, copy=False)
    if not np.can_cast(labels.dtype, dtype) and not np.array_equal(labels, converted):
        raise ChromacutError(f"Some label values do not fit in {dtype}. Save them as TIFF, in a wider type.")
    return converted


def _bands(plane: Any, dtype: np.dtype) -> Iterator[np.ndarray]:
    return (_as_type(plane[top : top + TILE], dtype) for top in range(0, plane.shape[0], TILE))


@contextmanager
def _tiff_writer(file: Path, shape: tuple[int, ...], dtype: np.dtype) -> Iterator[AddPlane]:
    # The first page tells readers how to fold the pages into an array.
    header = {"description": json.dumps({"shape": shape}), "software": SOFTWARE}

    def add(plane: Any) -> None:
        if is_slide(shape):
            tiles = (
                band[:, x : x + TILE] for band in _bands(plane, dtype) for x in range(0, shape[-1], TILE)
            )
            page = {
                "data": tiles,
                "shape": shape[-2:],
                "dtype": dtype,
                "tile": (TILE, TILE),
                "buffersize": 2**24,
            }
        else:
            page = {"data": _as_type(plane, dtype), "rowsperstrip": shape[-2]}
        options: dict[str, Any] = {"compression": "zlib", "compressionargs": {"level": 1}, **page, **header}
        tiff.write(photometric="minisblack", metadata=None, **options)
        header.clear()

    with tifffile.TiffWriter(file, bigtiff=math.prod(shape) * dtype.itemsize > CLASSIC_TIFF_BYTES) as tiff:
        yield add


def packed(shape: tuple[int, ...], dtype: Any, store: Path | None = None, **options: Any) -> Any:
    """Empty Zarr labels, with a chunk to a frame or a strip of a slide; by default compressed in memory."""
    import zarr

    chunks = (*[1] * (len(shape) - 2), *((TILE, 4 * TILE) if is_slide(shape) else shape[-2:]))
    # Testing each chunk for being empty would take ten times as long as compressing it.
    config: Any = {"write_empty_chunks": True}
    return zarr.create_array(store or {}, shape=shape, chunks=chunks, dtype=dtype, config=config, **options)


@contextmanager
def _zarr_writer(file: Path, shape: tuple[int, ...], dtype: np.dtype) -> Iterator[AddPlane]:
    import zarr

    leading, size = shape[:-2], shape[-2:]
    if len(leading) >= len(LEADING_AXES):
        raise ChromacutError(f"OME-Zarr holds at most 5 axes, and these labels have {len(shape)}. Use TIFF.")
    names = [*LEADING_AXES[len(leading)], "y", "x"]
    array = packed(shape, dtype, file / "0", dimension_names=names)
    positions, rows = np.ndindex(leading), array.chunks[-2]

    def add(plane: Any) -> None:
        position = next(positions)
        for top in range(0, size[0], rows):
            array[*position, top : top + rows] = _as_type(plane[top : top + rows], dtype)

    yield add
    # Last, so that what a killed run leaves does not open as an image.
    zarr.create_group(file, attributes={"ome": _ome_metadata(names), "software": SOFTWARE})


def _ome_metadata(names: list[str]) -> dict[str, Any]:
    axes = [{"name": name, "type": AXIS_TYPES.get(name, "space")} for name in names]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1.0] * len(names)}]}
    return {"version": "0.5", "multiscales": [{"axes": axes, "datasets": [level]}], "image-label": {}}


@contextmanager
def _png_writer(file: Path, shape: tuple[int, ...], dtype: np.dtype) -> Iterator[AddPlane]:
    if math.prod(shape[:-2]) > 1 or is_slide(shape):
        raise ChromacutError(
            "A PNG holds one picture, not a stack or a slide. Save the labels as .tif or .zarr."
        )
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", SOFTWARE)

    def add(plane: Any) -> None:
        labels = np.asarray(plane)
        narrow = np.dtype(np.uint8 if labels.max() < 256 else np.uint16)
        Image.fromarray(_as_type(labels, narrow)).save(file, "PNG", pnginfo=text, compress_level=3)

    yield add
