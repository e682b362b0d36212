"""The kinds of file, finding them, and saying why one cannot be read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from chromacut.errors import ChromacutError

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv", ".gif"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob", ".mod", ".tod", ".dv", ".mxf"),
    *(".h264", ".264", ".h265", ".hevc", ".mjpeg", ".y4m", ".nut"),
)
TIFF_SUFFIXES = (".tif", ".tiff", ".btf", ".svs", ".ndpi", ".scn", ".qptiff")
JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")
IMAGE_SUFFIXES = (*JPEG_SUFFIXES, ".png", ".bmp", ".webp", ".avif", ".jp2", ".ppm", ".tga", *TIFF_SUFFIXES)
LABEL_SUFFIXES = (".tif", ".tiff", ".zarr", ".png")


def existing(path: str | PathLike[str]) -> Path:
    """The absolute path of a file or folder that is there."""
    path = Path(path).expanduser()
    if not path.exists():
        raise ChromacutError(f"There is no file or folder {path}. Check the path.")
    return path.absolute()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to read ``path``. Decoders meet a damaged file with errors of every type."""
    try:
        yield
    except (ChromacutError, MemoryError, Warning):
        raise
    except Exception as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise ChromacutError(
            f"{path.name} cannot be read ({cause}). If it is damaged or unfinished, copy or export it again."
        ) from error


def is_zarr(path: Path) -> bool:
    """Whether this is the folder of a Zarr array or group."""
    return any((path / name).is_file() for name in ("zarr.json", ".zgroup", ".zarray"))


def media_in(folder: Path) -> list[Path]:
    """The images, videos and Zarr stores in a folder, hidden ones apart, with 2 before 10."""
    found = [
        path
        for path in folder.iterdir()
        if not path.name.startswith(".")
        and (is_zarr(path) if path.is_dir() else path.suffix.lower() in IMAGE_SUFFIXES + VIDEO_SUFFIXES)
    ]
    return sorted(found, key=_natural_order)


def are_numbered_images(paths: list[Path]) -> bool:
    """Whether these are several images whose names differ only in their digits."""
    patterns = {re.sub(r"\d+", "0", path.name.lower()) for path in paths}
    return len(paths) > 1 and len(patterns) == 1 and paths[0].suffix.lower() in IMAGE_SUFFIXES


def _natural_order(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", path.name.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
