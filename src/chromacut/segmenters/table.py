"""A function of colour as a lookup table whose cells are evaluated when a pixel first needs them."""

import threading
from collections.abc import Callable

import numpy as np

from chromacut.images import to_colors
from chromacut.kernels.lookup import LISTED, MISSED, UNKNOWN, cells_of, distinct_cells, look_up
from chromacut.kernels.threads import in_bands

FIRST_CODE = LISTED + 1
MAX_CODES = 2**16 - FIRST_CODE
# A new table is filled from every so many rows first, which leaves few pixels to come back to.
FIRST_ROWS = 8
# Colours are evaluated this many at a time, so that NumPy's temporaries stay in the cache.
BATCH = 2**14


class ColorTable:
    """Remembers ``function``, from (N, 3) colours in 0..1 to (N,) codes below `MAX_CODES`.

    Cells are ``2 ** shift`` 8-bit levels wide, so with a shift of 0 nothing is rounded. A frame holds a
    small part of all colours, and memory is only ever touched for those.
    """

    def __init__(self, function: Callable[[np.ndarray], np.ndarray], shift: int = 0) -> None:
        self._function = function
        self._shift = np.uint32(shift)
        self._codes = np.zeros(2 ** (3 * (8 - shift)), np.uint16)
        self._filling = threading.Lock()
        self._is_new = True

    def apply(self, rgb: np.ndarray, palette: np.ndarray) -> np.ndarray:
        """``palette[code]`` for each pixel, as uint8. The palette's values are below 255."""
        if rgb.dtype != np.uint8:
            return palette[self.codes(rgb)].astype(np.uint8)
        self._prepare(rgb)
        palette = np.concatenate(
            [np.full(FIRST_CODE, MISSED, np.uint8), palette.astype(np.uint8, copy=False)]
        )
        rows, out = rgb.reshape(len(rgb), -1), np.empty(rgb.shape[:2], np.uint8)

        def band(start: int, stop: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            part = out[start:stop]
            return part, *look_up(rows[start:stop], self._shift, self._codes, palette, part)

        bands = in_bands(band, *out.shape)
        self._fill(np.concatenate([cells for _, _, cells in bands]))
        for part, places, cells in bands:
            part.put(places, palette.take(self._codes.take(cells)))
        return out

    def codes(self, rgb: np.ndarray) -> np.ndarray:
        """Each pixel's code. Pixels of more than 8 bits have too many colours for a table, and get none."""
        if rgb.dtype != np.uint8:
            return self._evaluate(to_colors(rgb.reshape(-1, 3))).reshape(rgb.shape[:2])
        cells = self._cells(rgb)
        self._fill(cells)
        return (self._codes[cells] - FIRST_CODE).reshape(rgb.shape[:2])

    def _prepare(self, rgb: np.ndarray) -> None:
        if self._is_new:
            self._fill(self._cells(rgb[::FIRST_ROWS]))
            self._is_new = False

    def _cells(self, rgb: np.ndarray) -> np.ndarray:
        flat, cells = rgb.reshape(-1), np.empty(rgb.size // 3, np.uint32)
        flat.flags.writeable = False
        cells_of(flat, self._shift, cells)
        return cells

    def _fill(self, cells: np.ndarray) -> None:
        if not len(cells):
            return
        with self._filling:
            new = distinct_cells(cells, self._codes)
            try:
                self._codes[new] = self._evaluate(self._centers(new)) + FIRST_CODE
            except BaseException:
                # After Ctrl-C, say. Cells left listed would never be evaluated.
                self._codes[new] = UNKNOWN
                raise

    def _centers(self, cells: np.ndarray) -> np.ndarray:
        bits, width = 8 - int(self._shift), 1 << int(self._shift)
        steps = np.stack([cells >> 2 * bits, cells >> bits, cells]) & (2**bits - 1)
        return ((steps.astype(np.float32) * width + (width - 1) / 2) / 255).T

    def _evaluate(self, colors: np.ndarray) -> np.ndarray:
        codes = np.empty(len(colors), np.uint16)
        for start in range(0, len(colors), BATCH):
            codes[start : start + BATCH] = self._function(colors[start : start + BATCH])
        return codes
