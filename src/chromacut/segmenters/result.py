"""A model's result on one frame, computed window by window with no seams."""

from typing import Protocol

import numpy as np

from chromacut.images import ALL, Frame, Pixels
from chromacut.kernels.decide import closeness
from chromacut.kernels.lookup import relabel
from chromacut.kernels.threads import in_bands
from chromacut.segmenters import cleanup
from chromacut.segmenters.settings import Settings

# Windows start on multiples of this, so that a classifier's coarse grids line up between tiles.
ALIGNMENT = 256


class Classifier(Protocol):
    """A model adapted to one frame. ``origin`` is the row and column of ``rgb`` in that frame."""

    @property
    def halo(self) -> int:
        """How many pixels round a pixel can affect its result."""

    def classify(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        """A new (h, w) uint8 array of indices into the model's classes."""

    def scores(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        """A new (classes, h, w) float32 array in 0..1, greatest for the class that `classify` gives."""


class FrameResult:
    """Labels, scores and uncertainty for any window of one frame."""

    def __init__(
        self, frame: Frame, classifier: Classifier, classes: np.ndarray, settings: Settings, deep: bool
    ) -> None:
        self.frame = frame
        self.classifier = classifier
        self.classes = classes
        self._settings = settings
        self._deep = deep

    def labels(self, rows: slice = ALL, cols: slice = ALL) -> np.ndarray:
        """(h, w) label values, cleaned up."""
        settings, tiled = self._settings, self.frame.tiled
        halo = self.classifier.halo
        if settings.min_size or settings.fill_holes:
            halo += cleanup.TILED_HALO if tiled else max(self.frame.shape)
        (rgb, valid), origin, core = self._read(rows, cols, halo)
        indices = self.classifier.classify(rgb, origin)
        allowed = cleanup.allowed_pixels(valid, settings.roi, indices.shape, origin)
        indices = cleanup.clean(indices, allowed, settings, tiled)
        return self._values(np.ascontiguousarray(indices[core]))

    def scores(self, rows: slice = ALL, cols: slice = ALL) -> np.ndarray:
        """(classes, h, w) float32, background first, before small objects and holes are cleaned up."""
        (rgb, valid), origin, core = self._read(rows, cols, self.classifier.halo)
        scores = self.classifier.scores(rgb, origin)
        allowed = cleanup.allowed_pixels(valid, self._settings.roi, scores.shape[1:], origin)
        if allowed is not None:
            scores *= allowed
            scores[0] += ~allowed
        return scores[:, *core]

    def uncertainty(self, rows: slice = ALL, cols: slice = ALL) -> np.ndarray:
        """(h, w) float32: 1 where the two best classes tie, 0 where one is certain."""
        scores = np.ascontiguousarray(self.scores(rows, cols))
        out = np.empty(scores.shape[1:], np.float32)
        in_bands(lambda start, stop: closeness(scores, start, stop, out), scores.shape[1], scores.shape[2])
        return out

    def _read(self, rows: slice, cols: slice, halo: int) -> tuple[Pixels, tuple[int, int], tuple[slice, ...]]:
        """The pixels of a window with its halo, their origin, and the window's place among them."""
        outer, core = [], []
        for window, size in zip((rows, cols), self.frame.shape, strict=True):
            start, stop, step = window.indices(size)
            low = max(0, start - halo) // ALIGNMENT * ALIGNMENT
            outer.append(slice(low, min(size, stop + halo)))
            core.append(slice(start - low, stop - low, step))
        return self.frame.read(outer[0], outer[1], self._deep), (outer[0].start, outer[1].start), tuple(core)

    def _values(self, indices: np.ndarray) -> np.ndarray:
        out = indices if self.classes.dtype == np.uint8 else np.empty(indices.shape, self.classes.dtype)
        if len(self.classes) == 2:
            return np.multiply(indices, self.classes[1], out=out)
        in_bands(lambda a, b: relabel(indices[a:b].ravel(), self.classes, out[a:b].ravel()), *out.shape)
        return out
