"""Infer the background when only objects are marked.

The whole scene will not do as background, since it contains the object. Instead its colours are split
into clusters, the hills of their histogram. A hill that is marked belongs to the mark's class, and the
others are background.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from chromacut.color.spaces import convert, valid_colors
from chromacut.kernels.hills import climb
from chromacut.seeds.record import FOLDS, Record

BINS = 32
# Shading changes an object's lightness far more than its colour.
LIGHTNESS_WEIGHT = 0.2
SIGMA = 1.2
# Two hills are one if the pass between them is at least this share of the lower one's height.
PASS_HEIGHT = 0.6
# Marks that lie this low on their hill are a small object on the slope of a large background.
FOOT = 0.03
# A hill is a class's if it holds this share of the class's marks, so that a slip of the brush claims none;
# and this many times its share of the scene, so that crossing a white button does not claim a white wall.
CLAIM, CLAIM_PER_SCENE = 0.05, 0.6
GROWN_PER_CLASS = 1000


def with_background(records: tuple[Record, ...]) -> tuple[Record, ...]:
    """The records, with more seeds for each class and seeds for the background taken from their scenes."""
    return tuple(_grown(record.anonymous()) for record in records)


def _grown(record: Record) -> Record:
    scene = valid_colors(record.scene)
    hills = _hills(np.concatenate([record.colors, scene]), len(record.colors))
    marked, hills = hills[: len(record.colors)], hills[len(record.colors) :]
    values, indices = np.unique(record.classes, return_inverse=True)
    claims = np.zeros((len(values), max(marked.max(), hills.max(initial=0)) + 1))
    np.add.at(claims, (indices, marked), 1 / np.bincount(indices)[indices])
    needed = np.maximum(
        CLAIM, CLAIM_PER_SCENE * np.bincount(hills, minlength=claims.shape[1]) / (len(hills) or 1)
    )
    claimants = (claims >= np.minimum(needed, claims.max(axis=1, keepdims=True))).sum(axis=0)
    # A hill that several classes share is left to their own marks.
    owners = np.select([claimants == 0, claimants == 1], [0, values[claims.argmax(axis=0)]], -1)[hills]
    parts = [(value, scene[owners == value]) for value in (0, *values)]
    if not len(parts[0][1]):
        parts[0] = (0, _unlike(record.colors))
    for value, colors in parts:
        record = _extended(record, colors[:: -(-len(colors) // GROWN_PER_CLASS) or 1], value)
    return record


def _hills(colors: np.ndarray, marks: int) -> np.ndarray:
    """Number each colour by the hill of the histogram that it lies on."""
    points = convert(colors, "Lab") * [LIGHTNESS_WEIGHT, 1, 1]
    low, high = np.quantile(points, [0.001, 0.999], axis=0)
    low, high = np.minimum(low, points[:marks].min(axis=0)), np.maximum(high, points[:marks].max(axis=0))
    width = max((high - low).max() / BINS, 1e-4)
    cells = tuple(((np.clip(points, low, high) - low) / width).astype(int).T)
    counts = np.zeros([axis.max() + 1 for axis in cells])
    np.add.at(counts, cells, 1)
    density = ndimage.gaussian_filter(counts, SIGMA, mode="constant")
    hills, heights = climb(density, PASS_HEIGHT)[cells], density[cells]
    for hill in np.unique(hills[:marks]):
        members = np.flatnonzero(hills == hill)
        peak, marked = members[heights[members].argmax()], members[members < marks]
        if np.median(heights[marked]) < FOOT * heights[peak]:
            # The foot becomes a hill of its own, up to halfway to the peak.
            way = points[marked].mean(axis=0) - points[peak]
            hills[members[(points[members] - points[peak]) @ way > way @ way / 2]] = hills.max() + 1
    return hills


def _unlike(marks: np.ndarray) -> np.ndarray:
    """For a scene of one cluster: the corners of the RGB cube, but for the one nearest the marks."""
    corners = np.array(list(np.ndindex(2, 2, 2)), np.float32)
    return corners[np.argsort(np.linalg.norm(corners - marks.mean(axis=0), axis=1))[1:]]


def _extended(record: Record, colors: np.ndarray, value: int) -> Record:
    count = len(colors)
    return replace(
        record,
        colors=np.concatenate([record.colors, colors]),
        classes=np.append(record.classes, np.full(count, value, np.int32)),
        strokes=np.append(record.strokes, np.full(count, record.strokes.max() + 1, np.int32)),
        folds=np.append(record.folds, (np.arange(count) % FOLDS).astype(np.uint8)),
    )
