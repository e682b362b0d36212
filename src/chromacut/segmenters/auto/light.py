"""Undo a change of light, from one frame and a histogram of the training scenes.

In logarithms a change of light shifts all colours alike, so the search slides the frame's histogram over
the scenes' until they overlap best. Overlap, unlike a mean or a likelihood, is not pulled by a large new
object and gains nothing from squeezing a frame's colours together.
"""

from typing import NamedTuple

import numpy as np

from chromacut.kernels.light import climb
from chromacut.segmenters.auto.colors import blur_cube

SAMPLE_PIXELS = 1000
BINS = 40
# From the logarithms of red, green and blue to bins of brightness, red over green and yellow over blue.
AXES = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32) / np.float32(
    [[0.125], [0.06], [0.06]]
)
WHITE = np.array([[BINS - 1], [BINS / 2], [BINS / 2]], np.float32)
DARKEST = 2 / 255
SIGMA = 0.5
COARSE_STEPS, FINE_STEPS = np.float32([1, 0.5]), np.float32([0.5, 0.25])
COSTS = np.float32([0.002, 0.004, 0.004, 0.005, 0.005, 0.01, 0.01])
SAME_SCENE = (0.6, 0.7)
IMPROVEMENT = (0.04, 0.1)


class Light(NamedTuple):
    """A correction: brightness and two of hue, then brightness by x, y, x squared and y squared."""

    amounts: np.ndarray
    shape: tuple[int, int]

    @property
    def channel_gains(self) -> np.ndarray:
        """The factors for red, green and blue."""
        return np.exp(np.linalg.solve(AXES, self.amounts[:3]))

    def gains(self, axis: int, pixels: np.ndarray) -> np.ndarray:
        """The further factors for the rows (axis 0) or columns (1) at these pixels."""
        slope, bend = _ramps(pixels, self.shape[axis])
        return np.exp((self.amounts[3 + axis] * slope + self.amounts[5 + axis] * bend) / AXES[0].sum())


def scene_histogram(colors: np.ndarray) -> np.ndarray:
    """The histogram that `find_light` matches, from (N, 3) colours in 0..1."""
    cells = np.clip(_points(colors), 0, BINS - 1).astype(np.intp)
    counts = np.bincount(np.ravel_multi_index(tuple(cells), (BINS,) * 3), minlength=BINS**3)
    return blur_cube((counts / max(1, len(colors))).astype(np.float32).reshape((BINS,) * 3), SIGMA)


class Scenes(NamedTuple):
    coarse: np.ndarray
    fine: np.ndarray
    middle: np.ndarray

    @classmethod
    def of(cls, histogram):
        half = BINS // 2
        coarse = histogram.reshape(half, 2, half, 2, half, 2).sum(axis=(1, 3, 5))
        middle = [
            np.searchsorted(histogram.sum(axis=a).cumsum(), 0.5) + 0.5 for a in ((1, 2), (0, 2), (0, 1))
        ]
        return cls(np.sqrt(coarse), np.sqrt(histogram), np.float32(middle))


def find_light(frame, scenes, log=None) -> Light:
    sample = frame.sample(SAMPLE_PIXELS)
    rows, cols = np.nonzero(~np.isnan(sample[..., 0]))
    none = np.zeros(7, np.float32)
    if len(rows) < 100:
        return Light(none, frame.shape)
    points = _points(sample[rows, cols])
    (down, down_bend), (across, across_bend) = _ramps(rows, sample.shape[0]), _ramps(cols, sample.shape[1])
    ones = np.ones_like(down)
    moves = np.stack([ones, ones, ones, down, across, down_bend, across_bend])
    before = climb(points, moves, scenes.fine, COSTS, FINE_STEPS[:0], none)
    few, few_moves = np.ascontiguousarray(points[:, ::3] / 2), np.ascontiguousarray(moves[:, ::3])
    guess = none.copy()
    guess[:3] = (scenes.middle - np.median(points, axis=1)) / 2
    starts = [none.copy(), guess]
    scores = [
        climb(few, few_moves, scenes.coarse, 2 * COSTS, COARSE_STEPS, a) - 2 * COSTS @ abs(a) for a in starts
    ]
    amounts = 2 * starts[np.argmax(scores)]
    after = climb(points, moves, scenes.fine, COSTS, FINE_STEPS, amounts)
    if log is not None:
        log.append((before, after, *amounts))
    trust = np.interp(after, SAME_SCENE, (0, 1)) * np.interp(after - before, IMPROVEMENT, (0, 1))
    return Light(amounts * np.float32(trust), frame.shape)


def _points(colors: np.ndarray) -> np.ndarray:
    return AXES @ np.log(np.maximum(colors.T, DARKEST)) + WHITE


def _ramps(pixels: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """A slope from -1 to 1 along an axis of the frame, and a bend. Both have a mean of 0."""
    slope = ((2 * pixels + 1) / length - 1).astype(np.float32)
    return slope, 1.5 * slope**2 - 0.5
