"""Copy a turned view of a picture. NumPy takes longer over this than a codec takes to decode it."""

import numpy as np

from chromacut.kernels.threads import kernel

# A transposed picture is read across its rows, and this many of them stay in the cache.
BLOCK = 64


@kernel
def copy_rgb(view: np.ndarray) -> np.ndarray:
    """A contiguous copy of an (H, W, 3) array."""
    height, width = view.shape[:2]
    copy = np.empty((height, width, 3), view.dtype)
    for left in range(0, width, BLOCK):
        for y in range(height):
            source, target = view[y, left : left + BLOCK], copy[y, left : left + BLOCK]
            for x in range(len(source)):
                target[x, 0], target[x, 1], target[x, 2] = source[x, 0], source[x, 1], source[x, 2]
    return copy
