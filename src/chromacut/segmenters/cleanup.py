"""Clean up class indices: the region of interest, small objects and holes."""

import numpy as np

from chromacut.kernels.components import Runs, areas, connect, find_runs, paint
from chromacut.seeds.raster import fill_polygon
from chromacut.segmenters.settings import Polygon, Settings

# In a tiled frame, whatever is wider or taller than this is left alone, so that all tiles agree about it.
TILED_REACH = 256
# A hole's outline may itself be an object that is dropped.
TILED_HALO = 2 * TILED_REACH + 2


def allowed_pixels(
    valid: np.ndarray | None, roi: tuple[Polygon, ...], shape: tuple[int, ...], origin: tuple[int, int]
) -> np.ndarray | None:
    """Where in a window objects may be: on valid pixels within the region. None means everywhere."""
    if not roi:
        return valid
    inside = np.zeros(shape, bool)
    for polygon in roi:
        fill_polygon(inside, np.reshape(polygon, (-1, 2)) - origin)
    return inside if valid is None else inside & valid


def clean(indices: np.ndarray, allowed: np.ndarray | None, settings: Settings, tiled: bool) -> np.ndarray:
    """Apply ``settings`` to ``indices``, in place."""
    if allowed is not None:
        indices *= allowed
    if settings.min_size:
        _drop_small(indices, settings.min_size, tiled)
    if settings.fill_holes:
        _fill_holes(indices, tiled)
        if allowed is not None:
            indices *= allowed
    return indices


def _drop_small(indices: np.ndarray, min_size: int, tiled: bool) -> None:
    runs = find_runs(indices)
    ids, count = connect(runs)
    small = areas(runs, ids, count) < min_size
    if tiled:
        small &= _within_reach(runs, ids, count)
    dropped = runs.select(small[ids])
    paint(indices, dropped, np.zeros_like(dropped.value))


def _fill_holes(indices: np.ndarray, tiled: bool) -> None:
    height, width = indices.shape
    runs = find_runs(indices, background=True)
    left, right = np.roll(runs.value, 1), np.roll(runs.value, -1)
    gaps = runs.value == 0
    runs, left, right = runs.select(gaps), left[gaps], right[gaps]
    ids, count = connect(runs, diagonal=False)
    # A gap between different classes is no hole in either. The first run has the outline on its left.
    owner = left[np.unique(ids, return_index=True)[1]]
    open_runs = (runs.row == 0) | (runs.row == height - 1) | (runs.start == 0) | (runs.stop == width)
    holes = np.bincount(ids, open_runs | (left != owner[ids]) | (right != owner[ids]), count) == 0
    if tiled:
        holes &= _within_reach(runs, ids, count)
    paint(indices, runs.select(holes[ids]), owner[ids][holes[ids]])


def _within_reach(runs: Runs, ids: np.ndarray, count: int) -> np.ndarray:
    within = np.ones(count, bool)
    for starts, stops in ((runs.row, runs.row + 1), (runs.start, runs.stop)):
        first, last = np.full(count, np.iinfo(np.int32).max, np.int32), np.zeros(count, np.int32)
        np.minimum.at(first, ids, starts)
        np.maximum.at(last, ids, stops)
        within &= last - first <= TILED_REACH
    return within
