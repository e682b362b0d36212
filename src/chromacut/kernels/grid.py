"""Work on a coarse grid of cells, held as (planes, rows, columns) float32."""

import numpy as np

from chromacut.kernels.threads import kernel

ONE = np.float32(1)
# In a larger cell, every other row and column gives as good a mean.
FULLY_READ = 6


@kernel
def block_means(rows: np.ndarray, size: int, start: int, stop: int, out: np.ndarray) -> None:
    """Rows ``start:stop`` of the (3, h, w) means of ``size``-pixel squares. ``rows`` is (height, 3 width)."""
    height, width = len(rows), rows.shape[1] // 3
    sums, stride = np.empty(3 * width, np.int32), 1 + (size > FULLY_READ)
    for row in range(start, stop):
        lines = range(row * size, min(height, (row + 1) * size), stride)
        sums.fill(0)
        for y in lines:
            pixels = rows[y]
            for i in range(sums.size):
                sums[i] += pixels[i]
        for col in range(out.shape[2]):
            red = green = blue = count = 0
            at, end = 3 * size * col, min(3 * size * (col + 1), sums.size)
            while at < end:
                red, green = red + sums[np.uint64(at)], green + sums[np.uint64(at + 1)]
                blue, count, at = blue + sums[np.uint64(at + 2)], count + 1, at + 3 * stride
            share = ONE / np.float32(len(lines) * count)
            out[0, row, col], out[1, row, col], out[2, row, col] = red * share, green * share, blue * share


@kernel
def diffuse(planes: np.ndarray, guide: np.ndarray, step: int, rate: np.float32) -> None:
    """Let each cell trade ``rate`` of its difference with the cells ``step`` away: across, then down.

    Trade falls off with the cells' distance in ``guide``, which may have no planes.
    """
    _, height, width = planes.shape
    count = height * width
    conductance = np.empty(count, np.float32)
    for axis in range(2):
        offset = step * width if axis else step
        if offset >= count:
            continue
        _conduct(guide.reshape(len(guide), count), offset, rate, conductance[: count - offset])
        if not axis:
            # The planes are taken as flat, so the end of a row must be cut off from the start of the next.
            for row in range(height):
                conductance[row * width + max(0, width - step) : (row + 1) * width].fill(0)
        _trade(planes.reshape(len(planes), count), offset, conductance)


@kernel
def _conduct(guide: np.ndarray, offset: int, rate: np.float32, out: np.ndarray) -> None:
    out.fill(1)
    for plane in range(len(guide)):
        here, there = guide[plane], guide[plane, offset:]
        for i in range(out.size):
            out[i] += (there[i] - here[i]) * (there[i] - here[i])
    for i in range(out.size):
        out[i] = rate / (out[i] * out[i])


@kernel
def _trade(planes: np.ndarray, offset: int, conductance: np.ndarray) -> None:
    count = planes.shape[1]
    loss = np.zeros(count + offset, np.float32)
    gain = loss[offset:]
    for plane in range(len(planes)):
        here, there = planes[plane], planes[plane, offset:]
        for i in range(count - offset):
            gain[i] = conductance[i] * (there[i] - here[i])
        for i in range(count):
            here[i] += gain[i] - loss[i]
