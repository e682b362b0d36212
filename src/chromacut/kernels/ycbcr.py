"""YCbCr to RGB, for the pixel formats that nearly all recordings have.

FFmpeg's conversion takes twice as long, is up to 3 levels out, and differs between processors.
"""

from functools import cache

import numba
import numpy as np

from chromacut.kernels.threads import kernel

# Sums are 16-bit with this many bits of fraction, so that a vector holds many. Factors have 8 bits more.
FRACTION = 5
FACTOR_BITS = 8


@cache
def factors(red_weight: float, blue_weight: float, full_range: bool, bits: int) -> np.ndarray:
    """For each of R, G and B, the fixed-point factors of Y, Cb and Cr, and an offset."""
    step, green_weight = 2 ** (bits - 8), 1 - red_weight - blue_weight
    red, blue = 2 - 2 * red_weight, 2 - 2 * blue_weight
    green = [1, -blue * blue_weight / green_weight, -red * red_weight / green_weight]
    spans = np.full(3, 2**bits - 1) if full_range else np.multiply([219, 224, 224], step)
    one = 2 ** (FRACTION + FACTOR_BITS)
    matrix = np.rint(np.array([[1, 0, red], green, [1, blue, 0]]) * 255 / spans * one)
    zero = np.multiply([0 if full_range else 16, 128, 128], step)
    return np.column_stack([matrix, one / 2 - matrix @ zero]).astype(np.int32)


@kernel
def to_rgb(
    luma: np.ndarray,
    cb: np.ndarray,
    cr: np.ndarray,
    chroma_rows: np.ndarray,
    factors: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill (H, 3 W) uint8. Row ``y`` takes chroma, of half the width, from row ``chroma_rows[y]``."""
    width = out.shape[1] // 3
    even = width + width % 2
    red, green, blue = (
        np.empty(even, np.int16),
        np.empty(even, np.int16),
        np.empty(even, np.int16),
    )
    gain = np.int16(factors[0, 0])
    for y in range(len(out)):
        if y == 0 or chroma_rows[y] != chroma_rows[y - 1]:
            _chroma_term(cb[chroma_rows[y]], cr[chroma_rows[y]], factors[0], red)
            _chroma_term(cb[chroma_rows[y]], cr[chroma_rows[y]], factors[1], green)
            _chroma_term(cb[chroma_rows[y]], cr[chroma_rows[y]], factors[2], blue)
        source, target = luma[y], out[y]
        for x in range(width):
            light = np.int16(np.int32(np.int32(source[x]) * gain) >> FACTOR_BITS)
            target[3 * x] = _level(light + red[x])
            target[3 * x + 1] = _level(light + green[x])
            target[3 * x + 2] = _level(light + blue[x])


@kernel
def _chroma_term(cb: np.ndarray, cr: np.ndarray, factors: np.ndarray, out: np.ndarray) -> None:
    of_cb, of_cr, offset = np.int16(factors[1]), np.int16(factors[2]), factors[3]
    pairs = out.view(np.uint32)
    for x in range(len(pairs)):
        term = np.int32(offset + of_cb * np.int32(cb[x]) + of_cr * np.int32(cr[x])) >> FACTOR_BITS
        pairs[x] = np.uint16(term) * 0x10001  # the same for two pixels


@numba.njit(inline="always")
def _level(total: int) -> np.int16:
    """Without the casts and the inlining, numba widens to 64 bits and the loop is not vectorised."""
    return min(max(np.int16(np.int16(total) >> FRACTION), np.int16(0)), np.int16(255))
