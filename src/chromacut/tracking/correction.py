"""Apply the strokes on a later frame to what was followed into it."""

import numpy as np

from chromacut.images import Frame
from chromacut.kernels.components import Runs, find_runs
from chromacut.tracking.growing import Scene
from chromacut.tracking.regions import Box, joined, painted, runs_box, with_value
from chromacut.tracking.still import CELLS, find_marked, mark_cells
from chromacut.tracking.window import Window

# A correction is sought this many of its own lengths, and this share of the frame, beyond what it touches.
VIEW, LEAST_VIEW = 1.0, 0.15


def corrected(frame: Frame, followed: np.ndarray, strokes: Runs) -> np.ndarray:
    """``followed`` labels, changed only round the strokes that disagree with them."""
    labels = followed.copy()
    for value in np.unique(strokes.value):
        own = with_value(strokes, value)
        disputed = painted(own._replace(value=np.ones_like(own.value)), frame.shape, np.uint8) & (
            followed != value
        )
        if not disputed.any():
            continue
        others = strokes.select(strokes.value != value)
        others = others._replace(value=np.zeros_like(others.value))
        stroke = find_runs(disputed)
        if value and not (followed == value).any():
            found = find_marked(frame, joined([others, stroke]))
        else:
            found = _amendment(frame, stroke, others)
        region = painted(found, frame.shape, np.uint8) > 0
        _spare(region, followed, runs_box(stroke), spared=np.setdiff1d(followed[region], [0, *strokes.value]))
        labels[region] = value
    return labels


def _amendment(frame: Frame, stroke: Runs, others: Runs) -> Runs:
    """What belongs with a correcting stroke: unlike a whole object, it keeps to the stroke's own colours."""
    whole, box = Box(0, 0, *frame.shape), runs_box(stroke)
    window = Window.over(box.grown(VIEW * box.diagonal + LEAST_VIEW * whole.diagonal).within(whole), CELLS)
    rgb, marks = window.read(frame), mark_cells(window, joined([others, stroke]))[1]
    scene = Scene(rgb)
    mask = scene.grow(marks > 0, (marks == 0) | scene.unlike(marks > 0))
    return window.outline(frame, rgb, mask.view(np.uint8))


def _spare(region: np.ndarray, followed: np.ndarray, stroke: Box, spared: np.ndarray) -> None:
    """Where ``region`` would take most of an object, limit it to the stroke's surroundings."""
    top, left, bottom, right = (max(0, int(edge)) for edge in stroke.grown(stroke.diagonal / 2))
    for value in spared:
        mask = followed == value
        if np.count_nonzero(mask & region) > 0.75 * np.count_nonzero(mask):
            mask[top:bottom, left:right] = False
            region &= ~mask
