"""The objects of one frame, as rows of sums, and the figures that follow from those."""

from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images.frame import Frame, native_type
from chromacut.kernels.components import Runs, connect, find_runs
from chromacut.kernels.objects import (
    AREA,
    BOTTOM,
    CLASS,
    LEFT,
    RED,
    RIGHT,
    TOP,
    XX,
    YX,
    YY,
    X,
    Y,
    sum_colors,
    sum_shapes,
)
from chromacut.kernels.threads import read_only

# A slide is measured this many rows at a time, so that neither its pixels nor its runs are ever all held.
BAND_ROWS = 512


def find_objects(labels: Any, frame: Frame | None = None, by_value: bool = False) -> np.ndarray:
    """A row of sums for each object in 2-D labels, in raster order; with colours if there is a ``frame``."""
    height = labels.shape[0]
    whole = isinstance(labels, np.ndarray) and not (frame and frame.tiled)
    step = height if whole else BAND_ROWS
    parts, seams, count = [], [], 0
    above = None
    for top in range(0, height, step):
        runs, ids, found = number_objects(labels[top : top + step])
        sums = sum_shapes(*runs, ids, found, top)
        if frame and found:
            _add_colors(sums, runs, ids, frame.stored(slice(top, top + step)))
        parts.append(sums)
        if not whole:
            if above:
                seams.append(_seam(*above, runs.select(runs.row == 0), ids[runs.row == 0] + count))
            above = runs.select(runs.row == step - 1), ids[runs.row == step - 1] + count
        count += found
    sums = np.concatenate(parts)
    if by_value:
        return _merge(sums, np.unique(sums[:, CLASS], return_inverse=True)[1])
    return _merge(sums, _joined(np.concatenate(seams, axis=1), count)) if seams and count else sums


def number_objects(labels: Any) -> tuple[Runs, np.ndarray, int]:
    """The runs of 2-D labels, each run's object, and the number of objects. Corners connect."""
    labels = np.asarray(labels)
    if labels.dtype.kind not in "iu" or not labels.dtype.isnative:
        with np.errstate(invalid="ignore"):
            whole = labels.astype(np.uint8 if labels.dtype == bool else np.int64)
        if not np.array_equal(whole, labels):
            raise ChromacutError("Labels must be whole numbers. Check that these are labels, not an image.")
        labels = whole
    runs = find_runs(labels)
    return runs, *connect(runs)


def _add_colors(sums: np.ndarray, runs: Runs, ids: np.ndarray, stored: np.ndarray) -> None:
    rgb = read_only(np.ascontiguousarray(stored, native_type(stored)))
    sum_colors(sums, runs.row, runs.start, runs.stop, ids, rgb, 0.0 if rgb.dtype.kind == "f" else 0)


def _seam(upper: Runs, upper_ids: np.ndarray, lower: Runs, lower_ids: np.ndarray) -> np.ndarray:
    """(2, N) pairs of objects that touch where two bands meet."""
    upper = upper._replace(row=np.full_like(upper.row, -1))
    groups, _ = connect(Runs(*map(np.concatenate, zip(upper, lower, strict=True))))
    ids = np.concatenate([upper_ids, lower_ids])
    return np.stack([ids, ids[np.unique(groups, return_index=True)[1]][groups]])


def _joined(pairs: np.ndarray, count: int) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]


def _merge(sums: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """One row for each group of rows."""
    sums = sums[np.argsort(groups, kind="stable")]
    starts = np.flatnonzero(np.diff(np.sort(groups), prepend=-1))
    merged = np.add.reduceat(sums, starts)
    merged[:, CLASS:BOTTOM] = np.minimum.reduceat(sums[:, CLASS:BOTTOM], starts)
    merged[:, BOTTOM:AREA] = np.maximum.reduceat(sums[:, BOTTOM:AREA], starts)
    return merged


def shape_columns(sums: np.ndarray, scale: tuple[float, float]) -> dict[str, np.ndarray]:
    """Area, centroid, box, orientation and axes, defined as scikit-image's ``regionprops`` defines them."""
    sums = np.asfortranarray(sums)
    area, top, left = sums[:, AREA], sums[:, TOP], sums[:, LEFT]
    # Moved to the box's corner while they are still exact, or rounding would tilt symmetric objects.
    y, x = sums[:, Y] - area * top, sums[:, X] - area * left
    yy, xx = sums[:, YY] - top * (y + sums[:, Y]), sums[:, XX] - left * (x + sums[:, X])
    yx = sums[:, YX] - top * sums[:, X] - left * y
    high, wide = scale
    var_y, var_x = (area * yy - y * y) * (high / area) ** 2, (area * xx - x * x) * (wide / area) ** 2
    covariance = (area * yx - y * x) * high * wide / area**2
    mean, spread = (var_y + var_x) / 2, np.sqrt((var_y - var_x) ** 2 / 4 + covariance**2)
    diagonal = np.where(covariance > 0, np.pi / 4, -np.pi / 4)
    return {
        "area": area * high * wide,
        "centroid_y": sums[:, Y] / area * high,
        "centroid_x": sums[:, X] / area * wide,
        "top": top * high,
        "left": left * wide,
        "bottom": sums[:, BOTTOM] * high,
        "right": sums[:, RIGHT] * wide,
        "orientation": np.where(var_y == var_x, diagonal, np.arctan2(2 * covariance, var_y - var_x) / 2),
        "major_axis": 4 * np.sqrt(mean + spread),
        "minor_axis": 4 * np.sqrt(np.maximum(mean - spread, 0)),
    }


def color_columns(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Mean colours, in the image's own values."""
    return {name: sums[:, RED + place] / sums[:, AREA] for place, name in enumerate(("red", "green", "blue"))}
