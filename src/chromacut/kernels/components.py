"""Connected components on runs of equal labels.

A label image has about a hundredth as many runs as pixels, so only finding them touches every pixel.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from chromacut.kernels.threads import kernel, read_only

# Multiplying by this brings the lowest bits of a word's eight bytes together in its top byte.
GATHER_BITS = np.uint64(0x0102040810204080)
# numba makes a float of a signed and an unsigned integer, and tests signed indices for being negative.
ONE = np.uint64(1)


class Runs(NamedTuple):
    """Stretches ``labels[row, start:stop] == value``, in raster order."""

    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    value: np.ndarray

    def select(self, which: np.ndarray | slice) -> "Runs":
        """The runs that a mask or a slice picks."""
        return Runs(*(field[which] for field in self))


def find_runs(labels: np.ndarray, background: bool = False) -> Runs:
    """The runs of a 2-D array of integers; those of 0 only if ``background``."""
    labels = read_only(np.ascontiguousarray(labels if labels.size else labels.reshape(0, 1)))
    return Runs(*_find_runs(labels, background))


def connect(runs: Runs, diagonal: bool = True) -> tuple[np.ndarray, int]:
    """Each run's component, numbered from 0 in raster order, and the number of components.

    Runs join if they have one value and share an edge or, with ``diagonal``, a corner.
    """
    return _connect(*runs, int(diagonal))


def areas(runs: Runs, ids: np.ndarray, count: int) -> np.ndarray:
    """The number of pixels in each component."""
    return np.bincount(ids, runs.stop - runs.start, count).astype(np.int64)


def paint(out: np.ndarray, runs: Runs, values: np.ndarray) -> None:
    """Write ``values[i]`` into ``out`` along run ``i``."""
    _paint(out, runs.row, runs.start, runs.stop, values.astype(out.dtype))


def pieces(mask: np.ndarray) -> tuple[np.ndarray, int]:
    """A boolean mask's connected pieces, numbered from 1, and how many there are."""
    runs, numbers = find_runs(mask.view(np.uint8)), np.zeros(mask.shape, np.int32)
    ids, count = connect(runs)
    paint(numbers, runs, ids + 1)
    return numbers, count


@intrinsic
def _lowest_bit(context: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, in one instruction."""
    return numba.uint64(numba.uint64), lambda _, build, __, given: build.cttz(given[0], ir.IntType(1)(1))


@kernel
def _find_runs(labels: np.ndarray, background: bool) -> tuple[np.ndarray, ...]:
    height, width = labels.shape
    # A byte for each pixel of a row, set where a run ends, and the same as a bit for each pixel of the frame.
    ends = np.zeros((width + 63) // 64 * 64, np.uint8)
    masks = np.empty((height, len(ends) // 64), np.uint64)
    count = 0
    for y in range(height):
        count += _mark_ends(labels[y], ends, masks[y], background)
    rows, starts, stops = (
        np.empty(count + 1, np.int32),
        np.empty(count + 1, np.int32),
        np.empty(count + 1, np.int32),
    )
    values = np.empty(count + 1, labels.dtype)
    run = np.uint64(0)
    for y in range(height):
        start = np.uint64(0)
        for word in range(masks.shape[1]):
            mask = masks[y, word]
            while mask:
                x = np.uint64(64 * word) + _lowest_bit(mask)
                mask &= mask - ONE
                # Always written, and then kept or not: a branch here would be mispredicted half the time.
                rows[run], starts[run], stops[run], values[run] = y, start, x + ONE, labels[y, x]
                run += np.uint64(background | (labels[y, x] != 0))
                start = x + ONE
    return rows[:count], starts[:count], stops[:count], values[:count]


@kernel
def _mark_ends(line: np.ndarray, ends: np.ndarray, masks: np.ndarray, background: bool) -> int:
    """Set the bit of each run's last pixel, and count the runs to keep. Every loop here is vectorised."""
    count = np.int32(background | (line[-1] != 0))
    for x in range(len(line) - 1):
        differs = line[x] != line[x + 1]
        ends[x] = differs
        count = np.int32(count + (differs & (background | (line[x] != 0))))
    ends[len(line) - 1] = 1
    words, packed = ends.view(np.uint64), masks.view(np.uint8)
    for word in range(len(words)):
        packed[word] = words[word] * GATHER_BITS >> np.uint64(56)
    return int(count)


@kernel
def _root(parent: np.ndarray, run: int) -> int:
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


@kernel
def _connect(
    row: np.ndarray, start: np.ndarray, stop: np.ndarray, value: np.ndarray, reach: int
) -> tuple[np.ndarray, int]:
    parent = np.empty(len(row), np.int64)
    first = 0  # the first run that may touch this one or a later one from above
    for run in range(len(row)):
        parent[run] = run
        above = row[run] - 1
        while row[first] < above or (row[first] == above and stop[first] + reach <= start[run]):
            first += 1
        other = first
        while row[other] == above and start[other] < stop[run] + reach:
            if value[other] == value[run]:
                a, b = _root(parent, other), _root(parent, run)
                parent[max(a, b)] = min(a, b)
            other += 1
    # A parent comes before its children, so it already holds its component's number.
    count = 0
    for run in range(len(row)):
        if parent[run] == run:
            parent[run] = count
            count += 1
        else:
            parent[run] = parent[parent[run]]
    return parent, count


@kernel
def _paint(out: np.ndarray, row: np.ndarray, start: np.ndarray, stop: np.ndarray, values: np.ndarray) -> None:
    for run in range(len(row)):
        out[row[run], start[run] : stop[run]] = values[run]
