"""From weighted cues to a mask whose outline follows the picture's edges."""

from collections.abc import Mapping

import numpy as np

from chromacut.kernels.evidence import contrasts
from chromacut.kernels.mincut import NEIGHBORS, min_cut

STEP_LENGTHS = np.hypot(*np.transpose(NEIGHBORS)).astype(np.float32)[:, None, None]
# Contrast below this many levels, squared, is noise even in a picture that has no other.
LEAST_CONTRAST = 2
# More than all of a cell's links together: what a stroke is worth.
CERTAIN = 1000

Cues = dict[str, np.ndarray | float]


def weigh(cues: Cues, weights: Mapping[str, float]) -> np.ndarray:
    """The log odds that each cell is object."""
    return np.asarray(sum(weights[name] * cue for name, cue in cues.items()), np.float32)


def link_strengths(planes: np.ndarray, strength: float, sharpness: float, least: float) -> np.ndarray:
    """The cost of parting neighbours: ``strength`` if they are alike, down to ``least`` of that."""
    contrast = contrasts(planes) / STEP_LENGTHS**2
    likeness = 1 / (1 + contrast * (sharpness / (contrast.mean() + LEAST_CONTRAST)))
    return (likeness * likeness + least) * (strength / STEP_LENGTHS)


def cut(odds: np.ndarray, links: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """The likeliest mask that holds ``inside`` and none of ``outside``."""
    return min_cut(np.where(inside, CERTAIN, np.where(outside, -CERTAIN, odds)), links)
