"""Seeds: the records of any number of marked frames."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source, as_source
from chromacut.limits import MAX_SEED_FRAMES, check_limit
from chromacut.seeds.geometry import point_marks, shape_marks
from chromacut.seeds.labels import label_marks
from chromacut.seeds.marks import Marks, check_class_count, make_record
from chromacut.seeds.record import Record


@dataclass(frozen=True, eq=False)
class Seeds:
    """Marked samples of colour, to fit a model to. Add seeds to pool them.

    In what you pass, 0 is unmarked, 1 is background and 2 upward are classes. For a complete mask, in
    which 0 is background, pass ``background=0``. Every constructor takes an image or a stack, and
    ``white_level`` as `Source` does.

    Examples
    --------
    >>> image = np.zeros((8, 8, 3), np.uint8)
    >>> image[:, 4:] = (255, 0, 0)
    >>> seeds = Seeds.from_points(image, [(1, 1), (1, 6)], [1, 2])
    >>> seeds.classes.tolist(), seeds.colors.tolist()
    ([0, 2], [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]])
    """

    records: tuple[Record, ...] = ()

    def __post_init__(self) -> None:
        _check_frame_count(len(self.records))

    @classmethod
    def from_labels(
        cls, image: Any, strokes: Any, *, background: int = 1, white_level: float | None = None
    ) -> "Seeds":
        """Seeds from labels of the image's shape, or from ``{frame: labels}`` on a stack.

        A boolean mask is always complete, and its object is class 1.
        """
        source = as_source(image, white_level)
        return cls.from_marks(source, label_marks(source, strokes, background))

    @classmethod
    def from_points(
        cls,
        image: Any,
        points: Any,
        classes: Any = 2,
        *,
        background: int = 1,
        white_level: float | None = None,
    ) -> "Seeds":
        """Seeds from (N, 2) array coordinates, frame first in a stack, and a class each or one for all."""
        source = as_source(image, white_level)
        return cls.from_marks(source, point_marks(source, points, classes, background))

    @classmethod
    def from_shapes(
        cls,
        image: Any,
        shapes: Sequence,
        classes: Any = 2,
        shape_type: str | Sequence[str] = "polygon",
        edge_width: float | Sequence[float] = 1,
        *,
        background: int = 1,
        white_level: float | None = None,
    ) -> "Seeds":
        """Seeds from shapes as napari holds them: polygon, rectangle, ellipse, line or path.

        Closed shapes mark their inside; lines and paths mark a band ``edge_width`` pixels wide.
        """
        source = as_source(image, white_level)
        return cls.from_marks(
            source, shape_marks(source, shapes, classes, shape_type, edge_width, background)
        )

    @classmethod
    def suggest(cls, image: Any, color: np.typing.ArrayLike, *, white_level: float | None = None) -> "Seeds":
        """Seeds for the object nearest to one RGB ``color`` in 0..1, by Blanco et al.'s Gaussian mixture."""
        from chromacut.seeds.mixture import find_classes

        return cls((find_classes(image, color, white_level=white_level).record,))

    @classmethod
    def from_marks(cls, source: Source, frames: Iterable[tuple[Any, Marks]]) -> "Seeds":
        """Seeds from pairs of a frame's index and its marks."""
        records: list[Record] = []
        for index, marks in frames:
            _check_frame_count(len(records) + 1)
            records.append(make_record(source, index, marks))
        return cls(tuple(record for record in records if len(record.classes)))

    def __add__(self, other: "Seeds") -> "Seeds":
        return Seeds(self.records + other.records) if isinstance(other, Seeds) else NotImplemented

    def __radd__(self, other: int) -> "Seeds":
        """Let ``sum`` pool seeds."""
        return self if other == 0 else NotImplemented

    def __len__(self) -> int:
        return sum(len(record.classes) for record in self.records)

    def __repr__(self) -> str:
        return f"<Seeds: {len(self)} pixels of classes {self.values.tolist()} on {len(self.records)} frames>"

    @cached_property
    def colors(self) -> np.ndarray:
        """(N, 3) RGB in 0..1."""
        return np.concatenate([np.empty((0, 3), np.float32), *(record.colors for record in self.records)])

    @cached_property
    def classes(self) -> np.ndarray:
        """(N,) label values as results have them: 0 is background."""
        return np.concatenate([np.empty(0, np.int32), *(record.classes for record in self.records)])

    @cached_property
    def folds(self) -> np.ndarray:
        """(N,) folds for cross-validation."""
        return np.concatenate([np.empty(0, np.uint8), *(record.folds for record in self.records)])

    @cached_property
    def values(self) -> np.ndarray:
        """The distinct classes, in order."""
        return np.unique(self.classes)

    @cached_property
    def indices(self) -> np.ndarray:
        """(N,) each seed's place in `values`."""
        return np.searchsorted(self.values, self.classes)

    def complete(self) -> "Seeds":
        """These seeds, ready to learn from: with a background inferred if none is marked."""
        if not len(self):
            raise ChromacutError("Nothing is marked. Mark the object with value 2 and the background with 1.")
        if not self.values.any():
            raise ChromacutError(
                "Only background is marked, so there is no object to learn. Mark the object with value 2 or "
                "more. For a complete mask, in which 1 is the object, use background=0 (--background 0)."
            )
        check_class_count(self.values)
        if self.values[0] == 0:
            return self
        from chromacut.seeds.growing import with_background

        return Seeds(with_background(self.records))


def _check_frame_count(count: int) -> None:
    check_limit(count, MAX_SEED_FRAMES, "marked frames", "Train on fewer frames or images.")
