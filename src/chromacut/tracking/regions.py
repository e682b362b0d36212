"""Boxes, masks and runs: the three ways in which a region is held."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chromacut.kernels.components import Runs, paint, pieces


class Box(NamedTuple):
    """Rows ``top:bottom`` and columns ``left:right``."""

    top: float
    left: float
    bottom: float
    right: float

    @property
    def area(self) -> float:
        return max(0, self.bottom - self.top) * max(0, self.right - self.left)

    @property
    def diagonal(self) -> float:
        return math.hypot(self.bottom - self.top, self.right - self.left)

    def distance(self, other: "Box") -> float:
        """How far apart the two centres are."""
        top, left, bottom, right = np.subtract(self, other)
        return math.hypot(top + bottom, left + right) / 2

    def grown(self, margin: float) -> "Box":
        """Wider by ``margin`` on every side."""
        return Box(self.top - margin, self.left - margin, self.bottom + margin, self.right + margin)

    def swept(self, down: float, right: float) -> "Box":
        """All that this box passes over as it moves."""
        return Box(
            self.top + min(down, 0),
            self.left + min(right, 0),
            self.bottom + max(down, 0),
            self.right + max(right, 0),
        )

    def within(self, other: "Box") -> "Box":
        """The part that lies in ``other``."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


def mask_box(mask: np.ndarray) -> Box:
    """The box round a mask that is not empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return Box(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1)


def runs_box(runs: Runs) -> Box:
    """The box round at least one run."""
    return Box(int(runs.row.min()), int(runs.start.min()), int(runs.row.max()) + 1, int(runs.stop.max()))


def runs_area(runs: Runs) -> int:
    """The number of pixels in runs that do not overlap."""
    return int((runs.stop - runs.start).sum())


def joined(parts: Sequence[Runs]) -> Runs:
    """Several sets of runs as one. Where they overlap, the later is painted over the earlier."""
    return Runs(*np.concatenate([np.empty((4, 0), np.int32), *map(np.array, parts)], axis=1, dtype=np.int32))


def with_value(runs: Runs, value: int) -> Runs:
    """The runs that have ``value``."""
    return runs.select(runs.value == value)


def painted(runs: Runs, shape: tuple[int, ...], dtype: np.typing.DTypeLike) -> np.ndarray:
    """The runs as a label image."""
    labels = np.zeros(shape, dtype)
    paint(labels, runs, runs.value)
    return labels


def largest_piece(mask: np.ndarray) -> np.ndarray:
    """The largest of a mask's connected pieces."""
    numbers, count = pieces(mask)
    return mask if count < 2 else numbers == np.bincount(numbers[mask]).argmax()


def touching(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The pieces of ``mask`` that hold one of ``seeds``."""
    numbers, count = pieces(mask)
    kept = np.zeros(count + 1, bool)
    kept[numbers[seeds & mask]] = True
    return kept.take(numbers)
