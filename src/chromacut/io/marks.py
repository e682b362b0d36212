"""Read what was marked on an image: strokes, masks and points."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.io.images import ImageSequence, is_video, read_image
from chromacut.io.orientation import Orientation
from chromacut.io.paths import IMAGE_SUFFIXES, JPEG_SUFFIXES, existing, is_zarr
from chromacut.io.pictures import read_header, read_picture
from chromacut.io.points import read_points

if TYPE_CHECKING:
    from chromacut.seeds import Seeds

PAINTED_ON = ("upright", "stored")


def read_labels(
    path: str | PathLike[str], *, image: str | PathLike[str] | None = None, painted_on: str | None = None
) -> Any:
    """Open strokes or a mask, with the values that the file holds.

    Parameters
    ----------
    path : path
        A PNG, TIFF or other lossless picture, a Zarr store, or a folder of numbered pictures.
        A palette image gives its indices, and a grey picture stored as RGB one channel.
    image : path, optional
        The photograph that was marked. If its EXIF tag turns it, labels that were painted on it
        as it is stored, which is how napari's own reader shows it, are turned too.
    painted_on : {"upright", "stored"}, optional
        How that photograph was shown. Needed only where the labels' shape cannot tell.

    Returns
    -------
    array-like
        (..., H, W) integers or booleans; read on demand if large.
    """
    path = existing(path)
    if path.suffix.lower() in JPEG_SUFFIXES or is_video(path):
        raise ChromacutError(f"{path.name} is in a format that changes values. Save labels as PNG or TIFF.")
    if path.suffix.lower() == ".csv":
        raise ChromacutError(
            f"{path.name} is a table, but a label image is needed here. Save a Labels layer."
        )
    if path.is_dir() and not is_zarr(path):
        return ImageSequence(path, as_labels=True)
    picture = read_picture(path, as_labels=True)
    labels = picture.upright()[0]
    if isinstance(labels, np.ndarray) and picture.has_channels:
        labels = _one_channel(labels, path)
    shape, orientation = stored_form(image)
    if picture.ours or any(picture.orientation) or labels.ndim != 2 or not any(orientation):
        return labels
    fits = [labels.shape == orientation.shape(*shape), labels.shape == shape]
    return orientation.upright(np.asarray(labels)) if _is_stored(path, fits, painted_on) else labels


def read_seeds(
    image: str | PathLike[str],
    marks: str | PathLike[str],
    *,
    background: int = 1,
    painted_on: str | None = None,
    matrix: str | None = None,
    names: dict[int, str] | None = None,
) -> "Seeds":
    """Seeds from an image's file and a file of labels, or of points as napari saves them in CSV.

    The options are those of `Seeds.from_labels`, `read_labels` and `read_video`. Classes that a CSV names
    take their values from ``names``, and are added to it, so that several files agree.
    """
    from chromacut.seeds import Seeds

    pixels, marks = read_image(image, matrix=matrix), existing(marks)
    if marks.suffix.lower() != ".csv":
        labels = read_labels(marks, image=image, painted_on=painted_on)
        return Seeds.from_labels(pixels, labels, background=background)
    points, classes = read_points(marks, background, {} if names is None else names)
    shape, orientation = stored_form(image)
    if any(orientation) and points.shape[1] == 2:
        fits = [bool(np.all(points < size)) for size in (orientation.shape(*shape), shape)]
        if _is_stored(marks, fits, painted_on):
            points = orientation.upright_points(points, shape)
    return Seeds.from_points(pixels, points, classes, background=background)


def _one_channel(labels: np.ndarray, path: Path) -> np.ndarray:
    """A mask that a paint program saved with colour or transparency."""
    if labels.shape[-1] in (2, 4):
        labels = labels[..., :-1] * (labels[..., -1:] > 0)
    if np.any(labels != labels[..., :1]):
        raise ChromacutError(
            f"{path.name} is a colour picture, so its classes have no values. Save the labels as a grey or "
            "palette image, and check that the image comes before its labels."
        )
    return np.ascontiguousarray(labels[..., 0])


def stored_form(image: str | PathLike[str] | None) -> tuple[tuple[int, ...], Orientation]:
    """The stored height and width of a photograph, and how it is turned. Nothing else is turned."""
    if image is None or Path(image).suffix.lower() not in IMAGE_SUFFIXES:
        return (), Orientation()
    shape, orientation = read_header(existing(image))
    return shape[1:], orientation


def _is_stored(marks: Path, fits: list[bool], painted_on: str | None) -> bool:
    """Whether marks were made on the photograph as it is stored; ``fits`` follows `PAINTED_ON`."""
    if painted_on in PAINTED_ON:
        return painted_on == "stored"
    if painted_on is not None or all(fits):
        raise ChromacutError(
            f"The photograph's EXIF tag turns it, and {marks.name} fits it either way. "
            "Add --painted-on upright if you saw it upright, as chromacut opens it, "
            "or --painted-on stored if napari's own reader opened it."
        )
    return fits[1]
