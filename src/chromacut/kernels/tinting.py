"""Draw labels over a picture."""

import numpy as np

from chromacut.kernels.threads import kernel

# The colour's share, in 256ths, inside an object. Its outline is opaque.
OPACITY = 90


@kernel
def tint(rgb: np.ndarray, labels: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """A copy of ``rgb`` in which each label but 0 is tinted and outlined in its colour of the palette."""
    out = rgb.copy()
    height, width = labels.shape
    for y in range(height):
        above, line, below = labels[max(y - 1, 0)], labels[y], labels[min(y + 1, height - 1)]
        for x in range(width):
            value = line[x]
            if value:
                inside = above[x] == below[x] == line[max(x - 1, 0)] == line[min(x + 1, width - 1)] == value
                share = OPACITY if inside else 256
                for channel in range(3):
                    color = palette[value & 255, channel]
                    out[y, x, channel] = (color * share + out[y, x, channel] * (256 - share)) >> 8
    return out
