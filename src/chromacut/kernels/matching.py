"""Match the objects of a frame to those known from earlier ones."""

import math

import numba
import numpy as np

from chromacut.kernels.threads import kernel

# The columns of an object: where it was last seen, its speed in pixels a frame, and the frames since then.
# Its size is the root of its area.
ROW, COLUMN, SIZE, VALUE, ROW_SPEED, COLUMN_SPEED, AGE = range(7)

# An object is looked for within this many times its size, and a few pixels more.
REACH = 3.0
MIN_REACH = 4.0
# As much as an object may grow from one frame to the next when it comes into view.
MAX_GROWTH = 4.0
# A match costs its distance in sizes, and these for doubling in size and for a missed frame.
GROWTH_COST = 0.7
ABSENCE_COST = 0.5
# Each known object bids for this many of the found ones.
BIDS = 4
# Found objects are filed in square cells of this many pixels.
CELL = 16
# A bid is one integer, of its cost in these steps and then its place, as those sort fastest and never tie.
COST_STEPS = 4096
PLACE_BITS = 32


def match(known: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each found object a known one, or -1. The cheapest pairs are taken first."""
    partners = np.full(len(found), -1)
    if len(known) and len(found):
        rows, columns = (found[:, axis].astype(np.int64) // CELL for axis in (ROW, COLUMN))
        cells = rows * (columns.max() + 1) + columns
        order = np.sort(cells << PLACE_BITS | np.arange(len(found))) & (2**PLACE_BITS - 1)
        edges = np.cumsum(np.bincount(cells + 1, minlength=(rows.max() + 1) * (columns.max() + 1) + 1))
        costs, wanted = np.full((len(known), BIDS), np.inf), np.empty((len(known), BIDS), np.int64)
        _bid(known, found, order, edges, columns.max() + 1, costs, wanted)
        places = np.flatnonzero(costs < np.inf)
        bids = np.sort((costs.take(places) * COST_STEPS).astype(np.int64) << PLACE_BITS | places)
        _settle(bids & (2**PLACE_BITS - 1), wanted.reshape(-1), partners)
    return partners


@kernel
def _bid(
    known: np.ndarray,
    found: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    across: int,
    costs: np.ndarray,
    wanted: np.ndarray,
) -> None:
    """Fill in each known object's cheapest matches. Cell ``i`` holds ``order[edges[i]:edges[i + 1]]``."""
    down = (len(edges) - 1) // across
    for old in range(len(known)):
        reach = REACH * known[old, SIZE] + MIN_REACH
        top, bottom = _cells(known[old, ROW], known[old, ROW_SPEED] * known[old, AGE], reach, down)
        left, right = _cells(known[old, COLUMN], known[old, COLUMN_SPEED] * known[old, AGE], reach, across)
        for row in range(top, bottom):
            for place in range(edges[row * across + left], edges[row * across + right]):
                new = order[place]
                cost = _cost(known, old, found, new)
                for bid in range(BIDS if cost < costs[old, BIDS - 1] else 0):
                    if cost < costs[old, bid]:
                        cost, costs[old, bid] = costs[old, bid], cost
                        new, wanted[old, bid] = wanted[old, bid], new


@kernel
def _cells(position: float, move: float, reach: float, count: int) -> tuple[int, int]:
    """The range of cells, along one axis, within reach of where an object was or is expected."""
    low, high = position + min(move, 0.0) - reach, position + max(move, 0.0) + reach
    return min(max(int(low / CELL), 0), count), min(int(high / CELL) + 1, count)


@numba.njit(inline="always", error_model="numpy")
def _cost(known: np.ndarray, old: int, found: np.ndarray, new: int) -> float:
    dy, dx = found[new, ROW] - known[old, ROW], found[new, COLUMN] - known[old, COLUMN]
    move_y, move_x = known[old, ROW_SPEED] * known[old, AGE], known[old, COLUMN_SPEED] * known[old, AGE]
    stopped, moved = dy * dy + dx * dx, (dy - move_y) ** 2 + (dx - move_x) ** 2
    small, large = min(known[old, SIZE], found[new, SIZE]), max(known[old, SIZE], found[new, SIZE])
    near = min(stopped, moved) <= (REACH * small + MIN_REACH) ** 2
    if not near & (large <= MAX_GROWTH * small) & (found[new, VALUE] == known[old, VALUE]):
        return np.inf
    # It may have stopped or turned back, but going on is likelier.
    distance = math.sqrt(min(moved, stopped + (move_y * move_y + move_x * move_x) / 4))
    return (distance + GROWTH_COST * (large - small)) / small + ABSENCE_COST * (known[old, AGE] - 1)


@kernel
def _settle(bids: np.ndarray, wanted: np.ndarray, partners: np.ndarray) -> None:
    taken = np.zeros(len(wanted) // BIDS, np.bool_)
    for place in bids:
        if partners[wanted[place]] < 0 and not taken[place // BIDS]:
            partners[wanted[place]], taken[place // BIDS] = place // BIDS, True
