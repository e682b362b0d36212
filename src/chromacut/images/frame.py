"""One frame, read in windows or as a sparse sample, in one of two pixel formats."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from chromacut.kernels.convert import interleave, rescale
from chromacut.kernels.threads import in_bands, read_only

# 16 steps to an 8-bit level: an 8-bit picture stored in any deeper type comes back exactly.
DEEP_WHITE = 16 * 255
# A frame with more pixels than this is never held whole, and is worked on in tiles.
WHOLE_PIXELS = 2**26
TILE = 2048
ALL = slice(None)


class Pixels(NamedTuple):
    """Contiguous, read-only (h, w, 3) pixels, and a mask of those neither transparent nor NaN, or None."""

    rgb: np.ndarray
    valid: np.ndarray | None


def is_slide(shape: tuple[int, ...]) -> bool:
    """Whether the last two axes make a frame that is too large to hold."""
    return math.prod(shape[-2:]) > WHOLE_PIXELS


def to_colors(rgb: np.ndarray) -> np.ndarray:
    """The pixels that `Frame.read` gives, as float32 in 0..1."""
    return rgb / np.float32(255 if rgb.dtype == np.uint8 else DEEP_WHITE)


class Frame:
    """A frame of a `Source`. ``fetch(rows, cols)`` gives its stored values, channels last."""

    def __init__(
        self, fetch: Callable[[slice, slice], np.ndarray], shape: tuple[int, int], white_level: float
    ) -> None:
        self.shape = shape
        self.white_level = white_level
        self.tiled = is_slide(shape)
        self._fetch = fetch
        # Fetched once, since a lazy frame would be decoded again for every window and sample.
        self._whole = None if self.tiled else fetch(ALL, ALL)
        self._samples: dict[int, np.ndarray] = {}

    def stored(self, rows: slice = ALL, cols: slice = ALL) -> np.ndarray:
        """A window's values as the source holds them, with 3 or 4 channels."""
        return self._fetch(rows, cols) if self._whole is None else self._whole[rows, cols]

    def read(self, rows: slice = ALL, cols: slice = ALL, deep: bool = False) -> Pixels:
        """A window as uint8 or, if ``deep``, as uint16 in which white is `DEEP_WHITE`."""
        return convert(self.stored(rows, cols), self.white_level, deep)

    def colors(self, stored: np.ndarray) -> np.ndarray:
        """Stored (h, w, c) values as float32 RGB in 0..1, NaN where they are not valid."""
        plain = stored.dtype == np.uint8 and self.white_level == 255
        rgb, valid = convert(stored, self.white_level, deep=not plain)
        colors = to_colors(rgb)
        if valid is not None:
            colors[~valid] = np.nan
        return colors

    def sample_step(self, count: int) -> int:
        """The spacing of `sample`'s grid, whose first pixel is half a step in."""
        return max(1, round(math.sqrt(self.shape[0] * self.shape[1] / count)))

    def sample(self, count: int) -> np.ndarray:
        """A regular grid of about ``count`` pixels, as `colors` gives them."""
        step = self.sample_step(count)
        if step not in self._samples:
            rows, cols = (slice(min(step // 2, size - 1), None, step) for size in self.shape)
            self._samples[step] = read_only(self.colors(self.stored(rows, cols)))
        return self._samples[step]

    def tiles(self) -> Iterator[tuple[slice, slice]]:
        """Windows that cover the frame: one, unless it is `tiled`."""
        height, width = self.shape
        size = TILE if self.tiled else max(self.shape)
        for top in range(0, height, size):
            for left in range(0, width, size):
                yield slice(top, min(top + size, height)), slice(left, min(left + size, width))

    def by_tile(self, positions: np.ndarray) -> Iterator[np.ndarray]:
        """For each tile that holds any of the (N, 2) pixels, a mask of those."""
        for rows, cols in self.tiles():
            inside = ((positions >= (rows.start, cols.start)) & (positions < (rows.stop, cols.stop))).all(
                axis=1
            )
            if inside.any():
                yield np.asarray(inside)


def native_type(stored: np.ndarray) -> np.dtype:
    """The nearest type that numba reads: it knows neither float16 nor foreign byte orders."""
    return np.dtype(np.float32) if stored.dtype.char == "e" else stored.dtype.newbyteorder("=")


def convert(stored: np.ndarray, white_level: float, deep: bool) -> Pixels:
    """Stored (h, w, 3 or 4) values in one of the two pixel formats."""
    stored = read_only(stored.astype(native_type(stored), copy=False))
    valid = stored[..., 3] > 0 if stored.shape[2] == 4 else None
    rgb = stored if valid is None and stored.flags.c_contiguous else _interleaved(stored)
    if deep or rgb.dtype != np.uint8 or white_level != 255:
        rgb, gaps = _rescaled(read_only(rgb), white_level, deep)
        if gaps:
            whole = ~np.isnan(stored[..., 0] + stored[..., 1] + stored[..., 2])
            valid = whole if valid is None else valid & whole
    return Pixels(read_only(rgb), None if valid is None or valid.all() else valid)


def _interleaved(stored: np.ndarray) -> np.ndarray:
    height, width, _ = stored.shape
    out = np.empty((height, width, 3), stored.dtype)
    in_bands(lambda start, stop: interleave(stored[start:stop], out[start:stop]), height, width)
    return out


def _rescaled(rgb: np.ndarray, white_level: float, deep: bool) -> tuple[np.ndarray, bool]:
    out = np.empty(rgb.shape, np.uint16 if deep else np.uint8)
    top = np.float32(DEEP_WHITE if deep else 255)
    factor = np.float32(top / white_level)
    gaps = in_bands(
        lambda start, stop: rescale(rgb[start:stop].reshape(-1), factor, top, out[start:stop].reshape(-1)),
        len(rgb),
        rgb.shape[1],
    )
    return out, any(gaps)
