"""The colour table: how likely each class is to have each colour."""

import numpy as np

from chromacut.color.histograms import blur_bins
from chromacut.grid import OPPONENT
from chromacut.kernels.decide import BINS, find_bins

# The axes suit the spread of the objects, and of this share of background. The middle 70% of the bins
# reach `SPAN` times that spread, which is at least `LEAST_SPREAD` levels.
BACKGROUND_SHARE, SPAN, LEAST_SPREAD = 0.3, 2.0, 1.0
# A few strokes overstate how thin and how slanted a class is, so its shape is pulled toward a ball.
ROUNDNESS, CORRELATION = 0.03, 0.5
# The two blurs of a histogram, in bins. The wide one has this share, or as much as so many seeds would.
NARROW, WIDE, WIDE_SHARE, WIDE_SEEDS = 0.7, 3.0, 0.05, 30
# The background has this share of a uniform density too, so that unseen colours are background.
BACKGROUND_FLOOR = 0.03
UNSEEN = 1e-9
# The full shares of the classes would swallow small objects, so a power of them is the prior.
PRIOR_ROUNDS, PRIOR_POWER, LEAST_SHARE = 6, 0.6, 0.005


def table_axes(colors: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(3, 4) axes that centre the table on the objects, and scale it to them and their background."""
    points = OPPONENT @ colors
    objects = weights * (indices > 0) / weights[indices > 0].sum()
    center = points @ objects
    offsets = points - center[:, None]
    shares = (1 - BACKGROUND_SHARE) * objects + BACKGROUND_SHARE * weights * (indices == 0)
    moments = (offsets * shares) @ offsets.T
    moments *= CORRELATION + (1 - CORRELATION) * np.eye(3)
    moments += (LEAST_SPREAD**2 + (ROUNDNESS + 0.3 * objects @ objects) * moments.trace()) * np.eye(3)
    whiten = np.linalg.inv(np.linalg.cholesky(moments)) / SPAN
    return np.column_stack([whiten @ OPPONENT, -whiten @ center]).astype(np.float32)


def bins_of(colors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The table's bin for each of (3, ...) colours, flattened."""
    bins = np.empty(colors[0].size, np.uint32)
    find_bins(np.ascontiguousarray(colors.reshape(3, -1), np.float32), axes, bins)
    return bins


def densities(bins: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(classes, bins): each class's smoothed histogram."""
    count = indices.max() + 1
    flat = np.bincount(indices * BINS**3 + bins, weights, count * BINS**3)
    counts = flat.astype(np.float32).reshape(count, BINS, BINS, BINS)
    wide = np.maximum(WIDE_SHARE, WIDE_SEEDS / (WIDE_SEEDS + np.bincount(indices)), dtype=np.float32)
    smoothed = blur_bins(counts, [NARROW] * 3)
    smoothed += wide[:, None, None, None] * (blur_bins(counts, [WIDE] * 3) - smoothed)
    smoothed[0] += BACKGROUND_FLOOR / BINS**3
    return np.where(smoothed < UNSEEN, np.float32(1e-30), smoothed).reshape(count, -1)


def class_shares(densities: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """The classes' shares of a scene whose pixels lie in ``bins``, by expectation-maximisation."""
    counts = np.bincount(bins).astype(np.float32)
    used = np.flatnonzero(counts)
    likelihoods, shares = densities[:, used], np.ones(len(densities), np.float32)
    for _ in range(PRIOR_ROUNDS):
        shares = (1 + shares * (likelihoods @ (counts[used] / (shares @ likelihoods)))) / (1 + len(bins))
    return np.maximum(shares, LEAST_SHARE)
