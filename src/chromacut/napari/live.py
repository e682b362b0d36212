"""Layers that follow the model and the slider, with only the frame in view computed."""

import threading
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Labels, Layer
from numpy.typing import DTypeLike
from qtpy.QtCore import QObject

from chromacut.napari import layers
from chromacut.napari.arrays import LazyFrames
from chromacut.napari.jobs import Worker
from chromacut.napari.picture import Picture

Compute = Callable[[int], np.ndarray]

# How long the slider waits for a frame's labels, so that they appear with it rather than blink in after it.
PATIENCE_SECONDS = 0.03


class LiveLayer(QObject):
    """One layer over the picture's working grid, whose frames a worker computes.

    Parameters
    ----------
    viewer
    role
        Starts the layer's name.
    make
        Builds the layer, from its data and keywords for its name and place.
    failed
        Gets the message if a frame cannot be computed.
    """

    def __init__(
        self, viewer: ViewerModel, role: str, make: Callable[..., Layer], failed: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._viewer, self._role, self._make = viewer, role, make
        self._worker = Worker(self, failed)
        self._layer: Layer | None = None

    @property
    def layer(self) -> Layer | None:
        """The layer, unless the user has deleted it."""
        return self._layer if self._layer in self._viewer.layers else None

    @property
    def is_deleted(self) -> bool:
        """Whether the user has deleted the layer."""
        return self._layer is not None and self.layer is None

    def show(self, picture: Picture, compute: Compute, known: tuple[int, np.ndarray] | None = None) -> None:
        """Show what ``compute`` gives, once it has given the frame in view; ``known`` is a frame it gave."""
        if known is None:
            index = picture.frame_in_view(self._viewer)
            self._worker.submit(lambda: (index, compute(index)), partial(self.show, picture, compute))
            return
        self._worker.cancel()
        if picture.working.leading:
            glance = _Glance(self._worker, compute, known, self.refresh)
            self.show_stack(picture, compute, glance, known[1].dtype, known[1].shape[2:])
        else:
            self._set(picture, known[1])

    def show_stack(
        self,
        picture: Picture,
        compute: Compute,
        peek: Compute,
        dtype: DTypeLike,
        channels: tuple[int, ...] = (),
    ) -> None:
        """Show a stack at once. ``peek`` gives the frame in view, as far as it is known, without delay."""
        self._worker.cancel()
        in_view = partial(picture.frame_in_view, self._viewer)
        leading, shape = picture.working.leading, picture.working.frame_shape + channels
        self._set(picture, _LiveFrames(compute, peek, in_view, leading, shape, dtype))

    def show_nothing(self, picture: Picture) -> None:
        """Show an empty layer."""
        blank = np.zeros(picture.working.frame_shape, np.uint8)
        self.show(picture, lambda index: blank, (0, blank))

    def follow(self, picture: Picture) -> None:
        """Move the layer to where the picture now lies."""
        if self.layer is not None:
            picture.lay_over(self.layer, working=True)

    def refresh(self) -> None:
        """Draw the frame in view again."""
        if self.layer is not None:
            self.layer.refresh(extent=False)

    def remove(self) -> None:
        """Take the layer out of the viewer."""
        self._worker.cancel()
        if self.layer is not None:
            with layers.keeping_selection(self._viewer):
                self._viewer.layers.remove(self.layer)
        self._layer = None

    def _set(self, picture: Picture, data: Any) -> None:
        if self.layer is None:
            name = f"{self._role} ({picture.layer.name})"
            # With a projection, napari asks an image for a stack of one frame, which is not a glance.
            self._layer = self._make(
                data, name=name, projection_mode="none", **picture.placement(working=True)
            )
            layers.add_own(self._viewer, self._layer, self._role)
        else:
            self.layer.data = data
        if isinstance(self._layer, Labels):
            # Edits would be lost at the next stroke.
            self._layer.editable = False


class _Glance:
    """Gives the frame in view if a worker has it within a moment, and else a blank and a redraw later."""

    def __init__(
        self, worker: Worker, compute: Compute, known: tuple[int, np.ndarray], redraw: Callable[[], None]
    ) -> None:
        self._worker, self._compute, self._redraw = worker, compute, redraw
        self._known = known
        self._blank_shown = False

    def __call__(self, index: int) -> np.ndarray:
        if self._known[0] != index:
            wait([self._worker.submit(partial(self._learn, index), self._arrived)], PATIENCE_SECONDS)
        number, frame = self._known
        self._blank_shown = number != index
        return np.zeros(frame.shape, frame.dtype) if self._blank_shown else frame

    def _learn(self, index: int) -> None:
        if self._known[0] != index:
            self._known = index, self._compute(index)

    def _arrived(self, _: None) -> None:
        if self._blank_shown:
            self._redraw()


class _LiveFrames(LazyFrames):
    """Frames that are always computed in full, except when napari asks for the one in view to draw it."""

    def __init__(
        self,
        compute: Compute,
        glance: Compute,
        in_view: Callable[[], int],
        leading: tuple[int, ...],
        frame_shape: tuple[int, ...],
        dtype: DTypeLike,
    ) -> None:
        super().__init__(compute, leading, frame_shape, dtype)
        self._glance, self._in_view = glance, in_view

    def __getitem__(self, key: Any) -> np.ndarray:
        if self._is_a_plane(key) and threading.current_thread() is threading.main_thread():
            index = int(np.ravel_multi_index(key[: len(self.leading)], self.leading, mode="wrap"))
            if index == self._in_view():
                return self._glance(index)
        return super().__getitem__(key)

    def _is_a_plane(self, key: Any) -> bool:
        """Whether a key is spelled as napari spells a plane."""
        kinds = [int] * len(self.leading) + [slice] * 2
        return isinstance(key, tuple) and list(map(type, key)) == kinds and key[-2] == key[-1] == slice(None)
