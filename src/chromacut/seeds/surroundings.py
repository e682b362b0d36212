"""What a cell's neighbourhood looks like: its colour, how that stands out, and its texture."""

import math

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
# Cells are too large for an object if this blur takes that share of its contrast, as it does to one that is
# under about four cells wide. A contrast of fewer levels than the last is noise.
DETAIL_STEPS, MOST_DILUTION, LEAST_CONTRAST = (1, 2), 0.3, 10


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


def dilution(colors: np.ndarray, blurred: np.ndarray, features: np.ndarray, classes: np.ndarray) -> float:
    """The most that an object class loses of its contrast when its (N, 3) ``colors`` become ``blurred``."""
    far = features[:, :3] - features[:, 6:9]
    losses = [0.0]
    for value in np.unique(classes[classes > 0]):
        own, mixed, beyond = (
            each[classes == value].mean(axis=0, dtype=float) for each in (colors, blurred, far)
        )
        losses.append(math.dist(own, mixed) / (math.dist(own, beyond) + LEAST_CONTRAST))
    return max(losses)


def surroundings_of(
    frame: Frame, positions: np.ndarray, colors: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, int]:
    """The marks' (N, `FEATURES`) surroundings, and their cell size: fine enough to show the objects."""
    size, finest = grid.usual_size(frame.shape), grid.finest_size(frame.shape)
    while True:
        found = np.empty((len(positions), FEATURES + 3), np.float32)
        for inside in frame.by_tile(positions):
            found[inside] = _look_round(frame, positions[inside], size)
        features, blurred = np.split(found, [FEATURES], axis=1)
        if (
            size <= finest
            or dilution(255 * colors @ grid.OPPONENT.T, blurred, features, classes) < MOST_DILUTION
        ):
            return features.astype(np.float16), size
        size = max(finest, (size + 1) // 2)


def _look_round(frame: Frame, positions: np.ndarray, size: int) -> np.ndarray:
    """The features and the blurred colours at (N, 2) pixels. Only the frame round them is read."""
    cells = positions // size
    low, high = np.maximum(cells.min(axis=0) - REACH, 0), cells.max(axis=0) + REACH + 1
    (top, left), (bottom, right) = low * size, high * size
    colors = grid.opponent(grid.cell_colors(frame.read(slice(top, bottom), slice(left, right)).rgb, size))
    marked = (slice(None), *(cells - low).T)
    return np.vstack([describe(colors)[marked], grid.blur(colors, DETAIL_STEPS)[marked]]).T
