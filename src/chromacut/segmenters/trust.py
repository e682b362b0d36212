"""How far a model can be trusted: on a frame, and between two classes."""

from itertools import combinations

import numpy as np

from chromacut.color.histograms import Bins, smooth
from chromacut.color.spaces import valid_colors
from chromacut.seeds import Seeds

SAMPLE_PIXELS = 2048
# A frame whose fit is below this is pointed out to the user.
POOR_FIT = 0.7
# A colour is familiar if a training frame had one in the same or a neighbouring cell of this grid.
FAMILIAR_BINS = 48
# Two classes are confused if they share this much of their colours, which costs a quarter of their pixels.
CONFUSED_OVERLAP = 0.5


def familiar_cells(seeds: Seeds) -> np.ndarray:
    """Which cells of the RGB cube the training frames reach. With no training frames, all do."""
    from scipy import ndimage

    seen = np.full((FAMILIAR_BINS,) * 3, not seeds.records)
    for record in seeds.records:
        for colors in (record.colors, record.scene):
            seen[_cells(colors)] = True
    return ndimage.binary_dilation(seen)


def familiar_share(familiar: np.ndarray, sample: np.ndarray) -> float:
    """The share of a frame's sample that lies in `familiar_cells`."""
    hits = familiar[_cells(sample)]
    return float(hits.mean()) if len(hits) else 0.0


def _cells(colors: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(np.clip((valid_colors(colors) * FAMILIAR_BINS).astype(int), 0, FAMILIAR_BINS - 1).T)


def confusions(seeds: Seeds) -> list[tuple[int, int]]:
    """Pairs of marked classes whose colour histograms overlap too much."""
    if len(seeds.values) < 2:
        return []
    bins = Bins.spanning("KL", seeds.colors, seeds.indices)
    counts = bins.histograms(bins.cells(seeds.colors), seeds.indices, len(seeds.values))
    shares = [smooth(histogram[None], 1) / max(histogram.sum(), 1) for histogram in counts]
    return [
        (int(seeds.values[first]), int(seeds.values[second]))
        for first, second in combinations(range(len(shares)), 2)
        if np.minimum(shares[first], shares[second]).sum() > CONFUSED_OVERLAP
    ]
