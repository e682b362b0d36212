"""How fine a detail the model keeps: the size of its cells, and how much a pixel's own colour counts."""

import numpy as np

from chromacut import grid
from chromacut.seeds import Seeds
from chromacut.seeds.surroundings import dilution

# The weight of a pixel's log probability beside its cells' votes. With the least it only moves an outline;
# with the most it overrules them.
PIXEL_WEIGHTS = (0.05, 1.0)
# The weight rises over each of these ranges: as fewer of the scene's colours are in doubt, for then colour
# alone makes no specks; and as even the finest cells blur the objects away.
DOUBTFUL_SHARES, DILUTIONS = (0.06, 0.16), (0.15, 0.4)
# A colour is in doubt if its best class leads by less than this log probability.
CLEAR_LEAD = 3
# A scene's sample may miss small objects, which are then taken to have this many of its pixels.
LEAST_OBJECT = 10


def pixel_weight(seeds: Seeds, scene: np.ndarray) -> float:
    """From the seeds, and the (classes, N) log probabilities of their scenes' colours."""
    second, best = np.sort(scene, axis=0)[-2:]
    doubtful, objects = np.sum(best - second < CLEAR_LEAD), np.sum(best > scene[0])
    share = doubtful / (doubtful + objects + LEAST_OBJECT * len(seeds.records))
    losses = []
    for record in seeds.records:
        features, known = record.surroundings, slice(len(record.surroundings))
        colors = 255 * record.colors[known] @ grid.OPPONENT.T
        losses.append(dilution(colors, features[:, :3], features, record.classes[known]))
    logs = np.log(PIXEL_WEIGHTS)
    by_doubt = np.interp(share, DOUBTFUL_SHARES, logs[::-1])
    return float(np.exp(max(by_doubt, np.interp(np.quantile(losses, 0.75), DILUTIONS, logs))))


def cell_scale(seeds: Seeds) -> np.ndarray:
    """The size of the training frames' finer cells: as a share of the usual size, and in pixels."""
    sizes = [(r.cell / grid.usual_size(r.shape), r.cell) for r in seeds.records if r.classes.any()]
    return np.quantile(sizes, 0.25, axis=0, method="lower")


def cell_size(scale: np.ndarray, shape: tuple[int, int]) -> int:
    """The side of a frame's cells, for a model of this `cell_scale`.

    A larger frame may show the same scene more finely, or more of the scene. Cells that are too fine cost
    only time, so they grow no more than about twofold.
    """
    share, pixels = scale.tolist()
    return max(grid.finest_size(shape), round(min(share * grid.usual_size(shape), 2 * pixels + 1)))
