"""The colours in which objects are told apart, and histograms of them."""

import math
from typing import NamedTuple

import numpy as np

from chromacut.color.histograms import blur_bins
from chromacut.color.spaces import OPPONENT
from chromacut.kernels.evidence import blur_columns, tally

# Added to the intensity before its logarithm is taken and chroma is divided by it: shadows are mostly noise.
BLACK = 25
# How many levels a unit of each axis is worth in a picture of ordinary contrast.
UNITS = np.array([100, 125, 125], np.float32)
# A dark window is brightened until its highlights reach this level, and a flat one is stretched.
HIGHLIGHT, MOST_EXPOSURE = 220, 16
ORDINARY_SPAN, MOST_STRETCH = 160, 6
TEXTURES = 6


class Coding(NamedTuple):
    """From RGB to log intensity and two chromaticities in 0..255, which shading hardly moves."""

    exposure: float
    middle: np.ndarray
    units: np.ndarray

    @classmethod
    def suiting(cls, rgb: np.ndarray) -> "Coding":
        """The coding that spreads the colours of these (3, h, w) cells over its range."""
        sample = rgb[:, ::2, ::2]
        exposure = min(HIGHLIGHT / max(float(sample.max()), 1e-3), MOST_EXPOSURE)
        axes = _axes(sample, np.full(3, max(exposure, 1))).reshape(3, -1)
        low, high = axes.min(axis=1), axes.max(axis=1)
        stretch = np.clip(ORDINARY_SPAN / max(((high - low) * UNITS).max(), 1), 1, MOST_STRETCH)
        units = np.minimum(UNITS * stretch, 250 / np.maximum(high - low, 1e-3))
        return cls(max(exposure, 1), (low + high) / 2, units.astype(np.float32))

    def encode(self, rgb: np.ndarray, gains: np.typing.ArrayLike = (1, 1, 1)) -> np.ndarray:
        """The coded planes of (3, h, w) cells, whose channels are first multiplied by ``gains``."""
        planes = _axes(rgb, self.exposure * np.asarray(gains))
        planes *= self.units[:, None, None]
        planes += (128 - self.middle * self.units)[:, None, None]
        return planes.clip(0, 255, out=planes)


def _axes(rgb: np.ndarray, gains: np.ndarray) -> np.ndarray:
    planes = ((OPPONENT * gains).astype(np.float32) @ rgb.reshape(3, -1)).reshape(rgb.shape)
    planes[0] += BLACK
    planes[1:] /= planes[0]
    np.log(planes[0], out=planes[0])
    return planes


class Binned(NamedTuple):
    """The bin of each cell in a histogram of some ``shape``."""

    bins: np.ndarray
    shape: tuple[int, ...]

    @classmethod
    def of(cls, *axes: tuple[np.ndarray, int]) -> "Binned":
        """From pairs of values, counted in bins, and the number of those bins."""
        bins = np.zeros((), np.int32)
        for values, count in axes:
            bins = bins * count + values.clip(0, count - 1).astype(np.int32)
        return cls(bins, tuple(count for _, count in axes))

    def histograms(self, first: np.ndarray, second: np.ndarray, sigma: float) -> np.ndarray:
        """Two histograms (2, bins) of the cells by these weights, blurred over ``sigma`` bins."""
        weights = (np.asarray(side, np.float32) for side in (first, second))
        counts = tally(self.bins, *weights, math.prod(self.shape))
        return blur_bins(counts.reshape(2, *self.shape), [sigma] * len(self.shape)).reshape(2, -1)


def log_densities(histograms: np.ndarray, floor: float) -> np.ndarray:
    """The logarithms of histograms (n, bins), relative to a uniform one of which ``floor`` is added."""
    scale = histograms.shape[1] / (histograms.sum(axis=1, keepdims=True) + np.float32(1e-6))
    return np.log(histograms * scale + np.float32(floor))


def log_ratio(histograms: np.ndarray, floor: float) -> np.ndarray:
    """For each bin, how much likelier it is under the first histogram than under the second."""
    return np.subtract(*log_densities(histograms, floor))


def color_axes(planes: np.ndarray, count: int) -> list[tuple[np.ndarray, int]]:
    """Coded planes as the axes of a `Binned`."""
    return [(plane, count) for plane in planes * np.float32(count / 256)]


def texture_axis(picture: np.ndarray) -> tuple[np.ndarray, int]:
    """How busy a packed picture is round each cell, as an axis of a `Binned`."""
    return 0.6 * np.sqrt(np.abs(blur(picture[..., 3], 1))), TEXTURES


def blur(plane: np.ndarray, radius: int, passes: int = 1) -> np.ndarray:
    """A box blur, as float32."""
    plane = np.asarray(plane, np.float32)
    for _ in range(2):
        for _ in range(passes):
            plane = blur_columns(plane, radius)
        plane = np.ascontiguousarray(plane.T)
    return plane
