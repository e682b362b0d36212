"""Sums over the runs of objects."""

import numpy as np

from chromacut.kernels.threads import kernel

# The columns of an object's sums. All are whole numbers, for integer pixels, and so are exact.
CLASS, TOP, LEFT, BOTTOM, RIGHT, AREA, Y, X, YY, XX, YX, RED = range(12)
COLUMNS = RED + 3


@kernel
def sum_shapes(
    row: np.ndarray,
    start: np.ndarray,
    stop: np.ndarray,
    value: np.ndarray,
    ids: np.ndarray,
    count: int,
    top: int,
) -> np.ndarray:
    """The boxes and raw moments of objects whose runs come in raster order, from row ``top`` on."""
    sums = np.zeros((count, COLUMNS))
    for run in range(len(ids)):
        own = sums[ids[run]]
        y, first, length = float(row[run] + top), float(start[run]), float(stop[run] - start[run])
        if own[AREA] == 0:
            own[CLASS], own[TOP], own[LEFT] = value[run], y, first
        own[LEFT], own[BOTTOM], own[RIGHT] = min(own[LEFT], first), y + 1, max(own[RIGHT], first + length)
        pairs = length * (length - 1) / 2
        xs = length * first + pairs
        own[AREA] += length
        own[Y] += length * y
        own[X] += xs
        own[YY] += length * y * y
        own[XX] += length * first * first + 2 * first * pairs + pairs * (2 * length - 1) / 3
        own[YX] += y * xs
    return sums


@kernel
def sum_colors(
    sums: np.ndarray,
    row: np.ndarray,
    start: np.ndarray,
    stop: np.ndarray,
    ids: np.ndarray,
    rgb: np.ndarray,
    zero: float,
) -> None:
    """Add each run's channels to its object's sums. ``zero`` is an int for integers, which add faster."""
    for run in range(len(ids)):
        y = np.uint64(row[run])
        red = green = blue = zero
        for x in range(np.uint64(start[run]), np.uint64(stop[run])):
            red += rgb[y, x, 0]
            green += rgb[y, x, 1]
            blue += rgb[y, x, 2]
        sums[ids[run], RED] += red
        sums[ids[run], RED + 1] += green
        sums[ids[run], RED + 2] += blue
