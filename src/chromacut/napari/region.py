"""The region of interest, kept in step with a Shapes layer."""

from collections.abc import Callable

import numpy as np
from napari.layers import Shapes
from napari.utils.events import Event, EventEmitter

from chromacut.napari import layers
from chromacut.napari.picture import Picture
from chromacut.napari.seed_layers import is_unfinished
from chromacut.seeds.raster import outline
from chromacut.segmenters.settings import Polygon


class Region:
    """Calls ``changed(polygons)``, in the image's pixels, whenever the chosen layer's closed shapes change.

    A shape counts on every frame, whichever it was drawn on.
    """

    def __init__(self, changed: Callable[[tuple[Polygon, ...]], None]) -> None:
        self.layer: Shapes | None = None
        self._picture: Picture | None = None
        self._changed = changed

    def use(self, layer: Shapes, picture: Picture) -> None:
        """Follow this layer."""
        self.release()
        self.layer, self._picture = layer, picture
        for emitter in self._events():
            emitter.connect(self.update)
        self.update()

    def release(self) -> None:
        """Stop following the layer, and leave the region as it is."""
        for emitter in self._events():
            emitter.disconnect(self.update)
        self.layer = self._picture = None

    def clear(self) -> None:
        """Have no region."""
        self.release()
        self._changed(())

    def update(self, event: Event | None = None) -> None:
        """Read the layer again."""
        if self.layer is None or self._picture is None or is_unfinished(event):
            return
        mapping = self._picture.mapping(self.layer, working=False)
        polygons = [
            outline(mapping.pixels(np.asarray(vertices)), kind)
            for vertices, kind in zip(self.layer.data, self.layer.shape_type, strict=True)
            if kind not in ("line", "path")
        ]
        self._changed(tuple(tuple(map(tuple, polygon.tolist())) for polygon in polygons))

    def _events(self) -> list[EventEmitter]:
        return [] if self.layer is None else [self.layer.events.data, *layers.transform_events(self.layer)]
