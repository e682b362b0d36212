"""A function of colour as a lookup table, whose cells are evaluated when a pixel first needs them."""

from collections.abc import Callable

import numpy as np

from chromacut.images import to_colors
from chromacut.kernels.lookup import UNKNOWN, cells_of, look_up, number_cells, relabel
from chromacut.kernels.threads import in_bands, read_only

ColorFunction = Callable[[np.ndarray], np.ndarray]

# Cells of 4 levels make a table that stays in the processor's cache.
WIDEST_SHIFT = 2
# The share of each class's seeds that may be lost to the width of the cells.
ROUNDING_LOSS = 0.01
# A new table is filled from every so many rows first, which leaves few pixels to come back to.
FIRST_ROWS = 12
# A table of the widest cells that has served this many pixels is in a video, and is filled completely.
BUSY_PIXELS = 4_000_000
# A table with more cells than this has gathered those of many scenes, and is not worth copying.
MOST_INHERITED = 40_000
# Colours are evaluated this many at a time, so that NumPy's temporaries stay in the cache.
BATCH = 2**14


class ColorTable:
    """Remembers ``function``, from (N, 3) colours in 0..1 to (N,) class indices.

    Cells are ``2 ** shift`` 8-bit levels wide, so a shift of 0 rounds nothing. Threads may share a table:
    at worst two of them write the same value to a cell.
    """

    def __init__(self, function: ColorFunction, shift: int) -> None:
        self._function, self._shift = function, shift
        self._table = np.zeros(_size(shift), np.uint8)
        self._served = 0
        self._filled: list[np.ndarray] = []

    def like(self, function: ColorFunction) -> "ColorTable":
        """A table for another function, evaluated ahead on the cells that this one has needed."""
        table = ColorTable(function, self._shift)
        if 0 < sum(map(len, self._filled)) <= MOST_INHERITED:
            table._fill(np.concatenate(self._filled))
        return table

    def apply(self, rgb: np.ndarray) -> np.ndarray:
        """(h, w) uint8 indices. Deeper pixels have too many colours for a table, and are evaluated."""
        if rgb.dtype != np.uint8:
            return _in_batches(self._function, to_colors(rgb.reshape(-1, 3)), np.uint8).reshape(rgb.shape[:2])
        self._prepare(rgb)
        rows, out = rgb.reshape(len(rgb), -1), np.empty(rgb.shape[:2], np.uint8)

        def band(start: int, stop: int) -> tuple[np.ndarray, ...]:
            return out[start:stop], *look_up(rows[start:stop], self._shift, self._table, out[start:stop])

        bands = [found for found in in_bands(band, len(rgb), rgb.shape[1]) if len(found[1])]
        if bands:
            self._fill(_distinct(np.concatenate([cells for _, _, cells in bands]), self._shift)[0])
        for part, places, cells in bands:
            part.put(places, self._table.take(cells) - 1)
        return out

    def _prepare(self, rgb: np.ndarray) -> None:
        before, self._served = self._served, self._served + rgb.size // 3
        if not self._filled:
            self._fill(_distinct(_cells(rgb[::FIRST_ROWS], self._shift), self._shift)[0])
        elif before < BUSY_PIXELS <= self._served and self._shift == WIDEST_SHIFT:
            self._fill(np.flatnonzero(self._table == UNKNOWN))

    def _fill(self, cells: np.ndarray) -> None:
        self._table.put(cells, _in_batches(self._function, _centers(cells, self._shift), np.uint8) + 1)
        self._filled.append(cells)


def evaluate_cells(function: ColorFunction, rgb: np.ndarray, shift: int) -> np.ndarray:
    """(K, h, w) float32 values of a ``function`` from (N, 3) colours to (K, N), on a table's cells."""
    if rgb.dtype != np.uint8:
        return _in_batches(function, to_colors(rgb.reshape(-1, 3)), np.float32).reshape(-1, *rgb.shape[:2])
    cells = _cells(rgb, shift)
    used, numbers = _distinct(cells, shift)
    values = np.pad(_in_batches(function, _centers(used, shift), np.float32), [(0, 0), (1, 0)])
    out = np.empty((len(values), len(cells)), np.float32)

    def band(start: int, stop: int) -> None:
        relabel(cells[start:stop], numbers, cells[start:stop])
        for row, plane in zip(values, out, strict=True):
            relabel(cells[start:stop], row, plane[start:stop])

    in_bands(band, len(cells), 1)
    return out.reshape(-1, *rgb.shape[:2])


def widest_shift(function: ColorFunction, colors: np.ndarray, indices: np.ndarray) -> int:
    """The widest cells with which ``function`` classifies seeds as well as it does with no table."""
    counts = np.bincount(indices)
    exact = np.bincount(indices, function(colors) == indices) / counts
    rgb = np.rint(255 * colors).astype(np.uint8)
    for shift in range(WIDEST_SHIFT, 0, -1):
        rounded = np.bincount(indices, function(_centers(_cells(rgb, shift), shift)) == indices) / counts
        if np.mean(exact - rounded) <= ROUNDING_LOSS:
            return shift
    return 0


def _size(shift: int) -> int:
    return 2 ** (3 * (8 - shift))


def _cells(rgb: np.ndarray, shift: int) -> np.ndarray:
    cells = np.empty(rgb.size // 3, np.uint32)
    cells_of(read_only(np.ascontiguousarray(rgb).reshape(-1)), shift, cells)
    return cells


def _distinct(cells: np.ndarray, shift: int) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.zeros(_size(shift), np.uint32)
    return number_cells(cells, numbers), numbers


def _centers(cells: np.ndarray, shift: int) -> np.ndarray:
    bits, width = 8 - shift, 1 << shift
    steps = np.stack([cells, cells >> bits, cells >> 2 * bits]) & (2**bits - 1)
    return ((steps.astype(np.float32) * width + (width - 1) / 2) / 255).T


def _in_batches(function: ColorFunction, colors: np.ndarray, dtype: type) -> np.ndarray:
    parts = [function(colors[start : start + BATCH]) for start in range(0, max(len(colors), 1), BATCH)]
    return np.concatenate(parts, axis=-1).astype(dtype, copy=False)
