"""Print rows of numbers as CSV. In Python this takes longer than finding and measuring the objects."""

import math

import numpy as np

from chromacut.kernels.threads import kernel

DIGITS = 9
# Whole numbers below this are exact in a float, and are printed in full.
EXACT = 1e15
# Numbers with more leading zeros than this, or more digits than EXACT, get an exponent.
MAX_ZEROS = 6
MAX_NUMBER_BYTES = 24
POWERS = 10.0 ** np.arange(-300, 301)
ZERO, MINUS, POINT, EXPONENT, COMMA, NEWLINE = b"0-.e,\n"


@kernel
def print_rows(values: np.ndarray, is_text: np.ndarray, text: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The rows' lines, as bytes. In a column of text, ``i`` stands for ``text[edges[i]:edges[i + 1]]``."""
    widest = MAX_NUMBER_BYTES
    for cell in range(len(edges) - 1):
        widest = max(widest, edges[cell + 1] - edges[cell])
    out = np.empty(values.size * (widest + 1), np.uint8)
    at = np.int64(0)
    for row in values:
        for column, value in enumerate(row):
            if is_text[column]:
                for place in range(edges[int(value)], edges[int(value) + 1]):
                    out[at] = text[place]
                    at += 1
            elif math.isfinite(value):
                at = _print_number(out, at, value)
            out[at] = COMMA if column + 1 < len(row) else NEWLINE
            at += 1
    return out[:at]


@kernel
def _print_number(out: np.ndarray, at: int, value: float) -> int:
    size = abs(value)
    if size < EXACT and (size == math.floor(size) or size < 1e-290):
        return _print_digits(out, at, int(value), np.int64(0))
    power = math.floor(math.log10(size))
    digits = round(value * POWERS[len(POWERS) // 2 + DIGITS - 1 - power])
    plain = -MAX_ZEROS <= power < DIGITS
    at = _print_digits(out, at, digits, DIGITS - 1 - power * plain)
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
