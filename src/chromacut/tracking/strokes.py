"""The user's strokes, checked and held as runs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.images.layout import plain_array
from chromacut.kernels.components import Runs, find_runs
from chromacut.seeds.labels import BAND_PIXELS, planes
from chromacut.seeds.marks import check_class_count, to_classes
from chromacut.tracking.regions import joined


class Strokes(NamedTuple):
    """One frame's marks, with 0 for background. If ``complete``, all that is unmarked is background."""

    runs: Runs
    complete: bool

    @property
    def values(self) -> frozenset[int]:
        """The objects that are marked."""
        return frozenset(np.unique(self.runs.value).tolist()) - {0}

    def same(self, other: "Strokes") -> bool:
        """Whether the two mark the same pixels in the same way."""
        return self.complete == other.complete and np.array_equal(self.runs, other.runs)


def read_strokes(source: Source, strokes: Any, background: int) -> dict[int, Strokes]:
    """The strokes of each frame that has any, in the frames' order. 2-D strokes are frame 0's."""
    if not isinstance(strokes, Mapping) and plain_array(strokes).ndim == 2:
        strokes = {0: strokes}
    marked = {}
    for index, plane in planes(source, strokes):
        number = int(np.ravel_multi_index(source.position(index), source.leading)) if source.leading else 0
        found = _read_plane(plane, 0 if plane.dtype == bool else background)
        if len(found.runs.row):
            marked[number] = found
    values = frozenset().union(*(found.values for found in marked.values()))
    if not marked:
        raise ChromacutError("Nothing is marked. Mark each object with its own value, from 2 up.")
    if not values:
        raise ChromacutError(
            "Only background is marked, so there is no object to find. Mark each object with its own value, "
            "from 2 up. For a complete mask, in which 1 is the object, use background=0 (--background 0)."
        )
    check_class_count(np.array(list(values)))
    return marked


def label_type(marked: Mapping[int, Strokes]) -> np.dtype:
    """The narrowest type that holds every marked value."""
    return np.min_scalar_type(max(int(strokes.runs.value.max()) for strokes in marked.values()))


def _read_plane(plane: Any, background: int) -> Strokes:
    rows, parts = max(1, BAND_PIXELS // plane.shape[1]), []
    for top in range(0, plane.shape[0], rows):
        band = np.asarray(plane[top : top + rows])
        runs = find_runs(band if band.dtype == np.uint8 else to_classes(band, 0))
        parts.append(runs._replace(row=runs.row + top, value=to_classes(runs.value, background)))
    return Strokes(joined(parts), complete=background == 0)
