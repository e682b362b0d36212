"""What a plot shows, as plain arrays, so that a worker can prepare it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chromacut.napari.classes import class_color, name_of

Color = tuple[float, ...] | None
"""RGB or RGBA in 0..1, or None for the theme's text colour."""
Span = tuple[float, float]

RED, GREEN, ORANGE, VIOLET = (0.92, 0.2, 0.24), (0.1, 0.7, 0.4), (1.0, 0.55, 0.1), (0.7, 0.3, 1.0)
# More dots than this only cover each other, and take long to draw.
MOST_DOTS = 2400
# About twice as many as a dock has pixels across.
MOST_STEPS = 800


class Dots(NamedTuple):
    """Points, with one of pyqtgraph's symbols. Anything with a ``name`` is listed in the legend."""

    x: np.typing.ArrayLike
    y: np.typing.ArrayLike
    color: Color = None
    name: str = ""
    size: int = 3
    symbol: str = "o"


class Line(NamedTuple):
    """A curve, which has gaps where it is NaN."""

    x: np.typing.ArrayLike
    y: np.typing.ArrayLike
    color: Color = None
    name: str = ""
    dashed: bool = False


class Heat(NamedTuple):
    """Values in 0..1, indexed [x, y], as shades of one colour that fill a rectangle."""

    values: np.ndarray
    x: Span
    y: Span
    color: Color = None


Mark = Dots | Line | Heat


class Chart(NamedTuple):
    """Marks, the last on top, on two named axes. Without ``spans``, the axes fit the marks.

    With ``x_is_log``, the marks' x are powers of ten. With ``true_angles``, both axes have one scale.
    """

    x_label: str
    y_label: str
    marks: Sequence[Mark]
    spans: tuple[Span, Span] | None = None
    x_is_log: bool = False
    true_angles: bool = False


def class_look(value: int, names: Mapping[int, str]) -> tuple[Color, str]:
    """A class's colour, which is that of its strokes, and its name."""
    return class_color(int(value)), name_of(int(value), names)


def dots_at(points: np.ndarray, color: Color, name: str) -> Dots:
    """Small dots at (N, 2) points."""
    return Dots(points[:, 0], points[:, 1], color, name)


def class_dots(points: np.ndarray, classes: np.ndarray, names: Mapping[int, str]) -> list[Mark]:
    """An even sample of each class's (N, 2) points."""
    values = np.unique(classes)
    return [
        dots_at(thinned(points[classes == value], MOST_DOTS // len(values)), *class_look(value, names))
        for value in values
    ]


def class_histograms(
    numbers: np.ndarray, classes: np.ndarray, names: Mapping[int, str], edges: np.ndarray, *, percent: bool
) -> list[Mark]:
    """For each class, how many of its (N,) numbers lie between each two edges."""
    marks: list[Mark] = []
    for value in np.unique(classes):
        own = numbers[classes == value]
        heights = np.histogram(own, edges)[0] * (100 / len(own) if percent else 1)
        marks.append(Line(edges.repeat(2), np.pad(heights.repeat(2), 1), *class_look(value, names)))
    return marks


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, evenly spread."""
    return rows[:: -(-len(rows) // most) or 1]


def envelope(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A curve of few points that looks the same as a long one: it keeps every peak and dip."""
    if len(x) <= 2 * MOST_STEPS:
        return x, y
    starts = np.linspace(0, len(x), MOST_STEPS, endpoint=False).astype(int)
    ends = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    return x[starts].repeat(2), ends.ravel()


def outline(inside: np.ndarray, x: Span, y: Span) -> tuple[np.ndarray, np.ndarray]:
    """A `Line`'s coordinates round the true cells of a mask that is laid out as a `Heat`."""
    from skimage.measure import find_contours

    gap = np.full((1, 2), np.nan)
    loops = [part for loop in find_contours(np.pad(inside, 1), 0.5) for part in (loop, gap)]
    shares = (np.concatenate([np.empty((0, 2)), *loops]) - 0.5) / inside.shape
    return x[0] + shares[:, 0] * (x[1] - x[0]), y[0] + shares[:, 1] * (y[1] - y[0])
