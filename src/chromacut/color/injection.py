"""Colour injection: the vector that best separates two classes in hue and saturation.

E. Blanco, M. Mazo, L. Bergasa, S. Palazuelos, J. Rodríguez, C. Losada and J. Martín, "Class Separation
Improvements in Pixel Classification Using Colour Injection", Sensors 10(8):7803, 2010.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from chromacut.kernels import hsi

HUE_WEIGHT = 0.85
NO_VECTOR = np.zeros(3)
# The separation angles that are tried, negative on side -1. They crowd toward 0, where beta turns fastest.
_SIDE = np.pi * np.linspace(0, 1, 42)[1:-1] ** 1.5
THETAS = np.concatenate([-_SIDE[::-1], _SIDE])
ZOOM_STEPS = 9
# From C1 and C2 back to RGB, with no change of intensity.
_TO_RGB = np.array([[2, -1, -1], [0, 3**0.5, -(3**0.5)]]) / 3

# The shares of a component's peak density, in the plane and in intensity, above which pixels are seeds.
OBJECT_CORE = (0.45, 0.4)
BACKGROUND_CORE = (0.6, 0.5)


class Injection(NamedTuple):
    """What the search found.

    Attributes
    ----------
    vector : (3,) array
        The RGB to add, on a scale of 0..1. It sums to 0, and is all 0 if no injection helps.
    angle, angle_before : float
        Degrees between the classes' mean hues, with and without it.
    fisher_before, fisher_after : float
        FR_H + FR_S.
    beta : float
        The score that the search maximised.
    thetas, betas : arrays
        The angles tried, in degrees and negative on side -1, and their scores; NaN where not allowed.
    """

    vector: np.ndarray
    angle: float
    angle_before: float
    fisher_before: float
    fisher_after: float
    beta: float
    thetas: np.ndarray
    betas: np.ndarray


def chroma(colors: np.ndarray, vector: np.ndarray = NO_VECTOR) -> np.ndarray:
    """C1, C2 and S, as (3, N), of (N, 3) colours with ``vector`` added. Nothing is clipped."""
    return hsi.coordinates(_doubles(colors), _doubles(vector))


def hue_saturation(colors: np.ndarray, vector: np.ndarray = NO_VECTOR) -> tuple[np.ndarray, np.ndarray]:
    """HSI's H, in radians, and S of (N, 3) colours with ``vector`` added."""
    c1, c2, saturation = chroma(colors, vector).astype(np.float32)
    # Rounding errors would give greys every hue.
    return np.arctan2(c2, c1) * (np.abs(c1) + np.abs(c2) > 1e-6), saturation


def fisher_ratio(first: np.ndarray, second: np.ndarray, vector: np.ndarray = NO_VECTOR) -> np.ndarray:
    """FR_H and FR_S (eqs. 5 and 6) of two classes of (N, 3) colours with ``vector`` added."""
    return hsi.fisher_ratios(_doubles(first), _doubles(second), _doubles(vector)[None])[:2, 0]


def vectors_for(means: np.ndarray, thetas: np.ndarray) -> np.ndarray:
    """The vectors (T, 3) that set the object's and the background's (2, 3) means ``thetas`` apart."""
    c1, c2, _ = chroma(means)
    start, other = c1 + 1j * c2
    half = np.abs(thetas) / 2
    target = (start - other) / (2 * np.sin(half)) * np.exp(1j * np.sign(thetas) * (np.pi / 2 - half))
    return (target - start).view(float).reshape(-1, 2) @ _TO_RGB


def search(
    objects: np.ndarray, background: np.ndarray, hue_weight: float = HUE_WEIGHT, thetas: np.ndarray = THETAS
) -> Injection:
    """The best injection for two classes of (N, 3) colours. It never lowers the Fisher ratio."""
    trial = _Trial(_doubles(objects), _doubles(background), hue_weight)
    betas = trial.betas(thetas)
    vector = NO_VECTOR
    if not np.isnan(betas).all():
        theta, beta = _refine(trial, thetas, betas)
        if beta > trial.beta(trial.before) + 1e-6:
            vector = vectors_for(trial.means, np.array([theta]))[0]
    after = trial.ratios(vector[None])[:, 0]
    return Injection(
        vector=vector.copy(),
        angle=float(np.degrees(after[2])),
        angle_before=float(np.degrees(trial.before[2])),
        fisher_before=float(trial.before[0] + trial.before[1]),
        fisher_after=float(after[0] + after[1]),
        beta=float(trial.beta(after)),
        thetas=np.degrees(thetas),
        betas=betas,
    )


class _Trial:
    """Scores separation angles for one pair of classes."""

    def __init__(self, objects: np.ndarray, background: np.ndarray, hue_weight: float) -> None:
        self._classes = objects, background
        self._hue_weight = hue_weight
        self.means = np.array([objects.mean(axis=0), background.mean(axis=0)])
        self.before = self.ratios(NO_VECTOR[None])[:, 0]

    def ratios(self, vectors: np.ndarray) -> np.ndarray:
        return hsi.fisher_ratios(*self._classes, vectors)

    def beta(self, ratios: np.ndarray) -> np.ndarray:
        hue, saturation = 1 - 1 / np.sqrt(np.maximum(ratios[:2], 1e-12))
        return self._hue_weight * hue + (1 - self._hue_weight) * saturation

    def betas(self, thetas: np.ndarray) -> np.ndarray:
        """NaN where a mean leaves the RGB cube or the Fisher ratio falls."""
        vectors = vectors_for(self.means, thetas)
        valid = ((vectors >= -self.means.min(axis=0)) & (vectors <= 1 - self.means.max(axis=0))).all(axis=1)
        ratios = self.ratios(vectors[valid])
        betas = np.full(len(thetas), np.nan)
        betas[valid] = np.where(ratios[0] + ratios[1] > self.before[:2].sum(), self.beta(ratios), np.nan)
        return betas


def _refine(trial: _Trial, thetas: np.ndarray, betas: np.ndarray) -> tuple[float, float]:
    """Look closer at the best angle, and take the top of a cubic through that neighbourhood."""
    best = int(np.nanargmax(betas))
    around = thetas[max(best - 1, 0) : best + 2]
    around = around[np.sign(around) == np.sign(thetas[best])]
    close = np.append(np.linspace(around[0], around[-1], ZOOM_STEPS), thetas[best])
    scores = trial.betas(close)
    known = np.flatnonzero(~np.isnan(scores[:-1]))
    if len(known) >= 4:
        cubic = np.linalg.lstsq(np.vander(known, 4), scores[known])[0]
        steps = np.linspace(known[0], known[-1], 200)
        top = np.interp(steps[np.polyval(cubic, steps).argmax()], known, close[known])
        close, scores = np.append(close, top), np.append(scores, trial.betas(np.array([top])))
    best = int(np.nanargmax(scores))
    return close[best], scores[best]


def hardest_pair(classes: list[np.ndarray]) -> tuple[int, int]:
    """Which two of these (N, 3) classes have the lowest Fisher ratio, the later one first."""
    pairs = combinations(reversed(range(len(classes))), 2)
    return min(pairs, key=lambda pair: fisher_ratio(classes[pair[0]], classes[pair[1]]).sum())


def core(below_peak: np.ndarray, colors: np.ndarray, shares: tuple[float, float]) -> np.ndarray:
    """Which of a component's pixels are seeds, given how far their log densities lie below its peak."""
    intensity = colors[:, 0] + colors[:, 1] + colors[:, 2]
    squares = (intensity - intensity.mean()) ** 2
    return (below_peak <= -np.log(shares[0])) & (squares <= -2 * np.log(shares[1]) * squares.mean() + 1e-9)


def _doubles(array: np.typing.ArrayLike) -> np.ndarray:
    """One type and layout, so that each kernel is compiled once."""
    return np.require(array, np.float64, ["C", "W"])
