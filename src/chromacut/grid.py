"""A frame as a coarse grid of square cells, on which everything that needs neighbours is computed.

Planes are (count, rows, columns) float32. Colours are in 8-bit levels, whatever the pixels' depth.
"""

import math

import numpy as np

from chromacut.color import spaces
from chromacut.images.frame import DEEP_WHITE
from chromacut.kernels.grid import block_means, diffuse
from chromacut.kernels.threads import in_bands

# A frame has about this many cells, so that a scene looks the same on the grid at any resolution.
CELLS = 24_000
LARGEST_CELL = 16
# Small objects get finer cells, as far as time and memory allow: this many, or cells of this size.
MOST_CELLS, ALWAYS_AFFORDABLE = 1_000_000, 4
# Hue tells more than shading, so it counts double.
OPPONENT = spaces.OPPONENT * np.array([[1], [2], [2]], np.float32)
# Smoothing falls to a quarter between cells whose opponent colours are this many levels apart.
EDGE_CONTRAST = 55


def usual_size(shape: tuple[int, int]) -> int:
    """The side of a frame's cells, in pixels, unless its objects are small."""
    return min(max(1, round(math.sqrt(math.prod(shape) / CELLS))), LARGEST_CELL)


def finest_size(shape: tuple[int, int]) -> int:
    """The side of the smallest cells that a frame is given."""
    return min(math.ceil(math.sqrt(math.prod(shape) / MOST_CELLS)), ALWAYS_AFFORDABLE)


def level(rgb: np.ndarray) -> float:
    """The worth, in 8-bit levels, of one step of the pixels that `Frame.read` gives."""
    return 1 if rgb.dtype == np.uint8 else 255 / DEEP_WHITE


def cell_colors(rgb: np.ndarray, size: int) -> np.ndarray:
    """The mean red, green and blue of each cell. The last row and column of cells may be cut short."""
    height, width, _ = rgb.shape
    out = np.empty((3, -(-height // size), -(-width // size)), np.float32)
    rows = rgb.reshape(height, -1)
    in_bands(lambda start, stop: block_means(rows, size, start, stop, out), out.shape[1], width * size // 4)
    out *= level(rgb)
    return out


def opponent(colors: np.ndarray) -> np.ndarray:
    """`OPPONENT` planes from red, green and blue ones."""
    return np.einsum("ij,j...->i...", OPPONENT, colors)


def blur(planes: np.ndarray, steps: tuple[int, ...]) -> np.ndarray:
    """Blur in place. ``steps`` of 1, 2, 4 and so on come close to a Gaussian, and reach their sum."""
    for step in steps:
        diffuse(planes, planes[:0], step, np.float32(1 / 4))
    return planes


def smooth(planes: np.ndarray, colors: np.ndarray, steps: tuple[int, ...]) -> np.ndarray:
    """Blur in place, but not across edges in the `opponent` planes ``colors``."""
    guide = colors / np.float32(EDGE_CONTRAST)
    for step in steps:
        diffuse(planes, guide, step, np.float32(1 / 3))
    return planes
