"""The fuzzy colour distribution model's memberships and thresholds.

Y. Fang and T. Tan, "A Novel Adaptive Colour Segmentation Algorithm and Its Application to Skin
Detection", British Machine Vision Conference, 2000.
"""

from itertools import product
from typing import Literal

import numpy as np

from chromacut.color.histograms import smooth

Variant = Literal["adaptive", "fixed", "truth", "falsity"]

# The cuts that fitting chooses among. They start above 0, or unseen colours would be object.
LEVELS = np.linspace(0.04, 1, 40) ** 2
_BETWEEN_LEVELS = (LEVELS[1:] + LEVELS[:-1]) / 2
# Where the seeds allow many cuts equally, take the one nearest these; and the cost of straying from them.
USUAL_CUTS = (0.02, 0.3)
STRAYING = 0.02
# The weights of eq. 5 that are tried, and the IoU that a weight of 1 has to earn to be worth having.
WEIGHTS = np.append(0, np.outer(np.geomspace(0.01, 0.8, 16), [1, -1]))
PULL = 0.02
# The least widths of the sigmoids in L and D.
LEAST_SPREAD = (0.05, 0.25)


def memberships(counts: np.typing.ArrayLike, at: np.ndarray | None = None) -> np.ndarray:
    """Eq. 2: for each bin of a histogram, the share of samples in other bins that are no fuller.

    With ``at``, only the memberships of those flat bins.

    Examples
    --------
    >>> memberships([0, 1, 1, 3, 5]).tolist()
    [0.0, 0.1, 0.1, 0.2, 0.5]
    """
    counts = np.asarray(counts)
    ordered = np.sort(counts[counts > 0])
    sums = np.concatenate([[0], np.cumsum(ordered, dtype=np.float64)])
    wanted = counts if at is None else counts.reshape(-1)[at]
    return (sums[np.searchsorted(ordered, wanted, side="right")] - wanted) / (sums[-1] or 1)


def densities(counts: np.ndarray, smoothing: float) -> tuple[np.ndarray, np.ndarray]:
    """From histograms (classes, copies, *bins), each object class's density and that of the rest.

    Both are (classes - 1, copies, cells + 1), the last cell being the empty one outside the bins.
    """
    smoothed = np.stack([smooth(histograms, smoothing) for histograms in counts])
    flat = np.pad(smoothed.reshape(*counts.shape[:2], -1), [(0, 0), (0, 0), (0, 1)])
    flat /= np.maximum(flat.sum(axis=2, keepdims=True), np.float32(1e-9))
    return flat[1:], np.maximum(flat.sum(axis=0) - flat[1:], 0)


def threshold(
    parameters: np.ndarray, luminance: np.typing.ArrayLike, ratio: np.typing.ArrayLike
) -> np.ndarray:
    """Eq. 5, for parameters (..., 7): b, w1, w2, theta1, theta2, theta3, theta4."""
    b, w1, w2, *theta = (parameters[..., i] for i in range(7))
    return b + w1 * _falling(luminance, theta[0], theta[1]) + w2 * _falling(ratio, theta[2], theta[3])


def _falling(x: np.typing.ArrayLike, center: np.ndarray, width: np.ndarray) -> np.ndarray:
    """1 / (1 + exp((x - center) / width)), in a form that cannot overflow."""
    return (1 - np.tanh((x - center) / width / 2)) / 2


def nearest_levels(alphas: np.ndarray) -> np.ndarray:
    """The place in `LEVELS` of each threshold."""
    return _BETWEEN_LEVELS.searchsorted(alphas)


def classify(truth: np.ndarray, falsity: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Eqs. 3 and 4: class indices from memberships (objects, N) and cuts (objects, 2).

    A colour that several classes accept goes to the one with the greatest t - f.
    """
    accepted = (truth >= cuts[:, :1]) & (falsity < cuts[:, 1:])
    if len(accepted) == 1:
        return accepted[0].view(np.uint8)
    best = np.where(accepted, truth - falsity, -np.inf).argmax(axis=0)
    return ((best + 1) * accepted.any(axis=0)).astype(np.uint8)


def scores(truth: np.ndarray, falsity: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Scores (classes, N), background first, that agree with `classify`.

    The chosen class scores from a half to 1 as t - f rises. Any other scores from a half to 0 as its
    colour lies further outside the cuts.
    """
    chosen = classify(truth, falsity, cuts) == np.arange(1, len(truth) + 1)[:, None]
    inside = (1 + np.clip(truth - falsity, 0.01, 1)) / 2
    outside = 0.49 * np.minimum(truth / np.maximum(cuts[:, :1], LEVELS[0]), 1) * (1 - falsity)
    objects = np.where(chosen, inside, outside)
    return np.concatenate([1 - objects.max(axis=0, keepdims=True), objects]).astype(np.float32)


def accepted_shares(truth: np.ndarray, falsity: np.ndarray) -> np.ndarray:
    """The share of samples that each pair of cuts accepts, as (levels + 1, levels + 1).

    The first row has no cut on truth, and the last column none on falsity.
    """
    size = len(LEVELS) + 1
    rows, cols = np.searchsorted(LEVELS, truth, side="right"), np.searchsorted(LEVELS, falsity, side="right")
    counts = np.bincount(rows * size + cols, minlength=size**2).reshape(size, size)
    return counts[::-1].cumsum(axis=0)[::-1].cumsum(axis=1) / max(len(truth), 1)


def iou_surface(truth: np.ndarray, falsity: np.ndarray, is_object: np.ndarray, prior: float) -> np.ndarray:
    """The IoU of each pair of cuts, laid out as `accepted_shares`, if the object's share is ``prior``."""
    hits = accepted_shares(truth[is_object], falsity[is_object])
    false_alarms = accepted_shares(truth[~is_object], falsity[~is_object])
    return prior * hits / (prior + (1 - prior) * false_alarms)


def fixed_cuts(surface: np.ndarray, variant: Variant) -> tuple[float, float]:
    """The best alpha_t and alpha_f on an `iou_surface`. 0 and 2 are no cut at all."""
    straying = [STRAYING * (np.sqrt(LEVELS) - np.sqrt(usual)) ** 2 for usual in USUAL_CUTS]
    if variant == "truth":
        return LEVELS[np.argmax(surface[1:, -1] - straying[0])], 2.0
    if variant == "falsity":
        return 0.0, LEVELS[np.argmax(surface[0, :-1] - straying[1])]
    merit = surface[1:, :-1] - straying[0][:, None] - straying[1]
    row, col = np.unravel_index(merit.argmax(), merit.shape)
    return float(LEVELS[row]), float(LEVELS[col])


def fixed_parameters(cuts: tuple[float, float]) -> np.ndarray:
    """Parameters (2, 7) of eq. 5 that give these cuts in any light."""
    return np.array([[cut, 0, 0, 0, 1, 0, 1] for cut in cuts], float)


def adaptive_parameters(
    cuts: tuple[float, float], surfaces: np.ndarray, figures: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """Parameters (2, 7) of eq. 5, fitted to images with these `iou_surface`s and (L, D) ``figures``.

    The sigmoids are centred on the ``usual`` L and D, where the thresholds stay at ``cuts``. Their
    weights are searched in turn, and pulled toward 0.
    """
    parameters = fixed_parameters(cuts)
    parameters[:, 3::2], parameters[:, 4::2] = usual, np.maximum(figures.std(axis=0), LEAST_SPREAD)
    for _, which, weight in product(range(2), range(2), (1, 2)):
        tried = np.repeat(parameters[None], len(WEIGHTS), axis=0)
        tried[:, which, weight] = WEIGHTS
        tried[:, :, 0] = cuts - tried[:, :, 1:3].sum(axis=2) / 2
        alphas = threshold(tried[:, :, None], *figures.T)
        rows, cols = nearest_levels(alphas).transpose(1, 0, 2)
        merit = surfaces[np.arange(len(surfaces)), rows + 1, cols].mean(axis=1) - PULL * np.abs(WEIGHTS)
        parameters = tried[merit.argmax()]
    return parameters
