"""How seeds correct the skin model: each stroke raises its class's odds on colours like its own."""

import numpy as np

from chromacut.archive import expect, expect_array
from chromacut.color.histograms import Bins, smooth
from chromacut.seeds import Record, Seeds
from chromacut.segmenters.skin import colors

SPACE = "KL"
# How much of the RGB cube one unit of volume in that space holds.
CUBES_PER_UNIT = 4
# Seeds of one flat colour must still reach the centre of their cell in the colour grid.
LEAST_WIDTH = colors.WIDTH / 2
# Shares of the narrow and the wide blur. The wide one reaches shades that a stroke missed.
BLURS = {1.0: 0.9, 3.0: 0.1}
# What a stroke adds where its colours are as dense as a uniform spread's. This is about enough to turn the
# pixels under it. More would also turn true skin whenever a stroke marks a wall of the same colour.
STROKE_EVIDENCE = 0.07
# A stroke of more pixels than this counts for more, but only by the root, so as not to drown short ones.
SHORT_STROKE = 200
# Past this many strokes a class gains no more in all, or the network would end up with no say.
MOST_STROKES = 10


def learn(seeds: Seeds, classes: np.ndarray) -> dict[str, np.ndarray]:
    """Bins that span the seeds, and the evidence for each of ``classes`` in each bin and outside them."""
    bins = _spanning(seeds)
    cells, weights = bins.cells(seeds.colors), np.concatenate([_weights(record) for record in seeds.records])
    evidence = np.zeros((len(classes), bins.size + 1), np.float32)
    for value in seeds.values:
        mine = seeds.classes == value
        # `smooth` picks its width from the number of seeds, so the weights must add up to that.
        flat = np.bincount(cells[mine], weights[mine] / weights[mine].mean(), bins.size + 1)
        counts = flat[:-1].astype(np.float32).reshape(1, *bins.shape)
        shares = np.ravel(sum(share * smooth(counts, width) for width, share in BLURS.items())) / mine.sum()
        strength = STROKE_EVIDENCE * min(weights[mine].sum(), MOST_STROKES)
        evidence[classes == value, :-1] = strength * shares / (CUBES_PER_UNIT * bins.width.prod())
    return {"low": bins.low, "width": bins.width, "evidence": evidence}


def _spanning(seeds: Seeds) -> Bins:
    bins = Bins.spanning(SPACE, seeds.colors, seeds.indices)
    width = np.maximum(bins.width, LEAST_WIDTH)
    return bins._replace(low=bins.low - (width - bins.width) * bins.shape[0] / 2, width=width)


def _weights(record: Record) -> np.ndarray:
    """How much of a stroke each seed counts as."""
    sizes = np.bincount(record.strokes)[record.strokes]
    return np.sqrt(np.maximum(sizes / SHORT_STROKE, 1)) / sizes


def evidence(learned: dict[str, np.ndarray]) -> np.ndarray:
    """(classes, cells): what `learn` found, on the skin model's colour grid."""
    return learned["evidence"].take(_bins(learned).cells(colors.centers()), axis=1)


def check(learned: dict[str, np.ndarray], class_count: int) -> None:
    """Refuse arrays from a file that `learn` could not have made."""
    for name in ("low", "width"):
        expect_array(learned[name], np.float32, 3)
    expect_array(learned["evidence"], np.float32, class_count, _bins(learned).size + 1)
    expect(np.all(learned["width"] > 0) and np.all(learned["evidence"] >= 0), "evidence")


def _bins(learned: dict[str, np.ndarray]) -> Bins:
    return Bins(SPACE, learned["low"], learned["width"], 0.0)
