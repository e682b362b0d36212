"""Split colours into groups."""

import numpy as np

from chromacut.color.injection import chroma

# Added to intensity, since the hue of darker colours is mostly noise.
DARK = 0.1
# Injection moves a dark colour's saturation more than a light one's, so intensity has some say.
INTENSITY_WEIGHT = 0.35


def cluster(colors: np.ndarray, most: int) -> np.ndarray:
    """Number (N, 3) colours by group of like hue and saturation, halving the most scattered group in turn."""
    c1, c2, _ = chroma(colors)
    intensity = colors.mean(axis=1) + DARK
    points = np.column_stack([c1 / intensity, c2 / intensity, INTENSITY_WEIGHT * np.log(intensity)])
    members = np.zeros(len(colors), int)
    scatter = [_scatter(points)]
    while len(scatter) < most and max(scatter) > 1e-9:
        widest = int(np.argmax(scatter))
        mine = np.flatnonzero(members == widest)
        second = _halve(points[mine])
        members[mine[second]] = len(scatter)
        scatter[widest] = _scatter(points[mine[~second]])
        scatter.append(_scatter(points[mine[second]]))
    return members


def _scatter(points: np.ndarray) -> float:
    return float(points.var(axis=0).sum() * len(points))


def _halve(points: np.ndarray) -> np.ndarray:
    """Otsu's cut across the points' longest axis."""
    centered = points - points.mean(axis=0)
    along = centered @ np.linalg.eigh(centered.T @ centered)[1][:, -1]
    ordered, counts = np.sort(along), np.arange(1, len(along))
    between = np.cumsum(ordered)[:-1] ** 2 / (counts * counts[::-1])
    return along > ordered[between.argmax()]
