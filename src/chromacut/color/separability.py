"""Fang and Tan's measure of how well a colour space separates two classes."""

import numpy as np

from chromacut.color.spaces import convert, get_space, mean_hue, unwrap


def separability(objects: np.ndarray, background: np.ndarray, space: str) -> float:
    """Eq. 1: the distance between two classes' means over the sum of their variances.

    Both are (N, 3) RGB in 0..1. The value depends on the space's units, which are those of `convert`.
    It is 0 for equal means, and infinite for two different flat colours.
    """
    first, second = (convert(np.asarray(colors, np.float64), space) for colors in (objects, background))
    if get_space(space).circular:
        hue = mean_hue(first[:, 0])
        first, second = unwrap(first, hue), unwrap(second, hue)
    distance = float(np.linalg.norm(first.mean(axis=0) - second.mean(axis=0)))
    variance = float(first.var(axis=0).sum() + second.var(axis=0).sum())
    if distance < 1e-7:
        return 0.0
    return distance / variance if variance > 1e-20 else np.inf
