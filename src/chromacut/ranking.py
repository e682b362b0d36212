"""Which colour space separates the seeds best."""

from typing import TYPE_CHECKING

import numpy as np

from chromacut import fuzzy
from chromacut.color.histograms import Bins
from chromacut.color.separability import separability
from chromacut.color.spaces import SPACES
from chromacut.seeds import Seeds
from chromacut.seeds.record import FOLDS

if TYPE_CHECKING:
    import pandas as pd

# Seeds say nothing of how large a class is, and most objects are a small part of their frame.
OBJECT_SHARE = 0.2
# Spaces are compared on at most this many seeds of each class.
SEEDS_PER_CLASS = 2000
# Where scores tie, a space that keeps more of the colour is less likely to meet a look-alike.
PREFERENCE = ("Lab", "KL", "RGB", "ab", "CbCr", "rg", "HS", "RG", "I", "H", "S")


def rank_color_spaces(seeds: Seeds, *, smoothing: float = 1.0) -> "pd.DataFrame":
    """Rank every colour space by how well it separates the seeds' classes.

    Returns
    -------
    DataFrame
        Best first. ``score`` is the fuzzy model's IoU on seeds held out in spatial blocks, and
        ``separability`` is Fang and Tan's eq. 1. Both are means over the object classes, each taken
        against the rest.

    Examples
    --------
    >>> import chromacut as cc
    >>> ranking = rank_color_spaces(Seeds.from_labels(*cc.samples.photograph()))
    >>> list(ranking.columns), len(ranking)
    (['space', 'score', 'separability'], 11)
    """
    import pandas as pd

    seeds = seeds.complete()
    chosen = spread_sample(seeds.indices, 10 * SEEDS_PER_CLASS)
    colors, indices = seeds.colors[chosen], seeds.indices[chosen]
    pairs = [(colors[indices == index], colors[indices != index]) for index in range(1, len(seeds.values))]
    rows = [
        (space, score, np.mean([separability(*pair, space) for pair in pairs]))
        for space, score in space_scores(seeds, smoothing).items()
    ]
    return pd.DataFrame(rows, columns=["space", "score", "separability"])


def space_scores(seeds: Seeds, smoothing: float) -> dict[str, float]:
    """Each space's cross-validated IoU on complete seeds, best first."""
    chosen = spread_sample(seeds.indices, SEEDS_PER_CLASS)
    colors, indices, folds = seeds.colors[chosen], seeds.indices[chosen], seeds.folds[chosen]
    scores = {}
    for space in SPACES:
        bins = Bins.spanning(space, colors, indices)
        surfaces = held_out_surfaces(bins, colors, indices, folds, smoothing)
        # Smaller differences are chance.
        scores[space] = round(float(surfaces[:, 1:, :-1].max(axis=(1, 2)).mean()), 2)
    return dict(sorted(scores.items(), key=lambda item: (-item[1], PREFERENCE.index(item[0]))))


def held_out_surfaces(
    bins: Bins, colors: np.ndarray, indices: np.ndarray, folds: np.ndarray, smoothing: float
) -> np.ndarray:
    """Each object class's `fuzzy.iou_surface`, every seed being judged by the other folds' histograms."""
    cells, classes = bins.cells(colors), indices.max() + 1
    counts = bins.histograms(cells, indices * FOLDS + folds, classes * FOLDS).reshape(
        classes, FOLDS, *bins.shape
    )
    totals = counts.sum(axis=1, keepdims=True)
    training = totals - counts
    for index, fold in np.argwhere(~training.reshape(classes, FOLDS, -1).any(axis=2)):
        # A class of one point cannot be held out.
        training[index, fold] = totals[index, 0]
    held = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    held_cells, held_indices = [cells[members] for members in held], indices[np.concatenate(held)]
    surfaces = []
    for index, pair in enumerate(zip(*fuzzy.densities(training, smoothing), strict=True), start=1):
        truth, falsity = (np.concatenate(list(map(fuzzy.memberships, side, held_cells))) for side in pair)
        surfaces.append(fuzzy.iou_surface(truth, falsity, held_indices == index, OBJECT_SHARE))
    return np.array(surfaces)


def spread_sample(indices: np.ndarray, most: int) -> np.ndarray:
    """Places of at most ``most`` seeds of each class, evenly spread."""
    classes = (np.flatnonzero(indices == index) for index in range(indices.max() + 1))
    return np.concatenate([members[:: -(-len(members) // most) or 1] for members in classes])
