"""What a cell's neighbourhood looks like: its colour, how that stands out, and its texture."""

import numpy as np

from chromacut import grid
from chromacut.images import Frame

FEATURES = 11
# Each blur continues the one before it.
FINE_STEPS, NEAR_STEPS, FAR_STEPS = (1,), (2, 4, 8), (16,)
TEXTURE_STEPS = (1, 2)
# How many cells away a cell can affect another's features.
REACH = sum(FINE_STEPS + NEAR_STEPS + FAR_STEPS)
# Texture is logarithmic above this many levels, which sensor noise and compression stay below.
TEXTURE_FLOOR = 1.0
# Puts texture on the scale of the other features, which are in levels.
TEXTURE_SCALE = 20


def describe(colors: np.ndarray) -> np.ndarray:
    """(`FEATURES`, h, w) from `grid.opponent` planes.

    The features are the three colours; those less their near surround; those less their far surround;
    and the texture of lightness and of hue.
    """
    features = np.empty((FEATURES, *colors.shape[1:]), np.float32)
    features[:3] = colors
    surround = grid.blur(colors.copy(), FINE_STEPS)
    features[9:] = _texture(colors - surround)
    np.subtract(colors, grid.blur(surround, NEAR_STEPS), out=features[3:6])
    np.subtract(colors, grid.blur(surround, FAR_STEPS), out=features[6:9])
    return features


def _texture(detail: np.ndarray) -> np.ndarray:
    np.abs(detail, out=detail)
    detail[1] += detail[2]
    return TEXTURE_SCALE * np.log(grid.blur(detail[:2], TEXTURE_STEPS) + TEXTURE_FLOOR)


def surroundings_at(frame: Frame, positions: np.ndarray) -> np.ndarray:
    """(N, `FEATURES`) float16 at (N, 2) pixels. Only the part of the frame round them is read."""
    size = grid.cell_size(frame)
    cells = positions // size
    low, high = np.maximum(cells.min(axis=0) - REACH, 0), cells.max(axis=0) + REACH + 1
    rgb = frame.read(*map(slice, low * size, high * size)).rgb
    features = describe(grid.opponent(grid.cell_colors(rgb, size)))
    return features[:, *(cells - low).T].T.astype(np.float16)
