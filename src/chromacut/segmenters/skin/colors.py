"""How common each colour is in skin and elsewhere, on a grid over the RGB cube."""

from functools import cache

import numpy as np

from chromacut.kernels.skin import SHIFT, SIDE

CELLS = SIDE**3
# In 0..1, the width of a cell and the centre of the first.
WIDTH = 2**SHIFT / 255
FIRST = (2**SHIFT - 1) / 2 / 255
# Densities are relative to a uniform one. The floors of background and skin make unseen colours background.
FLOORS = np.array([[0.02], [0.001]], np.float32)
# A density is stored as one byte: its logarithm over the floor, in these steps.
LOG_STEP = np.float32(1 / 16)
# Colour alone counts for half of its log-odds, within these bounds. The network supplies the rest.
ODDS_WEIGHT = 0.5
ODDS_RANGE = (-5, 7)
# Dark skin lies near the colours of hair and shadow, and very light skin near those of walls and cloth, so
# at even odds both are missed more than skin between. These log-odds, by brightness, level the recall.
ALLOWANCE = {0.2: 1.0, 0.3: 0.7, 0.45: -0.1, 0.6: -0.2, 0.85: 0.3}


def cells(colors: np.ndarray) -> np.ndarray:
    """The cell of each of (..., 3) colours in 0..1, numbered as `kernels.lookup` does."""
    steps = (colors * 255 + 0.5).astype(np.int32) >> SHIFT
    return (steps[..., 2] * SIDE + steps[..., 1]) * SIDE + steps[..., 0]


def encode(shares: np.ndarray) -> np.ndarray:
    """The stored form of two histograms (2, CELLS), background first, each of which sums to 1."""
    return np.minimum(np.log1p(shares * CELLS / FLOORS) / LOG_STEP, 255).round().astype(np.uint8)


def densities(codes: np.ndarray) -> np.ndarray:
    """(2, CELLS) densities from their stored form."""
    return FLOORS * np.exp(codes * LOG_STEP)


def odds(codes: np.ndarray) -> np.ndarray:
    """What each cell's colour adds to a pixel's log-odds of skin."""
    background, skin = densities(codes)
    return ODDS_WEIGHT * np.log(skin / background).clip(*ODDS_RANGE)


@cache
def allowance() -> np.ndarray:
    """What each cell's brightness adds to them, after training."""
    return np.interp(centers().mean(axis=1), list(ALLOWANCE), list(ALLOWANCE.values())).astype(np.float32)


@cache
def centers() -> np.ndarray:
    """(CELLS, 3) the colour at the centre of each cell."""
    steps = np.indices((SIDE,) * 3, np.float32).reshape(3, -1)[::-1].T
    return FIRST + WIDTH * steps
