"""Layers that show the image's colours in another way, a frame at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np
from napari.layers import Layer
from qtpy.QtCore import QObject
from qtpy.QtWidgets import QWidget

from chromacut.images import Frame
from chromacut.napari import layers
from chromacut.napari.live import LiveLayer
from chromacut.napari.picture import Picture
from chromacut.napari.state import State
from chromacut.napari.widgets.feedback import Feedback

Recolor = Callable[[np.ndarray], np.ndarray]
"""From (N, 3) colours in 0..1 to (N,) or (N, 3) values."""

# A frame is converted this many pixels at a time, so that the temporaries stay in the processor's cache.
BAND_PIXELS = 2**16


class DerivedLayers(QObject):
    """Adds such layers, and keeps each where its image lies."""

    def __init__(self, dock: QWidget, state: State, feedback: Feedback) -> None:
        super().__init__(dock)
        self._state, self._feedback = state, feedback
        self._added: list[tuple[Picture, LiveLayer]] = []
        state.picture_moved.connect(self._follow)

    def add(self, role: str, recolor: Recolor, make: Callable[..., Layer], message: str) -> None:
        """Add the layer that ``make(first frame, data, **placement)`` builds, and then say ``message``."""
        picture, index, status = self._state.picture, self._state.frame, self._feedback.status
        assert picture is not None

        def compute(number: int) -> np.ndarray:
            return recolored(picture.working.frame(number), recolor)

        def show(first: np.ndarray) -> None:
            viewer = self._state.viewer
            if picture.layer in viewer.layers:
                live = LiveLayer(viewer, role, partial(make, first), status.complain)
                live.show(picture, compute, (index, first))
                self._keep_result_in_sight(live.layer)
                self._added.append((picture, live))
                status.say(message)

        self._feedback.briefly("Converting the colours…", partial(compute, index), show)

    def _keep_result_in_sight(self, added: Layer) -> None:
        viewer, result = self._state.viewer, self._state.live.layer
        if result is not None:
            with layers.keeping_selection(viewer):
                viewer.layers.move(viewer.layers.index(added), viewer.layers.index(result))

    def _follow(self) -> None:
        self._added = [(picture, live) for picture, live in self._added if not live.is_deleted]
        for picture, live in self._added:
            live.follow(picture)


def recolored(frame: Frame, recolor: Recolor) -> np.ndarray:
    """A function of each pixel's colour. Transparent pixels count as black."""
    height, width = frame.shape
    step = max(1, BAND_PIXELS // width)
    bands = (frame.colors(frame.stored(slice(top, top + step))) for top in range(0, height, step))
    values = np.concatenate([recolor(np.fmax(band, 0).reshape(-1, 3)) for band in bands])
    return values.reshape(height, width, *values.shape[1:])
