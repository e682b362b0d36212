"""What training gives: labels for any frame of one image, by a model or by following marked objects."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Frame
from chromacut.napari.arrays import LazyFrames
from chromacut.napari.picture import Picture
from chromacut.segmenters.base import Segmenter

if TYPE_CHECKING:
    from chromacut.tracking import Tracker


class Result(ABC):
    """Labels for every frame of a picture. Its methods compute, so call them off the GUI thread.

    Attributes
    ----------
    picture : Picture
    dtype : dtype
    by_value : bool
        Whether each value is one object, rather than one class of objects.
    """

    by_value = True

    def __init__(self, picture: Picture, dtype: np.dtype) -> None:
        self.picture = picture
        self.dtype = dtype

    @abstractmethod
    def preview(self, index: int) -> np.ndarray:
        """One frame's labels on the picture's working grid."""

    def frames(self, indices: range, progress: Callable[[int, int], None]) -> Iterator[np.ndarray]:
        """Labels at full size, in order. ``progress`` hears of any work needed before the first."""
        return map(self.preview, indices)

    @cached_property
    def labels(self) -> Any:
        """Lazy labels at full size, of the image's shape."""
        source = self.picture.source
        return LazyFrames(self.preview, source.leading, source.frame_shape, self.dtype)


class ModelResult(Result):
    """A colour model's labels."""

    by_value = False

    def __init__(self, picture: Picture, model: Segmenter) -> None:
        super().__init__(picture, model.classes_.dtype)
        self.model = model
        self._previewer = _reduced(model, picture.factor) if picture.is_reduced else model

    def preview(self, index: int) -> np.ndarray:
        return self._previewer.predict(self.working_frame(index))

    def scores(self, index: int, value: int) -> np.ndarray:
        """One class's score on the working grid: 0 if the model lacks that class."""
        if value not in self.model.classes_:
            return np.zeros(self.picture.working.frame_shape, np.float32)
        return self._previewer.scores(self.working_frame(index))[self.model.classes_.tolist().index(value)]

    def uncertainty(self, index: int) -> np.ndarray:
        """The model's uncertainty on the working grid."""
        return self._previewer.uncertainty(self.working_frame(index))

    def working_frame(self, index: int) -> Frame:
        """A frame of the working grid, as the model reads it."""
        return self.model.source(self.picture.working).frame(index)

    def frames(self, indices: range, progress: Callable[[int, int], None]) -> Iterator[np.ndarray]:
        from chromacut.stacks import predict_frames

        return predict_frames(self.model, self.picture.source, indices)

    @cached_property
    def labels(self) -> Any:
        from chromacut.stacks import segment_stack

        return segment_stack(self.model, self.picture.source) if self.picture.is_reduced else super().labels


class CutOutResult(Result):
    """The marked objects of a still."""

    def __init__(self, picture: Picture, labels: np.ndarray) -> None:
        super().__init__(picture, labels.dtype)
        self._labels = labels

    def preview(self, index: int) -> np.ndarray:
        return self._labels


class TrackResult(Result):
    """The marked objects, followed through a stack. Frames fill in as ``tracker`` runs.

    It is ``outdated`` once the tracker has been given other marks.
    """

    def __init__(self, picture: Picture, tracker: "Tracker") -> None:
        super().__init__(picture, np.dtype(tracker.dtype))
        self.tracker = tracker
        self.outdated = False

    def preview(self, index: int) -> np.ndarray:
        labels = self.tracker.labels(index)
        if self.outdated:
            raise ChromacutError("The marks changed while frames were being read. Start that job again.")
        return labels

    def frames(self, indices: range, progress: Callable[[int, int], None]) -> Iterator[np.ndarray]:
        self.tracker.follow(indices, progress)
        return super().frames(indices, progress)


def _reduced(model: Segmenter, factor: np.ndarray) -> Segmenter:
    """The model with its clean-up, which is in pixels of the full image, put on the working grid."""
    roi = [((np.array(polygon) - (factor - 1) / 2) / factor).tolist() for polygon in model.settings.roi]
    return model.with_settings(roi=roi, min_size=round(model.settings.min_size / factor.prod()))
