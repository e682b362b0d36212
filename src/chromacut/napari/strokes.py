"""From copies of the seed layers to one plane of strokes a frame. All of this runs off the GUI thread."""

import math
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from chromacut.limits import MAX_SEED_FRAMES
from chromacut.napari.arrays import PaintedFrames
from chromacut.napari.picture import LayerMap
from chromacut.seeds.marks import to_classes
from chromacut.seeds.raster import rasterize

Position = tuple[int, ...]
UNMARKED = -1
# An array up to this size is searched for marks after every edit, in a few milliseconds.
ALWAYS_SEARCHED_BYTES = 2**26


class Ink(NamedTuple):
    """Pixels of a flattened frame (a slice if it is all of them) and their classes, 0 for background."""

    places: np.ndarray | slice
    classes: np.ndarray


class Patch(NamedTuple):
    """Marks on one frame. ``key`` changes when they do, so that only then need they be drawn."""

    frame: int
    key: Hashable
    draw: Callable[[], Ink]


class Strokes(NamedTuple):
    """One frame's marks as `Seeds.from_labels` takes them."""

    labels: np.ndarray
    background: int


class Snapshot(Protocol):
    """A seed layer at one moment."""

    def patches(self) -> Iterable[Patch]:
        """Its marks, in the order in which they were made."""


def compose(patches: Iterable[Patch], shape: tuple[int, int]) -> Strokes:
    """One frame's patches as a plane. Later ones hold, and any mark holds over a complete mask."""
    inks = sorted((patch.draw() for patch in patches), key=lambda ink: not isinstance(ink.places, slice))
    top = max(int(ink.classes.max(initial=0)) for ink in inks)
    if isinstance(inks[0].places, slice):
        background = 0
    else:
        background = top + 1 if any((ink.classes == 1).any() for ink in inks) else 1
    labels = np.zeros(math.prod(shape), np.min_scalar_type(max(top, background)))
    for places, classes in inks:
        labels[places] = np.where(classes, classes, labels.dtype.type(background))
    return Strokes(labels.reshape(shape), background)


@dataclass(frozen=True)
class PointsSnapshot:
    """(N, ndim) points and their classes, which may be `UNMARKED`."""

    mapping: LayerMap
    points: np.ndarray
    classes: np.ndarray

    def patches(self) -> Iterator[Patch]:
        frames, shape = self.mapping.frames(self.points), self.mapping.frame_shape
        pixels = np.floor(self.mapping.pixels(self.points) + 0.5).astype(int)
        used = (frames >= 0) & (self.classes != UNMARKED) & ((pixels >= 0) & (pixels < shape)).all(axis=1)
        for frame in np.unique(frames[used]):
            here = used & (frames == frame)
            places, classes = np.ravel_multi_index(tuple(pixels[here].T), shape), self.classes[here]
            yield Patch(int(frame), (places.tobytes(), classes.tobytes()), partial(Ink, places, classes))


@dataclass(frozen=True)
class ShapesSnapshot:
    """Each shape's vertices, type, line width and class."""

    mapping: LayerMap
    shapes: list[tuple[np.ndarray, str, float, int]]

    def patches(self) -> Iterator[Patch]:
        stretch = math.sqrt(abs(np.linalg.det(self.mapping.linear)))
        for vertices, kind, width, value in self.shapes:
            frame, pixels = int(self.mapping.frames(vertices)[0]), self.mapping.pixels(vertices)
            if frame >= 0 and value != UNMARKED:
                facts = (kind, width * stretch, value)
                yield Patch(frame, (pixels.tobytes(), *facts), partial(self._draw, pixels, *facts))

    def _draw(self, pixels: np.ndarray, kind: str, width: float, value: int) -> Ink:
        mask, (top, left) = rasterize(pixels, kind, width, self.mapping.frame_shape)
        rows, cols = np.nonzero(mask)
        return Ink((rows + top) * self.mapping.frame_shape[1] + cols + left, np.array(value))


@dataclass
class Survey:
    """Which planes of a labels array have marks, remembered between edits.

    Attributes
    ----------
    checksums : dict
        Of each marked plane.
    versions : dict
        Of each plane when it was last looked at.
    """

    checksums: dict[Position, int] = field(default_factory=dict)
    versions: dict[Position, int] = field(default_factory=dict)

    def update(self, data: Any, versions: dict[Position, int]) -> None:
        """Look again at the planes whose version has changed."""
        for position, version in versions.items():
            if self.versions.get(position) == version:
                continue
            plane = np.ascontiguousarray(data[position])
            if np.count_nonzero(plane):
                self.checksums[position] = zlib.crc32(plane.data)
            else:
                self.checksums.pop(position, None)
            self.versions[position] = version


def plane_versions(data: Any, edits: int, touched: Iterable[Position]) -> dict[Position, int]:
    """For each plane that may have marks, a number that changes when it may have been edited.

    ``edits`` counts the layer's edits, and ``touched`` are the planes that were in view for one.
    """
    leading = tuple(data.shape[:-2])
    if isinstance(data, PaintedFrames):
        return {_position(index, leading): count for index, count in data.edits.copy().items()}
    if isinstance(data, np.ndarray) and data.nbytes <= ALWAYS_SEARCHED_BYTES:
        return dict.fromkeys(np.ndindex(leading), edits)
    untouched = np.ndindex(leading) if is_searched(data) else ()
    return dict.fromkeys(untouched, 0) | dict.fromkeys(touched, edits)


def _position(index: int, leading: tuple[int, ...]) -> Position:
    return tuple(map(int, np.unravel_index(index, leading)))


def marked_planes(data: Any, touched: Iterable[Position] = ()) -> list[Position]:
    """The planes of a labels array that have marks."""
    survey = Survey()
    survey.update(data, plane_versions(data, 0, touched))
    return sorted(survey.checksums)


def is_searched(data: Any) -> bool:
    """Whether every plane of a labels array is read for marks. A long lazy one would take minutes."""
    return isinstance(data, np.ndarray | PaintedFrames) or math.prod(data.shape[:-2]) <= MAX_SEED_FRAMES


@dataclass(frozen=True)
class LabelsSnapshot:
    """A labels array. With a ``value``, all paint is that class; if ``complete``, 0 is background."""

    mapping: LayerMap
    data: Any
    versions: dict[Position, int]
    survey: Survey
    value: int | None
    complete: bool

    def patches(self) -> Iterator[Patch]:
        self.survey.update(self.data, self.versions)
        reading = (self.mapping.matrix.tobytes(), self.value, self.complete)
        for position, checksum in sorted(self.survey.checksums.items()):
            frame = int(self.mapping.frames(np.array([(*position, 0, 0)]))[0])
            if frame >= 0:
                yield Patch(frame, (checksum, *reading), partial(self._draw, position))

    def _draw(self, position: Position) -> Ink:
        plane, covered = resample(self.data, position, self.mapping)
        flat = plane.reshape(-1)
        places = covered if self.complete else np.flatnonzero(flat != 0)
        marked = flat[places]
        if self.value is not None:
            return Ink(places, np.where(marked, self.value, 0))
        return Ink(places, to_classes(marked, background=0 if self.complete else 1))


def resample(data: Any, position: Position, mapping: LayerMap) -> tuple[np.ndarray, np.ndarray | slice]:
    """A plane of labels on the image's grid, and the flat pixels that it covers."""
    if mapping.is_aligned and tuple(data.shape[-2:]) == mapping.frame_shape:
        return np.asarray(data[position]), slice(None)
    from scipy import ndimage

    step = max(1, int(1 / np.linalg.norm(mapping.linear, 2)))
    plane = np.asarray(data[(*position, slice(None, None, step), slice(None, None, step))])
    inverse = np.linalg.inv(mapping.linear * step)
    offset = -inverse @ mapping.pixels(np.array([(*position, 0, 0)]))[0]
    moved = ndimage.affine_transform(
        plane, inverse, offset, mapping.frame_shape, np.int64, order=0, mode="grid-constant", cval=UNMARKED
    )
    covered = moved != UNMARKED
    return moved * covered, slice(None) if covered.all() else np.flatnonzero(covered)
