"""What the last frame says about each cell of this one, and how much each cue counts in a video."""

import numpy as np

from chromacut.kernels.evidence import poll
from chromacut.tracking.colors import Binned, blur, log_ratio
from chromacut.tracking.cutting import Cues
from chromacut.tracking.motion import background_motion

# What each cue adds to the log odds of object, as tuned on the training sequences of DAVIS 2016.
WEIGHTS = {
    "prior": -0.47,
    "nearness": 0.14,
    "last": -0.18,
    "history": 0.46,
    "neighbors": 0.2,
    "marked colors": 0.24,
    "marked looks": 0.23,
    "recent layout": 0.16,
    "motion": 0.26,
    "scenery": 0.27,
    "stillness": 0.34,
}
# So many cells within this radius vote on each cell, as far as their colour is within this many levels.
VOTERS, VOTING_RADIUS, LIKENESS = 20, 7, 12.0
# They lie on a spiral, more densely near the cell.
_SPIRAL = VOTING_RADIUS * ((np.arange(VOTERS) + 0.3) / VOTERS) ** 0.7 * np.exp(2.39996j * np.arange(VOTERS))
_OFFSETS = np.column_stack([_SPIRAL.imag, _SPIRAL.real]).round().astype(np.int64)


def camera_motion(blocks: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The motion of the background round an object that covers ``share`` of each cell."""
    return background_motion(blocks, blur(share, 3) < 0.02)


def from_last_frame(
    planes: np.ndarray,
    carried: np.ndarray,
    unmoved: np.ndarray,
    share: np.ndarray,
    own_motion: np.ndarray,
    scenery: np.ndarray,
) -> Cues:
    """Cues for coded ``planes``, in which the object is expected to cover ``share`` of each cell.

    ``carried`` and ``unmoved`` are the last frame's planes, brought along each cell's motion and along the
    camera's. ``own_motion`` is the difference of those two.
    """
    nearby = blur(share, 7, 2)
    others = (1 - share) * np.minimum(1, nearby * 10 + 0.1)
    votes = poll(planes, carried, share, _OFFSETS, LIKENESS) + 0.05
    known = (2 * scenery[3] - 0.4).clip(0, 1)
    change = 3 * np.log1p(0.3 * _difference(planes, scenery[:3] / (scenery[3] + 1e-4)))
    moved = (blur(_difference(planes, unmoved), 1) + 4) / (blur(_difference(planes, carried), 1) + 4)
    down, across = np.arcsinh(1.5 * own_motion) * 2 + 8.5
    return {
        "prior": 1.0,
        "nearness": np.log(np.abs(nearby) + 0.002),
        "last": 2 * share - 1,
        "neighbors": np.log(np.abs(votes[0] / votes[1])),
        "motion": _telling(Binned.of((down, 17), (across, 17)), share, others),
        "scenery": known * _telling(Binned.of((change, 12)), share * known, others * known),
        "stillness": _telling(Binned.of((4 * np.log(moved) + 4, 12)), share, others),
    }


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.abs(first - second).sum(axis=0)


def _telling(measure: Binned, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """What a measure says of each cell, learned on this very frame: nothing, if both sides show the same."""
    return log_ratio(measure.histograms(ours, theirs, 0.55), 0.03).take(measure.bins)
