"""Logistic regression from a cell's surroundings to its class."""

import numpy as np

SEEDS_PER_CLASS = 600
RIDGE = 0.002
# Features are scaled by their spread, but a spread of fewer levels than this is noise.
LEAST_SPREAD = 5.0
# Scales the squared terms, so that the ridge holds them back more.
SQUARES = 0.3
ROUNDS = 7


def fit_context(features: np.ndarray, indices: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """(classes, 1 + 2 F) weights for `add_context`, from the seeds' (N, F) surroundings."""
    if not np.bincount(indices, minlength=count).all():
        return np.zeros((count, 1 + 2 * features.shape[1]), np.float32)
    chosen, weights = _draw(indices, weights)
    features, indices = features[chosen].astype(np.float64), indices[chosen]
    center, spread = features.mean(axis=0), np.hypot(features.std(axis=0), LEAST_SPREAD)
    scaled = (features - center) / spread
    terms = np.column_stack([np.ones(len(scaled)), scaled, SQUARES * scaled**2])
    found = np.array([_regress(terms, indices == index, weights) for index in range(count)])
    linear, square = np.split(found[:, 1:], 2, axis=1)
    linear, square = linear / spread, SQUARES * square / spread**2
    constant = found[:, 0] - linear @ center + square @ center**2
    return np.column_stack([constant, linear - 2 * square * center, square]).astype(np.float32)


def _draw(indices: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Seeds at even steps through each class's weight, and new weights that sum to 1 in each class."""
    count = indices.max() + 1
    draws = min(SEEDS_PER_CLASS, 4 * SEEDS_PER_CLASS // count)
    order = np.argsort(indices, kind="stable")
    ladder = np.cumsum((weights / np.bincount(indices, weights)[indices])[order])
    chosen, times = np.unique(
        np.searchsorted(ladder, (np.arange(count * draws) + 0.5) / draws), return_counts=True
    )
    return order[chosen], times / draws


def _regress(terms: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Ridge logistic regression by Newton's method. The first term, the constant, is hardly penalised."""
    penalty = np.diag([1e-6] + [RIDGE] * (terms.shape[1] - 1))
    found = np.zeros(terms.shape[1])
    for _ in range(ROUNDS):
        chances = 0.5 + 0.5 * np.tanh(terms @ found / 2)
        curvature = (terms.T * (weights * chances * (1 - chances))) @ terms + penalty
        found -= np.linalg.solve(curvature, (weights * (chances - targets)) @ terms + penalty @ found)
    return found
