"""Connected components on runs of equal labels.

A label image has about a hundredth as many runs as pixels, so only finding them touches every pixel.
"""

from typing import NamedTuple

import numpy as np

from chromacut.kernels.threads import kernel

# Runs are gathered from this many pixels at a time, which bounds the scratch space.
PIXELS_PER_PASS = 1 << 21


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
    height, width = labels.shape
    step = max(1, PIXELS_PER_PASS // max(1, width))
    parts = []
    for top in range(0, max(1, height), step):
        band = np.ascontiguousarray(labels[top : top + step]).view()
        band.flags.writeable = False  # or numba would compile once for each kind of array
        parts.append(_find_runs(band, top, background))
    row, start, stop, value = (np.concatenate(field) for field in zip(*parts, strict=True))
    return Runs(row, start, stop, value)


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


@kernel
def _find_runs(labels: np.ndarray, top: int, background: bool) -> tuple[np.ndarray, ...]:
    height, width = labels.shape
    rows = np.empty(labels.size, np.int32)
    starts = np.empty(labels.size, np.int32)
    stops = np.empty(labels.size, np.int32)
    values = np.empty(labels.size, labels.dtype)
    # A byte for each place where a run ends, so that eight places can be passed over at once.
    ends = np.zeros((width + 7) // 8 * 8, np.uint8)
    words = ends.view(np.uint64)
    count = 0
    for y in range(height if width else 0):
        line = labels[y]
        for x in range(width - 1):
            ends[x] = line[x] != line[x + 1]
        ends[width - 1] = 1
        start = 0
        for word in range(len(words)):
            if words[word] == 0:
                continue
            for x in range(8 * word, 8 * word + 8):
                if ends[x]:
                    if background or line[x] != 0:
                        rows[count], starts[count], stops[count] = top + y, start, x + 1
                        values[count] = line[x]
                        count += 1
                    start = x + 1
    return rows[:count].copy(), starts[:count].copy(), stops[:count].copy(), values[:count].copy()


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
