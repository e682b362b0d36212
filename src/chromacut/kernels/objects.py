"""Sums over the runs of objects, and the matching of objects between frames."""

import math

import numpy as np

from chromacut.kernels.threads import kernel

# The columns of an object's sums. All are whole numbers, for integer pixels, and so are exact.
CLASS, TOP, LEFT, BOTTOM, RIGHT, AREA, Y, X, YY, XX, YX, RED = range(12)
COLUMNS = RED + 3

# An object is looked for within this many times the root of its area, and a few pixels more.
REACH = 3.0
MIN_REACH = 8.0
# As much as an object may grow from one frame to the next when it comes into view.
MAX_GROWTH = 16.0
# A match costs its distance in roots of the area, and these for a factor e in area and for a missed frame.
GROWTH_COST = 0.5
ABSENCE_COST = 0.5


@kernel
def sum_shapes(
    row: np.ndarray, start: np.ndarray, stop: np.ndarray, ids: np.ndarray, count: int, top: int
) -> np.ndarray:
    """The boxes and raw moments of objects whose runs come in raster order, from row ``top`` on."""
    sums = np.zeros((count, COLUMNS))
    for run in range(len(ids)):
        own = sums[ids[run]]
        y, first, length = float(row[run] + top), float(start[run]), float(stop[run] - start[run])
        if own[AREA] == 0:
            own[TOP], own[LEFT] = y, first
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
        pixels = rgb[row[run], start[run] : stop[run]]
        red = green = blue = zero
        for x in range(len(pixels)):
            red += pixels[x, 0]
            green += pixels[x, 1]
            blue += pixels[x, 2]
        sums[ids[run], RED] += red
        sums[ids[run], RED + 1] += green
        sums[ids[run], RED + 2] += blue


@kernel
def list_matches(known: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A row for each pair that could be one object: the cost, and their places in ``known`` and ``found``.

    Rows are ``y, x, area, class``, and for ``known`` also the speeds in y and x and the frames since it
    was seen. ``found`` is sorted by y.
    """
    matches = []
    for old in range(len(known)):
        y, x, area, value, speed_y, speed_x, age = known[old]
        move_y, move_x = speed_y * age, speed_x * age
        reach = REACH * math.sqrt(area) + MIN_REACH
        # It may also have stopped or turned back, but going on is likelier.
        stop_cost = math.sqrt(move_y**2 + move_x**2) / 2
        new = _first_from(found, y + min(move_y, 0) - reach)
        while new < len(found) and found[new, 0] <= y + max(move_y, 0) + reach:
            dy, dx = found[new, 0] - y, found[new, 1] - x
            if abs(dx) <= abs(move_x) + reach and found[new, 3] == value:
                small, large = min(area, found[new, 2]), max(area, found[new, 2])
                stopped, moved = math.sqrt(dy**2 + dx**2), math.sqrt((dy - move_y) ** 2 + (dx - move_x) ** 2)
                if (
                    min(stopped, moved) <= REACH * math.sqrt(small) + MIN_REACH
                    and large <= MAX_GROWTH * small
                ):
                    cost = min(stopped + stop_cost, moved) / math.sqrt(small)
                    cost += GROWTH_COST * math.log(large / small) + ABSENCE_COST * (age - 1)
                    matches.append((cost, float(old), float(new)))
            new += 1
    table = np.empty((len(matches), 3))
    for place, match in enumerate(matches):
        table[place, 0], table[place, 1], table[place, 2] = match
    return table


@kernel
def _first_from(found: np.ndarray, y: float) -> int:
    low, high = 0, len(found)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if found[middle, 0] < y else (low, middle)
    return low


@kernel
def pick_matches(pairs: np.ndarray, known: int, found: int) -> np.ndarray:
    """For each found object a known one, or -1, taking the pairs in order and no object twice."""
    partners, taken = np.full(found, -1), np.zeros(known, np.bool_)
    for pair in range(len(pairs)):
        old, new = pairs[pair, 0], pairs[pair, 1]
        if partners[new] < 0 and not taken[old]:
            partners[new], taken[old] = old, True
    return partners
