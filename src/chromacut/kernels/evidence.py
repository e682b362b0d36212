"""What a grid of colours says about which cells belong together. Planes are float32, channels first."""

import numpy as np

from chromacut.kernels.mincut import NEIGHBORS
from chromacut.kernels.threads import kernel

# Sweeps go down and up in turn, so a way may change between the two this many times, less one.
SWEEPS = 4


@kernel
def contrasts(planes: np.ndarray) -> np.ndarray:
    """The squared distance (4, h, w) from each cell to its `NEIGHBORS`; 0 where there is none."""
    height, width = planes.shape[1:]
    out = np.zeros((4, height, width), np.float32)
    for d, (down, right) in enumerate(NEIGHBORS):
        first, last = max(0, -right), min(width, width - right)
        for y in range(height - down):
            line = out[d, y, first:last]
            for c in range(len(planes)):
                here, there = planes[c, y, first:last], planes[c, y + down, first + right : last + right]
                for x in range(last - first):
                    line[x] += (here[x] - there[x]) * (here[x] - there[x])
    return out


@kernel
def geodesic(sources: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The cheapest way from ``sources`` to each cell, by the ``costs`` of steps to `NEIGHBORS`."""
    height, width = sources.shape
    distance = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            distance[y, x] = 0 if sources[y, x] else 1e9
    for sweep in range(SWEEPS):
        back = sweep % 2
        for count in range(height):
            y = height - 1 - count if back else count
            line, other = distance[y], y + 2 * back - 1
            for d in range(1, 4 if count else 1):
                right = NEIGHBORS[d][1] if back else -NEIGHBORS[d][1]
                first, last = max(0, -right), min(width, width - right)
                here, there = line[first:last], distance[other, first + right : last + right]
                cost = costs[d, y, first:last] if back else costs[d, other, first + right : last + right]
                for x in range(last - first):
                    here[x] = min(here[x], there[x] + cost[x])
            for x in range(1, width):
                line[x] = min(line[x], line[x - 1] + costs[0, y, x - 1])
            for x in range(width - 2, -1, -1):
                line[x] = min(line[x], line[x + 1] + costs[0, y, x])
    return distance


@kernel
def blur_columns(plane: np.ndarray, radius: int) -> np.ndarray:
    """The mean of each cell and those up to ``radius`` above and below, the ends being repeated."""
    height, width = plane.shape
    out, sums = np.empty((height, width), np.float32), np.zeros(width, np.float32)
    share = np.float32(1 / (2 * radius + 1))
    for y in range(-radius - 1, radius):
        line = plane[min(max(y, 0), height - 1)]
        for x in range(width):
            sums[x] += line[x]
    for y in range(height):
        entering, leaving, line = plane[min(y + radius, height - 1)], plane[max(y - radius - 1, 0)], out[y]
        for x in range(width):
            sums[x] += entering[x] - leaving[x]
            line[x] = sums[x] * share
    return out


@kernel
def tally(bins: np.ndarray, first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    """Two histograms (2, size) of ``bins``, weighted by ``first`` and by ``second``."""
    counts = np.zeros((2, size), np.float32)
    for y in range(bins.shape[0]):
        for x in range(bins.shape[1]):
            at = np.uint32(bins[y, x])
            counts[0, at] += first[y, x]
            counts[1, at] += second[y, x]
    return counts


@kernel
def poll(
    colors: np.ndarray, known: np.ndarray, shares: np.ndarray, offsets: np.ndarray, width: float
) -> np.ndarray:
    """Votes (2, h, w) for and against each cell, from the cells at ``offsets`` (n, 2) round it.

    Each votes with its ``shares``, as far as its ``known`` colour is within ``width`` of the cell's.
    """
    rows, columns = shares.shape
    votes = np.zeros((2, rows, columns), np.float32)
    one, sharpness = np.float32(1), np.float32(1 / width**2)
    for y in range(rows):
        for n in range(len(offsets)):
            row, right = y + offsets[n, 0], offsets[n, 1]
            if 0 <= row < rows and abs(right) < columns:
                first, last = max(0, -right), min(columns, columns - right)
                a, b, c = colors[0, y, first:last], colors[1, y, first:last], colors[2, y, first:last]
                start, stop = first + right, last + right
                p, q, r = known[0, row, start:stop], known[1, row, start:stop], known[2, row, start:stop]
                share, yes, no = shares[row, start:stop], votes[0, y, first:last], votes[1, y, first:last]
                for x in range(last - first):
                    da, db, dc = a[x] - p[x], b[x] - q[x], c[x] - r[x]
                    likeness = one / (one + sharpness * (da * da + db * db + dc * dc))
                    yes[x] += likeness * likeness * share[x]
                    no[x] += likeness * likeness * (one - share[x])
    return votes
