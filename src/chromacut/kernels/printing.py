"""Print rows of numbers as CSV. In Python this takes longer than finding and measuring the objects."""

import math

import numba
import numpy as np

from chromacut.kernels.threads import kernel

SIGNIFICANT = 9
# Whole numbers below this are exact in a float, and are printed in full.
EXACT = 1e15
# Numbers with more leading zeros than this, or more whole digits than are significant, get an exponent.
MAX_ZEROS = 6
MAX_NUMBER_BYTES = 24
POWERS = 10.0 ** np.arange(-300, 301)
ZERO, MINUS, POINT, EXPONENT, COMMA, NEWLINE = b"0-.e,\n"
# For each group of four digits: its characters with and without leading zeros, and how many of them count
# before a point and after it.
GROUP = 10_000
_DIGITS = np.arange(GROUP)[:, None] // [1000, 100, 10, 1] % 10
LENGTHS = 1 + np.searchsorted([10, 100, 1000], np.arange(GROUP), "right").astype(np.int8)
DECIMALS = ((_DIGITS > 0) * [1, 2, 3, 4]).max(axis=1).astype(np.int8)
PADDED = (_DIGITS + ZERO).astype(np.uint8)
UNPADDED = np.take_along_axis(PADDED, (np.arange(4) - LENGTHS[:, None]) % 4, axis=1)


@kernel
def print_rows(values: np.ndarray, is_text: np.ndarray, text: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The rows' lines, as bytes. In a column of text, ``i`` stands for ``text[edges[i]:edges[i + 1]]``."""
    widest = MAX_NUMBER_BYTES
    for cell in range(len(edges) - 1):
        widest = max(widest, edges[cell + 1] - edges[cell])
    out = np.empty(values.size * (widest + 1), np.uint8)
    at = np.int64(0)
    for row in range(len(values)):
        for column in range(len(is_text)):
            value = values[row, column]
            if is_text[column]:
                for place in range(edges[int(value)], edges[int(value) + 1]):
                    out[at] = text[place]
                    at += 1
            elif (value == 0) | (abs(value) >= 0.1) & (abs(value) < GROUP - 1):
                at = _print_plain(out, at, value)
            elif math.isfinite(value):
                at = _print_number(out, at, value)
            out[at] = COMMA
            at += 1
        out[at - 1] = NEWLINE
    return out[:at]


@numba.njit(inline="always", error_model="numpy")
def _print_plain(out: np.ndarray, at: int, value: float) -> int:
    """Nearly all numbers: to 8 decimals, with no branch. What is not wanted is written over by the next."""
    whole, fraction = divmod(np.uint64(np.int64(abs(value) * 1e8 + 0.5)), np.uint64(GROUP * GROUP))
    first, second = divmod(fraction, np.uint64(GROUP))
    out[np.uint64(at)] = MINUS
    at += value < 0
    for digit in range(4):
        out[np.uint64(at + digit)] = UNPADDED[whole, digit]
    at += LENGTHS[whole]
    out[np.uint64(at)] = POINT
    for digit in range(4):
        out[np.uint64(at + 1 + digit)], out[np.uint64(at + 5 + digit)] = (
            PADDED[first, digit],
            PADDED[second, digit],
        )
    return at + (fraction > 0) + max(DECIMALS[first], (4 + DECIMALS[second]) * (second > 0))


@kernel
def _print_number(out: np.ndarray, at: int, value: float) -> int:
    size = abs(value)
    if size < EXACT and (size == math.floor(size) or size < 1e-290):
        return _print_digits(out, at, int(value), np.int64(0))
    power = math.floor(math.log10(size))
    digits = round(value * POWERS[len(POWERS) // 2 + SIGNIFICANT - 1 - power])
    plain = -MAX_ZEROS <= power < SIGNIFICANT
    at = _print_digits(out, at, digits, SIGNIFICANT - 1 - power * plain)
    if plain:
        return at
    out[at] = EXPONENT
    return _print_digits(out, at + 1, power, np.int64(0))


@kernel
def _print_digits(out: np.ndarray, at: int, digits: int, decimals: int) -> int:
    """Print ``digits / 10 ** decimals`` with no trailing zeros, and return the place after it."""
    if digits < 0:
        out[at] = MINUS
        at += 1
    ten, rest = np.uint64(10), np.uint64(abs(digits))
    while decimals and rest % ten == 0:
        rest //= ten
        decimals -= 1
    count = decimals + 1
    while rest >= POWERS[len(POWERS) // 2 + count]:
        count += 1
    end = at + count + (decimals > 0)
    for place in range(end - 1, at - 1, -1):
        if decimals and place == end - 1 - decimals:
            out[place] = POINT
        else:
            out[place] = ZERO + np.int64(rest % ten)
            rest //= ten
    return end
