"""Search for the change of light under which a frame's colours match a histogram best.

Points are (3, N) and in units of bins. ``roots`` is the square root of a cubic histogram that sums to 1.
"""

import numpy as np

from chromacut.kernels.threads import kernel

ZERO = np.float32(0)


@kernel
def place(points: np.ndarray, side: int, bins: np.ndarray) -> None:
    """Each point's flat bin in a cube. Points outside it go to its faces."""
    last = np.float32(side - 1)
    bins.fill(0)
    for axis in range(3):
        values = points[axis]
        for i in range(bins.size):
            value = values[i] if values[i] > ZERO else ZERO
            bins[i] = np.int32(bins[i] * side) + np.int32(value if value < last else last)


@kernel
def _overlap(points: np.ndarray, roots: np.ndarray, counts: np.ndarray, bins: np.ndarray) -> float:
    """The Bhattacharyya coefficient. ``counts``, zero before and after, and ``bins`` are room to work in."""
    place(points, len(roots), bins)
    flat, total = roots.reshape(-1), 0.0
    for i in range(bins.size):
        counts[bins[i]] += 1
    for i in range(bins.size):
        total += flat[bins[i]] * np.sqrt(np.float32(counts[bins[i]]))
        counts[bins[i]] = 0
    return total / np.sqrt(bins.size)


@kernel
def _shift(points: np.ndarray, moves: np.ndarray, move: int, amount: np.float32) -> None:
    """Add ``amount`` of one of the (M, N) moves. Moves 1 and 2 act on those axes, the others on axis 0."""
    values, shape = points[move if move < 3 else 0], moves[move]
    for i in range(values.size):
        values[i] += amount * shape[i]


@kernel
def climb(
    points: np.ndarray,
    moves: np.ndarray,
    roots: np.ndarray,
    costs: np.ndarray,
    steps: np.ndarray,
    amounts: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Improve ``amounts`` of the moves one at a time, by each of ``steps``. Each unit must earn its cost.

    Return the overlap and the bins that the points end in.
    """
    counts, bins = np.zeros(roots.size, np.uint16), np.empty(points.shape[1], np.uint32)
    points = points.copy()
    for move in range(len(moves)):
        _shift(points, moves, move, amounts[move])
    best = _overlap(points, roots, counts, bins)
    for step in steps:
        for move in range(len(moves)):
            before = amounts[move]
            for signed in (step, -step):
                while True:
                    _shift(points, moves, move, signed)
                    score = _overlap(points, roots, counts, bins)
                    if not score - best > costs[move] * (abs(amounts[move] + signed) - abs(amounts[move])):
                        _shift(points, moves, move, -signed)
                        break
                    best = score
                    amounts[move] += signed
                if amounts[move] != before:
                    break
    place(points, len(roots), bins)
    return best, bins
