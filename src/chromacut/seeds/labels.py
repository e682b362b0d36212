"""Marks from painted strokes and complete masks."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.images.layout import plain_array
from chromacut.kernels.components import find_runs
from chromacut.seeds.marks import MARKS_PER_CLASS, Marks, check_class_count, join, to_classes

# Labels are scanned in bands of this many pixels, so that a whole slide's are never in memory.
BAND_PIXELS = 2**23
# More than are kept, so that the later thinning can still favour short strokes.
CANDIDATES = 2 * MARKS_PER_CLASS
# Narrower stretches of a row are sampled apart from the rest, or a dab would vanish beside a filled area.
SHORT_RUN = 24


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
    runs = find_runs(_whole_numbers(band), background=background == 0)
    classes, short = to_classes(runs.value, background), runs.stop - runs.start < SHORT_RUN
    values = np.unique(classes)
    check_class_count(values)
    rng = np.random.default_rng(0)
    for label, is_short in product(values, (True, False)):
        group = runs.select((classes == label) & (short == is_short))
        ends = np.cumsum(group.stop - group.start)
        if len(ends):
            count = min(ends[-1], CANDIDATES)
            # One pixel at random from each of `count` equal stretches.
            chosen = ((np.arange(count) + rng.random(count) * (count < ends[-1])) * ends[-1] // count).astype(
                int
            )
            run = ends.searchsorted(chosen, side="right")
            positions = np.column_stack([group.row[run], group.stop[run] - ends[run] + chosen]) + origin
            yield Marks(positions, np.full(count, label), np.full(count, ends[-1] / count))


def _whole_numbers(band: np.ndarray) -> np.ndarray:
    if band.dtype == bool:
        return band.view(np.uint8)
    return band if band.dtype.kind in "ui" and band.dtype.isnative else to_classes(band, 0)
