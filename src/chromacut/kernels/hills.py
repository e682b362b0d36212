"""Split a 3-D density into hills, as water that recedes from its peaks would."""

import numpy as np

from chromacut.kernels.threads import kernel


def climb(density: np.ndarray, pass_height: float) -> np.ndarray:
    """Number the cells of ``density`` by hill, from 0.

    Two hills are one if the pass between them reaches ``pass_height`` times the lower peak.
    """
    padded = np.pad(density.astype(np.float64), 1)
    heights = padded.ravel()
    order = np.argsort(-heights, kind="stable")[: np.count_nonzero(heights)]
    steps = (np.array(list(np.ndindex(3, 3, 3))) - 1) @ (np.array(padded.strides) // padded.itemsize)
    peaks = _flood(heights, order, steps, pass_height).reshape(padded.shape)[1:-1, 1:-1, 1:-1]
    return np.unique(peaks, return_inverse=True)[1].reshape(density.shape)


@kernel
def _peak(above: np.ndarray, cell: int) -> int:
    while above[cell] != cell:
        above[cell] = above[above[cell]]
        cell = above[cell]
    return cell


@kernel
def _flood(heights: np.ndarray, order: np.ndarray, steps: np.ndarray, pass_height: float) -> np.ndarray:
    above = np.full(len(heights), -1)
    for cell in order:
        uphill = cell
        for step in steps:
            if above[cell + step] >= 0 and heights[cell + step] >= heights[uphill]:
                uphill = cell + step
        above[cell] = uphill
        for step in steps:
            if above[cell + step] >= 0:
                high, low = _peak(above, cell), _peak(above, cell + step)
                if heights[high] < heights[low]:
                    high, low = low, high
                if heights[cell] >= pass_height * heights[low]:
                    above[low] = high
    for cell in order:
        above[cell] = _peak(above, cell)
    return above
