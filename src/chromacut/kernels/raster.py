"""Fill polygons. scikit-image tests every pixel against every edge, too slow for a live preview."""

import numpy as np

from chromacut.kernels.threads import kernel


@kernel
def fill_rows(mask: np.ndarray, polygon: np.ndarray, tolerance: float) -> None:
    """Set each row of ``mask`` between pairs of its crossings with the polygon's edges."""
    height, width = mask.shape
    crossings = np.empty(len(polygon))
    top, bottom = float(height), -1.0
    for i in range(len(polygon)):
        top, bottom = min(top, polygon[i, 0]), max(bottom, polygon[i, 0])
    for y in range(int(max(top, 0.0)), int(min(bottom + 1, height))):
        count = 0
        for i in range(len(polygon)):
            y0, x0, y1, x1 = polygon[i - 1, 0], polygon[i - 1, 1], polygon[i, 0], polygon[i, 1]
            if (y0 <= y) != (y1 <= y):
                _insert(crossings, count, min(max(x0 + (y - y0) / (y1 - y0) * (x1 - x0), -1.0), width))
                count += 1
        for i in range(0, count, 2):
            left, right = np.ceil(crossings[i] - tolerance), np.floor(crossings[i + 1] + tolerance)
            mask[y, max(int(left), 0) : int(right) + 1] = True


@kernel
def _insert(ordered: np.ndarray, count: int, value: float) -> None:
    while count and ordered[count - 1] > value:
        ordered[count] = ordered[count - 1]
        count -= 1
    ordered[count] = value
