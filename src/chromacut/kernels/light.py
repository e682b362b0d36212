"""Search for the change of light under which a frame's colours match a histogram best."""

import numpy as np

from chromacut.kernels.threads import kernel

ZERO = np.float32(0)


@kernel
def overlap(points: np.ndarray, roots: np.ndarray, counts: np.ndarray, bins: np.ndarray) -> float:
    """The Bhattacharyya coefficient of (3, N) points, in bins, and a cubic histogram given as its roots.

    ``counts`` is zero before and after; it and ``bins`` are room to work in.
    """
    side, flat = np.int32(len(roots)), roots.reshape(-1)
    last = np.float32(side - 1)
    bins.fill(0)
    for axis in range(3):
        values = points[axis]
        for i in range(bins.size):
            value = values[i] if values[i] > ZERO else ZERO
            bins[i] = np.int32(bins[i] * side) + np.int32(value if value < last else last)
    for i in range(bins.size):
        counts[bins[i]] += 1
    total = 0.0
    for i in range(bins.size):
        total += flat[bins[i]] * np.sqrt(np.float32(counts[bins[i]]))
        counts[bins[i]] = 0
    return total / np.sqrt(bins.size)


@kernel
def climb(
    points: np.ndarray,
    moves: np.ndarray,
    roots: np.ndarray,
    costs: np.ndarray,
    steps: np.ndarray,
    amounts: np.ndarray,
) -> float:
    """Improve ``amounts`` of the (M, N) ``moves`` one at a time, by each of ``steps``; return the overlap.

    Moves 1 and 2 act on those axes of the points, and all others on axis 0. Each unit of a move must
    earn its cost.
    """
    counts, bins = np.zeros(roots.size, np.uint16), np.empty(points.shape[1], np.uint32)
    points = points.copy()
    for move in range(len(moves)):
        _shift(points, moves, move, amounts[move])
    best = overlap(points, roots, counts, bins)
    for step in steps:
        for move in range(len(moves)):
            for signed in (step, -step):
                before = amounts[move]
                while True:
                    _shift(points, moves, move, signed)
                    score = overlap(points, roots, counts, bins)
                    if score - best <= costs[move] * (abs(amounts[move] + signed) - abs(amounts[move])):
                        _shift(points, moves, move, -signed)
                        break
                    best = score
                    amounts[move] += signed
                if amounts[move] != before:
                    break
    return best


@kernel
def _shift(points: np.ndarray, moves: np.ndarray, move: int, amount: np.float32) -> None:
    values, shape = points[move if move < 3 else 0], moves[move]
    for i in range(values.size):
        values[i] += amount * shape[i]
