"""Apply a coarse grid of planes over colour to full-resolution pixels."""

import numpy as np

from chromacut.kernels.lookup import cells_of
from chromacut.kernels.threads import kernel

# A colour cell is 2 ** SHIFT 8-bit levels wide, and the planes take a channel's value in such steps.
SHIFT = 2
BITS = 8 - SHIFT
SIDE = 2**BITS


@kernel
def _spread(planes: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    """Interpolate one row of (n, 4) planes at each column's place, into (4, columns)."""
    for x in range(places.size):
        left = np.uint32(places[x])
        right, part = np.uint32(min(int(places[x]) + 1, len(planes) - 1)), places[x] - np.float32(left)
        for term in range(4):
            out[term, x] = planes[left, term] + part * (planes[right, term] - planes[left, term])


@kernel
def _blend(
    cells: np.ndarray, upper: np.ndarray, lower: np.ndarray, part: np.float32, out: np.ndarray
) -> None:
    for x in range(out.size):
        red = np.float32(np.int32(cells[x] & (SIDE - 1)))
        green = np.float32(np.int32(cells[x] >> BITS & (SIDE - 1)))
        blue = np.float32(np.int32(cells[x] >> 2 * BITS))
        above = upper[0, x] * red + upper[1, x] * green + upper[2, x] * blue + upper[3, x]
        below = lower[0, x] * red + lower[1, x] * green + lower[2, x] * blue + lower[3, x]
        out[x] = above + part * (below - above)


@kernel
def _decide(
    cells: np.ndarray, values: np.ndarray, cuts: np.ndarray, skin: int, rivals: np.ndarray, out: np.ndarray
) -> None:
    for x in range(out.size):
        out[x] = skin * (values[x] > cuts[0, cells[x]])
    if rivals.size:
        for x in range(out.size):
            if not out[x] and values[x] > cuts[1, cells[x]]:
                out[x] = rivals[cells[x]]


@kernel
def label_rows(
    rows: np.ndarray,
    planes: np.ndarray,
    places: tuple[np.ndarray, np.ndarray],
    rule: tuple[np.ndarray, int, np.ndarray],
    cells: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    """Label (h, 3 w) pixels, whose rows and columns lie at ``places`` in the grid of planes.

    ``rule`` is cuts, skin and rivals. A pixel whose value passes its colour cell's first cut is skin; one
    that passes only the second is that cell's rival, if there are rivals. ``cells`` and ``values`` receive
    the pixels' cells and values; give them one row to keep only the last.
    """
    upper, lower = np.empty((4, out.shape[1]), np.float32), np.empty((4, out.shape[1]), np.float32)
    top = -2
    for y, place in enumerate(places[0]):
        if int(place) != top:
            previous, top = top, int(place)
            upper, lower = lower, upper
            if top != previous + 1:
                _spread(planes[top], places[1], upper)
            _spread(planes[min(top + 1, len(planes) - 1)], places[1], lower)
        kept = y % len(cells)
        cells_of(rows[y], SHIFT, cells[kept])
        _blend(cells[kept], upper, lower, place - np.float32(top), values[kept])
        _decide(cells[kept], values[kept], rule[0], rule[1], rule[2], out[y])
