"""Watch the whole frame for an object that has gone, without taking a look-alike for it."""

import math
from typing import NamedTuple

import numpy as np

from chromacut.images import Frame
from chromacut.kernels.components import Runs, pieces
from chromacut.tracking.appearance import FLOOR, SIGMA, Appearance
from chromacut.tracking.colors import blur, log_ratio
from chromacut.tracking.motion import is_blank, light_change
from chromacut.tracking.regions import Box
from chromacut.tracking.window import Window

# The frame is seen finely enough for the object to cover this many cells, within these bounds.
OBJECT_CELLS, FEWEST_CELLS, MOST_CELLS = 80, 20_000, 140_000
# A piece may be the object if its area is within these multiples of the usual one.
SMALLEST, LARGEST = 0.2, 5
# The least overlap (Bhattacharyya's coefficient) of its colours with the object's.
LIKENESS = 0.55
# A piece is an old acquaintance if this share of it lies on or beside one of the last frame's.
FAMILIAR = 0.3
MOST_CANDIDATES = 8


class Find(NamedTuple):
    """A piece that may be the object, and how far it is from where that was last seen."""

    distance: float
    runs: Runs


class Lookout:
    """Starts on a frame where all of the object's colour, but its ``remains``, is something else."""

    def __init__(
        self, frame: Frame, appearance: Appearance, gains: np.ndarray, size: float, remains: Runs
    ) -> None:
        whole = Box(0, 0, *frame.shape)
        self._window = Window.over(
            whole, int(np.clip(OBJECT_CELLS * whole.area / size, FEWEST_CELLS, MOST_CELLS))
        )
        self._appearance, self.gains, self._cells = appearance, gains, size / self._window.step**2
        self._rgb = self._window.read(frame)
        self._colors = appearance.colors_of(self._rgb, gains)
        own = self._window.cover(remains)
        scene = self._colors.histograms(own, 1 - own, SIGMA)[1]
        surroundings = appearance.marked[1] * (scene.sum() / (appearance.marked[1].sum() + 1))
        self._odds = log_ratio(np.stack([appearance.marked[0], scene + surroundings]), FLOOR)
        numbers, areas = self._pieces(np.zeros_like(own))
        strangers = (areas > SMALLEST / 2 * self._cells) & (_shares(numbers, areas, own) < FAMILIAR)
        self._strangers = strangers.take(numbers)

    def search(self, frame: Frame, taken: Runs, place: Box) -> Find | None:
        """The new piece nearest to ``place`` that looks like the object, outside what is ``taken``."""
        rgb = self._window.read(frame)
        if is_blank(rgb, self._rgb):
            return None
        previous, self._rgb = self._rgb, rgb
        self.gains = self.gains * light_change(self._rgb, previous, np.zeros((2, *self._window.shape)))
        self._colors = self._appearance.colors_of(self._rgb, self.gains)
        numbers, areas = self._pieces(self._window.cover(taken))
        beside = blur(self._strangers.astype(np.float32), max(1, round(math.sqrt(self._cells) / 4))) > 0.01
        strangers = _shares(numbers, areas, beside) > FAMILIAR
        self._strangers = strangers.take(numbers)
        possible = np.flatnonzero(
            ~strangers & (areas > SMALLEST * self._cells) & (areas < LARGEST * self._cells)
        )
        masks = (numbers == number for number in possible[np.argsort(-areas[possible])][:MOST_CANDIDATES])
        alike = [(self._window.box(mask).distance(place), mask) for mask in masks if self._resembles(mask)]
        if not alike:
            return None
        distance, mask = min(alike, key=lambda pair: pair[0])
        return Find(distance, self._window.outline(frame, self._rgb, mask.view(np.uint8)))

    def _pieces(self, taken: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pieces that have the object's colours, and their areas; that of piece 0, the rest, is 0."""
        odds = blur(self._odds.take(self._colors.bins).clip(-3, 3), 1)
        numbers, _ = pieces((odds > 0.5) & (blur(taken, 1) < 0.01))
        areas = np.bincount(numbers.ravel())
        areas[0] = 0
        return numbers, areas

    def _resembles(self, mask: np.ndarray) -> bool:
        weights = mask.astype(np.float32)
        found, wanted = self._colors.histograms(weights, weights, SIGMA)[0], self._appearance.marked[0]
        return np.sqrt(found * wanted).sum() > LIKENESS * math.sqrt(found.sum() * wanted.sum())


def _shares(numbers: np.ndarray, areas: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean of ``weights`` over each piece; 0 for piece 0."""
    return np.bincount(numbers.ravel(), weights.ravel()) / np.maximum(areas, 1) * (areas > 0)
