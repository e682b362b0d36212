"""Undo a change of light, from one frame and a histogram of the training scenes.

In logarithms a change of light shifts all colours alike, so the search slides the frame's histogram over
the scenes' until they overlap best. Overlap, unlike a mean or a likelihood, is not pulled by a large new
object and gains nothing from squeezing a frame's colours together.
"""

from typing import NamedTuple

import numpy as np

from chromacut.color.histograms import blur_bins
from chromacut.color.spaces import OPPONENT
from chromacut.images import Frame
from chromacut.kernels.light import climb, place

SAMPLE_PIXELS = 700
# Fewer pixels than this say too little about the light.
LEAST_PIXELS = 100
BINS = 32
BRIGHTNESS_BIN, HUE_BIN = 0.15, 0.08
# From the logarithms of red, green and blue to bins of brightness, red over green and yellow over blue.
AXES = OPPONENT / [[BRIGHTNESS_BIN], [HUE_BIN], [HUE_BIN]]
TO_CHANNELS = np.linalg.inv(AXES)
WHITE = np.array([[BINS - 0.5], [BINS / 2 + 0.5], [BINS / 2 + 0.5]])
DARKEST = 2 / 255
# Darker pixels, such as the bars round a video, say nothing of the light.
BLACK = 5 / 255
# The scenes' histogram is blurred by this many bins. A frame's sample is scattered as widely, or a false
# slope, which spreads it, would pass for a better match. This generator's stream never changes.
SIGMA = 0.5
SCATTER = np.random.RandomState(0).normal(0, 0.36, (3, SAMPLE_PIXELS)).astype(np.float32)
# The search's steps, in bins, and the overlap that a bin of each part of a correction must gain.
FIRST_STEPS, STEPS = np.array([1.5], np.float32), np.array([1, 0.5, 0.25], np.float32)
COSTS = np.array([0.002, 0.004, 0.004, 0.005, 0.005, 0.01, 0.01], np.float32)
# No lamp changes brightness or hue by more bins than this.
GREATEST = np.array([12, 8, 12])
# A correction fades in over each of these ranges, so that a video does not flicker at a threshold:
# the overlap after it, and the overlap that it gains, as shares of what the scenes themselves would reach.
SAME_SCENE = (0.9, 0.96)
LIKE_SCENE = (0.6, 0.7)
EXPLAINED = (0.02, 0.06)
IMPROVEMENT = (0.035, 0.08)
# A frame that fills fewer bins than this is plain. It can be made to match almost anything...
PLAIN_BINS = 40
# ...so it is only corrected if this share of it lies in bins that the scenes left empty, and then does not.
EMPTY_ROOT = 0.006


class Light(NamedTuple):
    """A correction to a frame of this shape, in bins.

    The amounts are of brightness and two hues; then of brightness sloping down and across; then bending.
    """

    amounts: np.ndarray
    shape: tuple[int, int]

    @property
    def channel_gains(self) -> np.ndarray:
        """The factors for red, green and blue."""
        return np.exp(TO_CHANNELS @ self.amounts[:3]).astype(np.float32)

    def gains(self, axis: int, start: int, count: int, size: int = 1) -> np.ndarray:
        """Further factors for ``count`` rows (axis 0) or columns of ``size`` pixels, from ``start`` on."""
        if not self.amounts[3 + axis :: 2].any():
            return np.ones(count, np.float32)
        slope, bend = _ramps(start + (np.arange(count) + 0.5) * size, self.shape[axis])
        return np.exp(BRIGHTNESS_BIN * (self.amounts[3 + axis] * slope + self.amounts[5 + axis] * bend))

    def correct(self, colors: np.ndarray, corner: tuple[int, int], size: int) -> np.ndarray:
        """Correct, in place, (3, h, w) cells of ``size`` pixels that start at the pixel ``corner``."""
        if self.amounts.any():
            down, across = (self.gains(axis, corner[axis], colors.shape[1 + axis], size) for axis in range(2))
            colors *= self.channel_gains[:, None, None] * down[:, None]
            colors *= across
        return colors


def describe_scenes(colors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The histogram and the median, on `AXES`, of (N, 3) colours in 0..1."""
    colors = colors[_is_lit(colors)] if _is_lit(colors).any() else colors
    points, bins = _points(colors), np.empty(len(colors), np.uint32)
    place(points, BINS, bins)
    shares = (np.bincount(bins, minlength=BINS**3) / len(bins)).astype(np.float32)
    return blur_bins(shares.reshape(1, BINS, BINS, BINS), [SIGMA] * 3)[0], _median(points)


class Scenes:
    """The light of the training scenes, from what `describe_scenes` gave."""

    def __init__(self, histogram: np.ndarray, median: np.ndarray) -> None:
        self._roots = np.sqrt(histogram)
        self._median = median
        # A sample cannot fill every bin, so even one of the scenes themselves overlaps only this much.
        expected = SAMPLE_PIXELS * histogram
        self._reachable = np.sum(histogram * np.sqrt(expected / (1 + expected)))

    def find_light(self, frame: Frame) -> Light:
        """The correction for a frame: none, unless it is the same kind of scene in another light."""
        sample = frame.sample(SAMPLE_PIXELS)
        rows, cols = np.nonzero(_is_lit(sample))
        amounts = np.zeros(len(COSTS), np.float32)
        if len(rows) < LEAST_PIXELS:
            return Light(amounts, frame.shape)
        points, moves = _points(sample[rows, cols]), np.ones((len(COSTS), len(rows)), np.float32)
        points += SCATTER.take(np.arange(len(rows)), axis=1, mode="wrap")
        moves[3::2], moves[4::2] = _ramps(rows + 0.5, sample.shape[0]), _ramps(cols + 0.5, sample.shape[1])
        before = climb(points, moves, self._roots, COSTS, STEPS[:0], amounts)
        starts = [amounts, amounts.copy()]
        starts[1][:3] = self._median - _median(points)
        reached = [climb(points, moves[:3], self._roots, COSTS, FIRST_STEPS, start)[0] for start in starts]
        amounts = starts[np.argmax(reached)]
        after = climb(points, moves, self._roots, COSTS, STEPS, amounts)
        possible = np.all(np.abs(amounts[:3]) <= GREATEST)
        return Light(amounts * np.float32(self._trust(*before, *after) if possible else 0), frame.shape)

    def _trust(self, before: float, old_bins: np.ndarray, after: float, new_bins: np.ndarray) -> float:
        """How much of a correction to apply, from the overlap and the sample's bins without and with it."""
        before, after = before / self._reachable, after / self._reachable
        if after - before <= IMPROVEMENT[0]:
            return 0
        old, new = (np.mean(self._roots.take(bins) < EMPTY_ROOT) for bins in (old_bins, new_bins))
        explained = _ramp(old - new, EXPLAINED) * _ramp(after, LIKE_SCENE)
        recognised = _ramp(after, SAME_SCENE) * (len(set(old_bins.tolist())) >= PLAIN_BINS)
        return max(explained, recognised) * _ramp(after - before, IMPROVEMENT)


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(max(0, (value - ends[0]) / (ends[1] - ends[0])), 1)


def _is_lit(colors: np.ndarray) -> np.ndarray:
    """Which of (..., 3) colours are neither black nor NaN."""
    return colors[..., 0] + colors[..., 1] + colors[..., 2] > 3 * BLACK


def _points(colors: np.ndarray) -> np.ndarray:
    return (AXES @ np.log(np.maximum(colors.T, DARKEST)) + WHITE).astype(np.float32)


def _median(points: np.ndarray) -> np.ndarray:
    middle = points.shape[1] // 2
    return np.partition(points, middle)[:, middle].copy()


def _ramps(places: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """A slope from -1 to 1 along an axis of the frame, and a bend. Both have a mean of 0."""
    slope = (2 * places / length - 1).astype(np.float32)
    return slope, 1.5 * slope**2 - 0.5
