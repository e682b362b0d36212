"""Open any image, stack or video as an array."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.io.lazy import LazyStack
from chromacut.io.paths import VIDEO_SUFFIXES, are_numbered_images, existing, is_zarr, media_in
from chromacut.io.pictures import read_header, read_picture
from chromacut.io.video import read_video


def read_image(path: str | PathLike[str], *, matrix: str | None = None) -> Any:
    """Open a photograph, a video, a TIFF stack or slide, an OME-Zarr image or a folder of numbered images.

    Parameters
    ----------
    path : path
    matrix : str, optional
        For a video, as in `read_video`.

    Returns
    -------
    array-like
        (..., H, W, 3 or 4) for a colour image: upright by its EXIF tag, with all its bits, and with
        a palette or CMYK turned into RGB. It is a NumPy array if small, and otherwise read on demand.
    """
    return read_levels(path, matrix=matrix)[0]


def read_levels(path: str | PathLike[str], *, matrix: str | None = None) -> list[Any]:
    """What `read_image` gives, followed by any reduced copies that the file holds, largest first."""
    path = existing(path)
    if path.is_dir() and not is_zarr(path):
        return [ImageSequence(path)]
    if is_video(path):
        return [read_video(path, matrix=matrix)]
    return read_picture(path).upright()


def is_video(path: Path) -> bool:
    """Whether this is a file of moving pictures. GIF and PNG may hold one picture or many."""
    if path.suffix.lower() in (".gif", ".png"):
        return read_header(path)[0][0] > 1
    return path.suffix.lower() in VIDEO_SUFFIXES


class ImageSequence(LazyStack):
    """The numbered images of a folder, as a stack. ``paths`` are its frames' files."""

    def __init__(self, folder: Path, as_labels: bool = False) -> None:
        self.path, self.paths, self._as_labels = folder, media_in(folder), as_labels
        if not are_numbered_images(self.paths):
            raise ChromacutError(
                f"{folder.name} is not a stack: it should hold only images whose names differ in a number. "
                "Open one file, or move the frames to a folder of their own."
            )
        first = self._read(self.paths[0])
        self.shape, self.dtype = (len(self.paths), *first.shape), first.dtype

    def _read(self, path: Path) -> np.ndarray:
        return np.asarray(read_picture(path, self._as_labels).upright()[0])

    def _frame(self, number: int) -> np.ndarray:
        frame = self._read(self.paths[number])
        if frame.shape != self.shape[1:] or frame.dtype != self.dtype:
            raise ChromacutError(
                f"{self.paths[number].name} is {frame.dtype} of shape {frame.shape}, unlike "
                f"{self.paths[0].name}, so they are no stack. Take the files one by one (--separate)."
            )
        return frame
