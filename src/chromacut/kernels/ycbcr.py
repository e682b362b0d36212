"""YCbCr to RGB, for the pixel formats that nearly all recordings have.

FFmpeg's conversion takes twice as long, is up to 3 levels out, and differs between processors.
"""

from functools import cache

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
    light, terms = np.empty(width, np.int16), np.empty((3, width + width % 2), np.int16)
    red, green, blue = np.empty(width, np.uint8), np.empty(width, np.uint8), np.empty(width, np.uint8)
    # Each step is a loop of its own, as only simple loops are vectorised well.
    for y in range(len(out)):
        if y == 0 or chroma_rows[y] != chroma_rows[y - 1]:
            for channel in range(3):
                _chroma_term(cb[chroma_rows[y]], cr[chroma_rows[y]], factors[channel], terms[channel])
        _luma_term(luma[y], np.int16(factors[0, 0]), light)
        _add_terms(light, terms[0], red)
        _add_terms(light, terms[1], green)
        _add_terms(light, terms[2], blue)
        _interleave(red, green, blue, out[y])


@kernel
def _luma_term(luma: np.ndarray, gain: int, out: np.ndarray) -> None:
    for x in range(len(out)):
        out[x] = np.int32(np.int32(luma[x]) * gain) >> FACTOR_BITS


@kernel
def _chroma_term(cb: np.ndarray, cr: np.ndarray, factors: np.ndarray, out: np.ndarray) -> None:
    of_cb, of_cr, offset = np.int16(factors[1]), np.int16(factors[2]), factors[3]
    pairs = out.view(np.uint32)
    for x in range(len(pairs)):
        term = np.int32(offset + of_cb * np.int32(cb[x]) + of_cr * np.int32(cr[x])) >> FACTOR_BITS
        pairs[x] = np.uint16(term) * 0x10001  # the same for two pixels


@kernel
def _add_terms(light: np.ndarray, chroma: np.ndarray, out: np.ndarray) -> None:
    """The casts keep numba from widening to 64 bits, which would leave a vector a quarter of the pixels."""
    for x in range(len(out)):
        out[x] = min(max(np.int16(np.int16(light[x] + chroma[x]) >> FRACTION), np.int16(0)), np.int16(255))


@kernel
def _interleave(red: np.ndarray, green: np.ndarray, blue: np.ndarray, out: np.ndarray) -> None:
    for x in range(len(red)):
        out[3 * x], out[3 * x + 1], out[3 * x + 2] = red[x], green[x], blue[x]
