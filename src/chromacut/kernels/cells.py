"""Between pixels and the square cells of a coarser grid."""

import numpy as np

from chromacut.kernels.threads import kernel


@kernel
def cover(
    row: np.ndarray, start: np.ndarray, stop: np.ndarray, step: int, height: int, width: int
) -> np.ndarray:
    """The share of each cell that runs cover. They count from the grid's corner, and may lie outside."""
    counts = np.zeros((height, width), np.float32)
    for run in range(len(row)):
        first, last = max(start[run], 0), min(stop[run], width * step)
        if 0 <= row[run] < height * step and first < last:
            line = counts[row[run] // step]
            for x in range(first // step, (last - 1) // step + 1):
                line[x] += (min(last, (x + 1) * step) - max(first, x * step)) / step**2
    return counts


@kernel
def enlarge(
    labels: np.ndarray, means: np.ndarray, rgb: np.ndarray, step: int, top: int, left: int
) -> np.ndarray:
    """Labels for the pixels ``rgb``, whose corner is that of the cell (top, left).

    On an outline, the nine cells round a pixel vote by their nearness in place and in colour (``means``),
    so that the outline runs where the colours change and not along the grid.
    """
    rows, columns = rgb.shape[:2]
    out = np.zeros((rows, columns), np.uint8)
    near, colors, votes = np.empty(9, np.uint8), np.empty((9, 3), np.float32), np.zeros(256, np.float32)
    nearness = np.empty((step, 3), np.float32)
    for offset in range(step):
        for k in range(3):
            nearness[offset, k] = np.exp(-(((offset + 0.5) / step + 0.5 - k) ** 2))
    for i in range(top, top + (rows + step - 1) // step):
        for j in range(left, left + (columns + step - 1) // step):
            mixed = step > 1 and _gather(labels, i, j, near)
            if mixed:
                floor = _gather_colors(means, i, j, colors)
            elif not labels[i, j]:
                continue
            first_row, first_column = (i - top) * step, (j - left) * step
            for y in range(first_row, min(first_row + step, rows)):
                for x in range(first_column, min(first_column + step, columns)):
                    winner = labels[i, j]
                    if mixed:
                        for k in range(9):
                            distance = floor
                            for c in range(3):
                                distance += (np.float32(rgb[y, x, c]) - colors[k, c]) ** 2
                            votes[near[k]] += (
                                nearness[y - first_row, k // 3] * nearness[x - first_column, k % 3] / distance
                            )
                        for k in range(9):
                            winner = near[k] if votes[near[k]] > votes[winner] else winner
                        for k in range(9):
                            votes[near[k]] = 0
                    out[y, x] = winner
    return out


@kernel
def _gather(labels: np.ndarray, i: int, j: int, near: np.ndarray) -> bool:
    """Fill ``near`` with the nine labels round a cell, and tell whether they differ."""
    mixed = False
    for k in range(9):
        y, x = (
            min(max(i + k // 3 - 1, 0), labels.shape[0] - 1),
            min(max(j + k % 3 - 1, 0), labels.shape[1] - 1),
        )
        near[k] = labels[np.uint32(y), np.uint32(x)]
        mixed |= near[k] != near[0]
    return mixed


@kernel
def _gather_colors(means: np.ndarray, i: int, j: int, colors: np.ndarray) -> np.float32:
    """Fill ``colors`` likewise, and give a squared distance that is small beside their spread."""
    spread = np.float32(0)
    for k in range(9):
        y, x = min(max(i + k // 3 - 1, 0), means.shape[1] - 1), min(max(j + k % 3 - 1, 0), means.shape[2] - 1)
        for c in range(3):
            colors[k, c] = means[c, y, x]
            spread += (colors[k, c] - means[c, i, j]) ** 2
    return np.float32(1 + spread / 200)
