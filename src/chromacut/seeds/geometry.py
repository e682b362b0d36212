"""Marks from points and shapes, in array coordinates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.seeds.labels import plane_marks
from chromacut.seeds.marks import Marks, join, to_classes
from chromacut.seeds.raster import rasterize

FrameMarks = Iterator[tuple[tuple[int, ...], Marks]]


def point_marks(source: Source, points: Any, classes: Any, background: int) -> FrameMarks:
    """Each marked frame's position and marks. Points off the image, or of the unmarked class, are skipped."""
    if not np.size(points):
        return
    pixels = np.floor(_coordinates(source, points) + 0.5).astype(np.int64)
    values = _one_each(classes, len(pixels), "classes", "points")
    inside = ((pixels >= 0) & (pixels < source.leading + source.frame_shape)).all(axis=1)
    if not inside.any():
        raise ChromacutError(
            f"Every point lies outside the image, of shape {source.leading + source.frame_shape}. "
            "Give array coordinates: the frame in a stack, then the row, then the column."
        )
    labels = to_classes(values, background)
    used = inside & ((values != 0) | (background == 0))
    for position in np.unique(pixels[used, :-2], axis=0):
        here = used & (pixels[:, :-2] == position).all(axis=1)
        yield tuple(position), Marks(pixels[here, -2:], labels[here], np.ones(here.sum()))


def shape_marks(
    source: Source, shapes: Sequence, classes: Any, shape_type: Any, edge_width: Any, background: int
) -> FrameMarks:
    """Each marked frame's position and marks. Where shapes overlap, the later one holds."""
    if len(shapes) and np.ndim(shapes[0]) == 1:
        shapes = [shapes]
    values = _one_each(classes, len(shapes), "classes", "shapes")
    kinds = _one_each(shape_type, len(shapes), "shape types", "shapes")
    widths = _one_each(edge_width, len(shapes), "widths", "shapes")
    labels = to_classes(values, background)
    frames: dict[tuple[int, ...], list[Marks]] = defaultdict(list)
    for shape, value, label, kind, width in zip(shapes, values, labels, kinds, widths, strict=True):
        vertices = _coordinates(source, shape)
        position = _frame_of(vertices)
        if (value or not background) and all(
            0 <= i < n for i, n in zip(position, source.leading, strict=True)
        ):
            mask, origin = rasterize(vertices[:, -2:], str(kind), float(width), source.frame_shape)
            _paint(frames[position], mask, origin, label)
    return ((position, join(parts)) for position, parts in sorted(frames.items()) if parts)


def _paint(parts: list[Marks], mask: np.ndarray, origin: tuple[int, int], label: int) -> None:
    marks = plane_marks(mask.view(np.uint8), 1, origin) if mask.size else None
    if marks is None:
        return
    for number, earlier in enumerate(parts):
        local = earlier.positions - origin
        covered = ((local >= 0) & (local < mask.shape)).all(axis=1)
        covered[covered] = mask[tuple(local[covered].T)]
        if covered.any():
            parts[number] = Marks(*(column[~covered] for column in earlier))
    parts.append(marks._replace(classes=np.full_like(marks.classes, label)))


def _frame_of(vertices: np.ndarray) -> tuple[int, ...]:
    frames = np.floor(vertices[:, :-2] + 0.5).astype(int)
    if (frames != frames[0]).any():
        raise ChromacutError("A shape has corners on several frames. Draw each shape on one frame.")
    return tuple(frames[0].tolist())


def _coordinates(source: Source, points: Any) -> np.ndarray:
    coordinates = np.atleast_2d(np.asarray(points, float))
    expected = len(source.leading) + 2
    if len(source) == 1 and coordinates.shape[1] == 2:
        coordinates = np.pad(coordinates, [(0, 0), (expected - 2, 0)])
    if coordinates.shape[1:] != (expected,) or not np.isfinite(coordinates).all():
        raise ChromacutError(
            f"Each point on this image needs {expected} finite coordinates, but they have shape "
            f"{coordinates.shape}. Give the frame in a stack, then the row, then the column."
        )
    return coordinates


def _one_each(values: Any, count: int, what: str, of: str) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim and array.shape != (count,):
        raise ChromacutError(
            f"There are {count} {of} but {array.size} {what}. Give one each, or one for all."
        )
    return np.broadcast_to(array, (count,))
