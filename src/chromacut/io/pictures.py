"""One file's pixels as it stores them: a photograph, a mask, a TIFF stack or a Zarr image."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError
from tifffile import PHOTOMETRIC

from chromacut.errors import ChromacutError
from chromacut.files import SOFTWARE
from chromacut.io.orientation import EXIF_ORIENTATION, Orientation
from chromacut.io.paths import TIFF_SUFFIXES, reading
from chromacut.io.stored import open_tiff, tiff_levels, zarr_levels

PNG_DEPTH_OFFSET = 24


class Picture(NamedTuple):
    """An image and its reduced copies, as stored. ``ours`` is whether chromacut wrote it."""

    levels: list[Any]
    orientation: Orientation = Orientation()
    ours: bool = False
    has_channels: bool = False

    def upright(self) -> list[Any]:
        """The levels as they are meant to be seen."""
        return [self.orientation.upright(self.levels[0])] if any(self.orientation) else self.levels


def read_picture(path: Path, as_labels: bool = False) -> Picture:
    """The contents of a file or Zarr store. A palette gives its colours or, ``as_labels``, its indices."""
    with reading(path):
        if path.is_dir():
            first, *others = zarr_levels(path)
            return Picture([first.loaded_if_small(), *others])
        if path.suffix.lower() in TIFF_SUFFIXES:
            return _read_tiff(path, as_labels)
        with _opened(path) as image:
            pixels = _pixels(path, image, as_labels)
            return Picture(
                [pixels], _orientation(image), image.info.get("Software") == SOFTWARE, pixels.ndim > 2
            )


def read_header(path: Path) -> tuple[tuple[int, ...], Orientation]:
    """The stored frames, height and width of a picture, and its orientation, with no decoding."""
    with reading(path):
        if path.suffix.lower() in TIFF_SUFFIXES:
            with open_tiff(path) as tiff:
                page, series = tiff.pages.first, tiff.series[0]
                frames = math.prod(
                    n for axis, n in zip(series.axes, series.shape, strict=True) if axis not in "YXSC"
                )
                return (frames, page.imagelength, page.imagewidth), _tiff_orientation(tiff)
        with _opened(path) as image:
            # A JPEG's further pictures are previews and depth maps.
            frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
            return (frames, image.height, image.width), _orientation(image)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path)
    except Image.DecompressionBombError:
        raise ChromacutError(
            f"{path.name} is too large to decode in one piece. Convert it to a tiled TIFF or to OME-Zarr."
        ) from None
    except UnidentifiedImageError:
        raise ChromacutError(
            f"{path.name} is damaged, or is not a kind of image or video that chromacut reads. "
            "Export it as JPEG, PNG, TIFF or MP4."
        ) from None
    with image:
        yield image


def _orientation(image: Image.Image) -> Orientation:
    # Asked for tags that are not in its header, a PNG would decode itself to look for them at its end.
    tags = Image.Image.getexif(image)
    return Orientation.from_exif(tags.get(EXIF_ORIENTATION))


def _pixels(path: Path, image: Image.Image, as_labels: bool) -> np.ndarray:
    if image.format == "PNG" and image.mode in ("RGB", "RGBA"):
        data = path.read_bytes()
        if data[PNG_DEPTH_OFFSET] == 16:  # Pillow would keep 8 of the bits
            import imagecodecs

            return imagecodecs.png_decode(data)
    if image.mode == "1":
        return np.asarray(image.convert("L")) > 0  # Pillow's own booleans are bytes of 255
    if image.mode in ("CMYK", "YCbCr") or (image.mode in ("RGB", "P", "PA") and not as_labels):
        mode = "RGBA" if image.has_transparency_data else "RGB"
        image = image if image.mode == mode else image.convert(mode)
    return np.array(image)


def _read_tiff(path: Path, as_labels: bool) -> Picture:
    with open_tiff(path) as tiff:
        page = tiff.pages.first
        first, *others = tiff_levels(path, tiff)
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None and not as_labels:
            return Picture([page.colormap.T[np.asarray(first)]], _tiff_orientation(tiff))
        if page.photometric == PHOTOMETRIC.SEPARATED:
            light = 1 - np.asarray(first, np.float32) / np.iinfo(first.dtype).max
            rgb = light[..., :3] * light[..., 3:4] * np.iinfo(first.dtype).max
            return Picture([rgb.round().astype(first.dtype)], _tiff_orientation(tiff))
        orientation = _tiff_orientation(tiff)
        pixels = np.asarray(first) if any(orientation) else first.loaded_if_small()
        return Picture([pixels, *others], orientation, page.software == SOFTWARE, page.axes.endswith("S"))


def _tiff_orientation(tiff: Any) -> Orientation:
    """Only photographs are turned. Viewers of stacks and slides take no notice of the tag."""
    page = tiff.pages.first
    plain = tiff.series[0].shape == page.shape and not page.is_tiled
    return Orientation.from_exif(page.tags.valueof(EXIF_ORIENTATION) if plain else None)
