"""Histograms of classes in a colour space, with bins that span the seeds and so suit any contrast."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from chromacut.color.spaces import convert, get_space, mean_hue, unwrap

# Bins along each axis, by the number of axes.
BINS = {1: 96, 2: 56, 3: 28}
MARGIN = 0.15
# Stray seeds beyond these quantiles of their class do not stretch the bins.
OUTLIERS = 0.002
# The finest step of the deepest pixels: narrower bins would only magnify rounding errors.
LEAST_WIDTH = 1 / 4080
# A lone seed is spread by this share of the seeds' span, and n seeds by that over the root of n.
LONE_SPREAD = 0.2
SCOTT = 0.5
LEAST_SIGMA = 0.6


class Bins(NamedTuple):
    """A regular grid in a space. Cell ``size`` stands for everything outside it."""

    space: str
    low: np.ndarray
    width: np.ndarray
    hue: float

    @classmethod
    def spanning(cls, space: str, colors: np.ndarray, indices: np.ndarray) -> "Bins":
        """Bins round (N, 3) colours, whose class ``indices`` count from 0, the background."""
        points = convert(colors, space)
        hue = mean_hue(points[indices > 0, 0]) if get_space(space).circular else 0.0
        points = _unwrapped(space, points, hue)
        counts = np.bincount(indices)
        ends = np.concatenate([_ends(points[indices == index]) for index in np.flatnonzero(counts)])
        low, span = ends.min(axis=0), np.ptp(ends, axis=0)
        margin = MARGIN * span + 3 * LONE_SPREAD * span.max() / np.sqrt(counts[counts > 0].min())
        count = BINS[len(span)]
        width = np.maximum((span + 2 * margin) / count, LEAST_WIDTH)
        return cls(
            space, (low + (span - count * width) / 2).astype(np.float32), width.astype(np.float32), hue
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return (BINS[len(self.low)],) * len(self.low)

    @property
    def size(self) -> int:
        return self.shape[0] ** len(self.shape)

    def coordinates(self, colors: np.ndarray) -> np.ndarray:
        """(N, d) coordinates of (N, 3) colours, with hue unwrapped round the objects' mean."""
        return _unwrapped(self.space, convert(colors, self.space), self.hue)

    def cells(self, colors: np.ndarray) -> np.ndarray:
        """The flat cell of each of (N, 3) colours."""
        cells, outside = np.zeros(len(colors), np.int32), np.zeros(len(colors), bool)
        for axis, low, width in zip(self.coordinates(colors).T, self.low, self.width, strict=True):
            steps = np.floor((axis - low) / width).astype(np.int32)
            outside |= (steps < 0) | (steps >= self.shape[0])
            cells = cells * self.shape[0] + steps
        cells[outside] = self.size
        return cells

    def histograms(self, cells: np.ndarray, groups: np.ndarray, group_count: int) -> np.ndarray:
        """Histograms (groups, *shape) of ``cells``."""
        counts = np.bincount(groups * (self.size + 1) + cells, minlength=group_count * (self.size + 1))
        return counts.reshape(group_count, -1)[:, :-1].astype(np.float32).reshape(group_count, *self.shape)


def _unwrapped(space: str, points: np.ndarray, hue: float) -> np.ndarray:
    return unwrap(points, hue) if get_space(space).circular else points


def _ends(points: np.ndarray) -> np.ndarray:
    skipped = int(OUTLIERS * len(points))
    return np.sort(points.T)[:, [skipped, -1 - skipped]].T


def smooth(counts: np.ndarray, smoothing: float) -> np.ndarray:
    """Blur a class's histograms (copies, *shape): the fewer and more scattered its seeds, the more."""
    total = counts.sum() / len(counts)
    if not smoothing or not total:
        return counts
    axes = range(1, counts.ndim)
    steps = np.arange(counts.shape[1], dtype=np.float32)
    # The span of a few seeds is much less than that of the bins, which leave them room.
    lone = LONE_SPREAD * len(steps) / (np.sqrt(total) * (1 + 2 * MARGIN) + 6 * LONE_SPREAD)
    margins = [counts.sum(axis=(0, *(a for a in axes if a != axis))) / counts.sum() for axis in axes]
    deviations = [np.sqrt(margin @ (steps - margin @ steps) ** 2) for margin in margins]
    narrowing = SCOTT * total ** (-1 / (len(margins) + 4))
    return blur_bins(counts, [smoothing * max(narrowing * each, lone, LEAST_SIGMA) for each in deviations])


def blur_bins(counts: np.ndarray, sigmas: list[float]) -> np.ndarray:
    """A Gaussian blur of histograms (n, *shape), so many bins wide on each axis, that loses no counts."""
    shape = counts.shape
    for size, sigma in zip(shape[1:], sigmas, strict=True):
        # Each pass blurs the first axis and moves it to the end, so all end up back in place.
        counts = counts.reshape(len(counts), size, -1).transpose(0, 2, 1) @ _gaussian(size, float(sigma))
    return counts.reshape(shape)


@lru_cache
def _gaussian(size: int, sigma: float) -> np.ndarray:
    distances = np.abs(np.arange(size)[:, None] - np.arange(size)) / sigma
    # Cut off, since products of the far tails would be denormal, and slow.
    weights = np.exp(-0.5 * np.minimum(distances, 4) ** 2) * (distances < 4)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
