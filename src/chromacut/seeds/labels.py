"""Marks from painted strokes and complete masks."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.images.layout import plain_array
from chromacut.seeds.marks import MARKS_PER_CLASS, Marks, check_class_count, join, to_classes

# Labels are scanned in bands of this many pixels, so that a whole slide's are never in memory.
BAND_PIXELS = 2**23
# More than are kept, so that the later thinning can still favour short strokes.
CANDIDATES = 4 * MARKS_PER_CLASS


def label_marks(source: Source, strokes: Any, background: int) -> Iterator[tuple[Any, Marks]]:
    """Each marked frame's index and marks."""
    for index, plane in planes(source, strokes):
        marks = plane_marks(plane, background)
        if marks is not None:
            yield index, marks


def planes(source: Source, strokes: Any) -> Iterator[tuple[Any, Any]]:
    """Frame indices and 2-D strokes, from a stack of strokes or a mapping of frames to strokes."""
    if isinstance(strokes, Mapping):
        for index in sorted(strokes):
            yield index, _checked(source, plain_array(strokes[index]), source.frame_shape)
        return
    strokes = plain_array(strokes)
    if len(source) == 1 and tuple(strokes.shape) == source.frame_shape:
        yield 0, strokes
        return
    _checked(source, strokes, source.leading + source.frame_shape)
    for position in np.ndindex(source.leading):
        yield position, strokes[position]


def _checked(source: Source, strokes: Any, expected: tuple[int, ...]) -> Any:
    shape = tuple(strokes.shape)
    if shape == expected:
        return strokes
    if shape == source.frame_shape:
        remedy = "Say which frame they are on, as {frame: strokes}, or pass that frame alone."
    elif shape[:-1] == expected:
        remedy = "They look like a colour picture: use one channel of whole numbers."
    else:
        remedy = "Use seeds that were drawn on this image, at its full size."
    raise ChromacutError(f"The seeds have shape {shape}, but the image has shape {expected}. {remedy}")


def plane_marks(plane: Any, background: int, origin: tuple[int, int] = (0, 0)) -> Marks | None:
    """The marks of 2-D labels that lie at ``origin`` in their frame, or None if they have none."""
    if plane.dtype == bool:
        background = 0
    height, width = plane.shape
    rows = max(1, BAND_PIXELS // width)
    parts = [
        part
        for top in range(0, height, rows)
        for part in _band_marks(np.asarray(plane[top : top + rows]), background, (origin[0] + top, origin[1]))
    ]
    return join(parts) if parts else None


def _band_marks(band: np.ndarray, background: int, origin: tuple[int, int]) -> Iterator[Marks]:
    flat = band.reshape(-1)
    places = np.flatnonzero(flat != 0)
    marked = flat[places]
    # Labels come in long runs, so the first pixel of each is enough to list the values.
    values = np.unique(np.concatenate([marked[:1], marked[1:][marked[1:] != marked[:-1]]]))
    classes = to_classes(values, background)
    check_class_count(classes)
    groups = [(label, places[marked == value]) for value, label in zip(values, classes, strict=True)]
    if background == 0 and len(places) < len(flat):
        groups.insert(0, (np.int32(0), np.flatnonzero(flat == 0)))
    rng = np.random.default_rng(0)
    for label, members in groups:
        count = min(len(members), CANDIDATES)
        chosen = np.sort(rng.choice(members, count, replace=False)) if count < len(members) else members
        positions = np.column_stack(np.divmod(chosen, band.shape[1])) + origin
        yield Marks(positions, np.full(count, label), np.full(count, len(members) / count))
