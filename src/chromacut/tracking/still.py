"""Cut the marked objects out of one picture."""

from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Frame, as_source
from chromacut.kernels.components import Runs, paint, pieces
from chromacut.limits import check_result_size
from chromacut.tracking.growing import Scene
from chromacut.tracking.regions import Box, joined, with_value
from chromacut.tracking.strokes import label_type, read_strokes
from chromacut.tracking.window import Window

CELLS = 40_000
# A piece is looked at again, closer, if it and a margin of its own size take under this share of the view.
CLOSE_UP_SHARE = 0.25
MOST_CLOSE_UPS = 16


def cut_out(image: Any, strokes: Any, *, background: int = 1, white_level: float | None = None) -> np.ndarray:
    """Label the objects that ``strokes`` lie on, and none of their look-alikes.

    Parameters
    ----------
    image : array-like, shape (H, W, 3)
    strokes : array-like, shape (H, W)
        0 is unmarked, 1 is background and 2 upward are objects. Background need not be marked.
    background : int
        The background's value in ``strokes``: 0 for a complete mask, which is returned as it is.
    white_level : float, optional
        The value of full white.

    Returns
    -------
    array, shape (H, W)
        0 for background, and each object's own value.

    Examples
    --------
    >>> image, strokes = np.zeros((60, 90, 3), np.uint8), np.zeros((60, 90), np.uint8)
    >>> image[20:40, 10:30] = image[20:40, 60:80] = (200, 40, 40)
    >>> strokes[30, 15:25] = 2
    >>> cut_out(image, strokes)[30, [20, 45, 70]].tolist()
    [2, 0, 0]
    """
    source = as_source(image, white_level)
    if len(source) > 1:
        raise ChromacutError(
            f"Expected one image, not {len(source)} frames. Use chromacut.track for a stack."
        )
    check_result_size(source.frame_shape, np.uint8, "a crop with chromacut.segment_stack")
    marked = read_strokes(source, strokes, background)
    frame = source.frame()
    labels = np.zeros(frame.shape, label_type(marked))
    if not marked[0].complete:
        found = find_marked(frame, marked[0].runs)
        paint(labels, found, found.value)
    return with_strokes(labels, frame, marked[0].runs)


def find_marked(frame: Frame, strokes: Runs) -> Runs:
    """The objects under ``strokes``, as runs to be painted in order."""
    return _find_in(frame, Box(0, 0, *frame.shape), strokes, strokes)


def with_strokes(labels: np.ndarray, frame: Frame, strokes: Runs) -> np.ndarray:
    """Give the user the last word in ``labels``, except where the frame is transparent or NaN."""
    paint(labels, strokes, strokes.value)
    corner = frame.stored(slice(1), slice(1))
    if corner.shape[2] == 4 or corner.dtype.kind == "f":
        for tile in frame.tiles():
            if labels[tile].any() and (valid := frame.read(*tile).valid) is not None:
                labels[tile] *= valid
    return labels


def _find_in(frame: Frame, box: Box, strokes: Runs, own: Runs) -> Runs:
    """The objects in ``box`` that hold one of the runs ``own``."""
    window = Window.over(box, CELLS)
    values, marks = mark_cells(window, strokes)
    rgb = window.read(frame)
    scene = Scene(rgb)
    mask = scene.grow(marks > 0, marks == 0)
    labels = scene.share_out(mask, [marks == number for number in range(1, len(values))])
    numbers, count = pieces(mask)
    parts = []
    for number in range(1, count + 1):
        piece = numbers == number
        held = own.select(_starts_in(window, piece, own) & (own.value > 0))
        extent = window.box(piece)
        view = extent.grown(extent.diagonal * 0.7 + 2 * window.step + 16).within(box)
        if not len(held.row):
            labels[piece] = 0
        elif view.area < CLOSE_UP_SHARE * box.area and count <= MOST_CLOSE_UPS:
            labels[piece] = 0
            parts.append(_find_in(frame, view, strokes, held))
    runs = window.outline(frame, rgb, labels)
    return joined([runs._replace(value=values[runs.value]), *parts])


def mark_cells(window: Window, strokes: Runs) -> tuple[np.ndarray, np.ndarray]:
    """The values marked in a window, 0 first, and each cell's place among them: -1 where it is unmarked."""
    values, marks, most = [0], np.full(window.shape, -1, np.int8), np.zeros(window.shape, np.float32)
    for value in np.unique(strokes.value):
        share = window.cover(with_value(strokes, value))
        # An object's stroke outbids the background's, so that a thin one beside it is not lost.
        wins = share > most
        if wins.any():
            values += [value] * bool(value)
            marks[wins], most[wins] = len(values) - 1, share[wins] * bool(value)
    return np.array(values, np.int32), marks


def _starts_in(window: Window, mask: np.ndarray, runs: Runs) -> np.ndarray:
    rows, columns = (runs.row - window.top) // window.step, (runs.start - window.left) // window.step
    return mask[rows.clip(0, window.height - 1), columns.clip(0, window.width - 1)]
