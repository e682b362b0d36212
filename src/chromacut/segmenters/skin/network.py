"""A small U-Net that looks at a coarse sample of the frame and says, place by place, which colours are skin.

Its answer for each cell of 2 x 2 samples is a plane: four numbers that turn a pixel's R, G, B and 1 into
log-odds of skin. So the network costs the same at any image size, and edges still follow the pixels.
Arrays are float32 (images, rows, columns, channels).
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chromacut.color.spaces import OPPONENT

SAMPLE_PIXELS = 144**2
FEATURES = 6
# Channels at each level, finest first. Each level halves the grid.
WIDTHS = (16, 24, 32, 32, 32)
_ENCODER = zip((FEATURES, *WIDTHS[:-1]), WIDTHS, strict=True)
_DECODER = zip(WIDTHS[::-1], (*WIDTHS[-2::-1], WIDTHS[0]), strict=True)
# A layer is one matrix, whose last row is the bias: 3 x 3 convolutions down and up, then the planes.
LAYER_SHAPES = [*((9 * given + 1, made) for given, made in (*_ENCODER, *_DECODER)), (WIDTHS[0] + 1, 4)]

# Keeps the logarithm from magnifying the noise in dark pixels.
DARK_NOISE = 0.06
MID_GRAY = 0.45
# The scales here and in `features` only bring each quantity to about unit spread, which training needs.
_LOG_AXES = OPPONENT.T * np.array([1.5, 5, 4], np.float32)
_SLOPES = OPPONENT * np.array([[4], [10], [10]], np.float32)
# From the last layer's outputs, a level and three opponent slopes round mid grey, to a plane.
TO_PLANE = np.vstack([[0, 0, 0, 1], np.c_[_SLOPES, -MID_GRAY * _SLOPES.sum(axis=1)]]).astype(np.float32)

# Each layer's input and output, which training needs for the gradients.
Tape = list[tuple[np.ndarray, np.ndarray]]


def features(colors: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Each cell's mean log colour, brightness, ``odds`` of skin by colour alone, and contrast."""
    # NumPy is several times faster with the channels first.
    rgb = np.ascontiguousarray(np.moveaxis(_even(colors), -1, 0))
    logs = np.einsum("ca,cnhw->anhw", _LOG_AXES, np.log((rgb + DARK_NOISE) / (MID_GRAY + DARK_NOISE)))
    brightness = 4 * (rgb.mean(axis=0) - MID_GRAY)
    a, b, c, d = (logs[0, :, row::2, col::2] for row in (0, 1) for col in (0, 1))
    contrast = np.log(abs(a - b) + abs(c - d) + abs(a - c) + abs(b - d) + DARK_NOISE) + 1
    return np.stack([*map(halve, (*logs, brightness, odds)), contrast], axis=-1)


def planes(layers: Sequence[np.ndarray], cells: np.ndarray, tape: Tape) -> np.ndarray:
    """The plane of each cell, from its `features`. Every layer adds to ``tape``."""
    levels = [_convolve(cells, layers[0], tape)]
    for layer in layers[1 : len(WIDTHS)]:
        levels.append(_convolve(halve(levels[-1]), layer, tape))
    cells = _convolve(levels.pop(), layers[len(WIDTHS)], tape)
    for layer in layers[len(WIDTHS) + 1 : -1]:
        finer = levels.pop()
        cells = _convolve(finer + double(cells)[:, : finer.shape[1], : finer.shape[2]], layer, tape)
    outputs = cells @ layers[-1][:-1] + layers[-1][-1]
    tape.append((cells, outputs))
    return outputs @ TO_PLANE


def neighborhoods(cells: np.ndarray) -> np.ndarray:
    """A row for each cell, of the 3 x 3 cells round it. Beyond the border they are 0."""
    count, height, width, depth = cells.shape
    padded = np.zeros((count, height + 2, (width + 2) * depth), cells.dtype)
    padded[:, 1:-1, depth:-depth] = cells.reshape(count, height, -1)
    return sliding_window_view(padded, (3, 3 * depth), axis=(1, 2))[:, :, ::depth].reshape(-1, 9 * depth)


def halve(cells: np.ndarray) -> np.ndarray:
    """The mean of each 2 x 2 cells."""
    cells = _even(cells)
    pairs = cells[:, ::2] + cells[:, 1::2]
    return (pairs[:, :, ::2] + pairs[:, :, 1::2]) / 4


def double(cells: np.ndarray) -> np.ndarray:
    """Each cell repeated 2 x 2 times."""
    return cells.repeat(2, axis=2).repeat(2, axis=1)


def _even(cells: np.ndarray) -> np.ndarray:
    """Repeat the last row or column where there is an odd number."""
    if cells.shape[1] % 2:
        cells = np.concatenate([cells, cells[:, -1:]], axis=1)
    return np.concatenate([cells, cells[:, :, -1:]], axis=2) if cells.shape[2] % 2 else cells


def _convolve(cells: np.ndarray, layer: np.ndarray, tape: Tape) -> np.ndarray:
    # A product for each row of cells is too small for BLAS to wake its threads, which would then spin
    # for longer than the whole frame takes, on cores that the kernels need.
    out = neighborhoods(cells).reshape(*cells.shape[:3], -1) @ layer[:-1]
    rows = out.reshape(-1, out[0, 0].size)
    rows += np.tile(layer[-1], out.shape[2])
    tape.append((cells, np.maximum(out, 0, out=out)))
    return out
