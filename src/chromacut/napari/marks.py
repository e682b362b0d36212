"""All the seed layers of a viewer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Labels, Layer
from qtpy.QtCore import QObject, Signal

from chromacut.napari import layers
from chromacut.napari.classes import Classes
from chromacut.napari.picture import Picture
from chromacut.napari.seed_layers import SeedLayer, usual_column


class Marks(QObject):
    """The seed layers of each image. Iterating gives those of the image being segmented.

    ``edited`` fires when marks may have changed, and ``listed`` when layers have come or gone.
    """

    edited = Signal()
    listed = Signal()

    def __init__(self, viewer: ViewerModel, classes: Classes) -> None:
        super().__init__()
        self._viewer, self._classes = viewer, classes
        self._picture: Picture | None = None
        self._all: list[SeedLayer] = []

    def __iter__(self) -> Iterator[SeedLayer]:
        return iter(self.of(self._picture.layer) if self._picture else [])

    def of(self, image: Layer) -> list[SeedLayer]:
        """The seed layers of any image."""
        return [seeds for seeds in self._all if seeds.image is image]

    def turn_to(self, picture: Picture | None) -> None:
        """Show another image's marks in place of the last one's."""
        self._picture = picture
        for seeds in self._all:
            if seeds.is_tool and picture:
                seeds.layer.visible = seeds.image is picture.layer
        self.listed.emit()

    def add(self, layer: Layer, **reading: Any) -> SeedLayer:
        """Train on a Labels, Points or Shapes layer too. ``reading`` sets attributes of its `SeedLayer`."""
        assert self._picture is not None
        seeds = SeedLayer(self._viewer, layer, self._picture.layer, self.edited.emit)
        seeds.frame = self._picture.frame_in_view(self._viewer)
        if isinstance(layer, Labels):
            seeds.complete = _was_boolean(layers.finest(layer))
        else:
            seeds.column = usual_column(layer)
            seeds.value = self._classes.suited_to(layer.name) if seeds.column is None else None
        self._all.append(seeds)
        self.change(seeds, **reading)
        self.listed.emit()
        return seeds

    def change(self, seeds: SeedLayer, **reading: Any) -> None:
        """Read a layer in another way."""
        for name, value in reading.items():
            setattr(seeds, name, value)
        self.edited.emit()

    def remove(self, seeds: SeedLayer) -> None:
        """Stop training on a layer. The layer itself stays."""
        seeds.release()
        self._all.remove(seeds)
        self.edited.emit()
        self.listed.emit()

    def prune(self) -> None:
        """Forget layers that have left the viewer, and the marks of images that have."""
        for seeds in list(self._all):
            if seeds.layer not in self._viewer.layers or seeds.image not in self._viewer.layers:
                self.remove(seeds)


def _was_boolean(data: Any) -> bool:
    """napari shows a boolean mask through a view of bytes."""
    return isinstance(data, np.ndarray) and getattr(data.base, "dtype", None) == np.dtype(bool)
