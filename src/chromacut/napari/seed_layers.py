"""The layers that hold seeds: how each is read, and noticing when one changes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Labels, Points, Shapes
from napari.utils.events import Event, EventEmitter

from chromacut.errors import ChromacutError
from chromacut.io.points import CLASS_COLUMNS
from chromacut.napari import layers, strokes
from chromacut.napari.classes import Classes
from chromacut.napari.picture import Picture
from chromacut.seeds.marks import to_classes

CLASS_COLUMN = "class"


class SeedLayer:
    """A layer whose marks train the model.

    Attributes
    ----------
    layer : Labels, Points or Shapes
    image : Image
        The layer that was marked.
    value : int or None
        The class of everything in the layer. With None, labels give their own, and ``column`` the others'.
    column : str or None
        The feature that holds each point's or shape's class, as a number or a name.
    complete : bool
        Whether 0 is background, as in a complete mask, rather than unmarked.
    frame : int
        The frame on which a 2-D layer over a stack is read.
    touched : set
        The planes of a Labels layer that have been in view for an edit.
    is_tool : bool
        Whether the dock made the layer for its brush, points or shapes.
    """

    def __init__(
        self, viewer: ViewerModel, layer: Labels | Points | Shapes, image: Image, edited: Callable[[], None]
    ) -> None:
        self.layer, self.image = layer, image
        self.value: int | None = None
        self.column: str | None = None
        self.complete = False
        self.frame = 0
        self.is_tool = False
        self._dims = viewer.dims
        self._point = viewer.dims.point
        self._edited = edited
        self._edits = 0
        self._forget_survey()
        for emitter, callback in self._connections():
            emitter.connect(callback)

    @property
    def is_blank(self) -> bool:
        """Whether nothing is marked. It reads the labels, so ask it of a tool's layer only."""
        data = self.layer.data
        return not (strokes.marked_planes(data) if isinstance(self.layer, Labels) else len(data))

    def release(self) -> None:
        """Stop watching the layer."""
        for emitter, callback in self._connections():
            emitter.disconnect(callback)

    def snapshot(self, picture: Picture, classes: Classes) -> strokes.Snapshot:
        """What a worker needs to read the marks as they are now."""
        layer, mapping = self.layer, picture.mapping(self.layer, self.frame)
        if isinstance(layer, Points):
            return strokes.PointsSnapshot(mapping, np.array(layer.data), self._classes(classes))
        if isinstance(layer, Shapes):
            facts = zip(layer.data, layer.shape_type, layer.edge_width, self._classes(classes), strict=False)
            return strokes.ShapesSnapshot(mapping, [(np.array(shape), *rest) for shape, *rest in facts])  # type: ignore[misc]
        check_size(layer, picture)
        data = layers.finest(layer)
        versions = strokes.plane_versions(data, self._edits, self.touched)
        return strokes.LabelsSnapshot(mapping, data, versions, self._survey, self.value, self.complete)

    def _classes(self, classes: Classes) -> np.ndarray:
        if self.value is not None:
            return np.full(len(self.layer.data), self.value)
        if self.column not in self.layer.features:
            raise ChromacutError(
                f"The layer {self.layer.name} has no column {self.column}. "
                "Choose its class again under Seeds from other layers."
            )
        entries = self.layer.features[self.column].tolist()
        found = {entry: self._class_of(entry, classes) for entry in dict.fromkeys(entries)}
        return np.array([found[entry] for entry in entries], int)

    def _class_of(self, entry: Any, classes: Classes) -> int:
        if entry is None or str(entry).strip() in ("", "nan", "<NA>"):
            return strokes.UNMARKED
        try:
            number = float(entry)
        except ValueError:
            return classes.named(str(entry).strip())
        if number == 0 and not self.complete:
            return strokes.UNMARKED
        return int(to_classes(number, background=0 if self.complete else 1))

    def _connections(self) -> list[tuple[EventEmitter, Callable[[Event], None]]]:
        events = self.layer.events
        moves = [(emitter, self._on_edit) for emitter in layers.transform_events(self.layer)]
        if isinstance(self.layer, Labels):
            slider = (self._dims.events.point, self._on_slider)
            return [*moves, slider, (events.paint, self._on_edit), (events.data, self._on_new_data),
                    (events.set_data, self._on_redraw)]  # fmt: skip
        widths = [events.edge_width] if isinstance(self.layer, Shapes) else []
        return moves + [(emitter, self._on_edit) for emitter in (events.data, events.features, *widths)]

    def _on_slider(self, event: Event) -> None:
        self._point = self._dims.point

    def _on_redraw(self, event: Event) -> None:
        """Undo only redraws the layer. So does the slider, but before `_on_slider` has heard of it."""
        if self._dims.point == self._point:
            self._on_edit(event)

    def _on_new_data(self, event: Event) -> None:
        self._forget_survey()
        self._on_edit(event)

    def _on_edit(self, event: Event) -> None:
        if is_unfinished(event):
            return
        self._edits += 1
        self._touch()
        self._edited()

    def _forget_survey(self) -> None:
        self._survey = strokes.Survey()
        self.touched: set[strokes.Position] = set()
        self._touch()

    def _touch(self) -> None:
        if isinstance(self.layer, Labels):
            position = layers.view_position(self._dims, self.layer)
            if all(0 <= index < size for index, size in zip(position, self.layer.data.shape, strict=False)):
                self.touched.add(position)


def is_unfinished(event: Event | None) -> bool:
    """Whether an event only announces a change to points or shapes, as "adding" does "added"."""
    return str(getattr(event, "action", "")).endswith("ing")


def usual_column(layer: Points | Shapes) -> str | None:
    """The feature that is named like a column of classes, if there is one."""
    return next((name for name in layer.features if str(name).casefold() in CLASS_COLUMNS), None)


def check_size(layer: Labels, picture: Picture) -> None:
    """Refuse labels of another size that nothing has scaled or moved into place: they are another image's."""
    shape, source = tuple(layers.finest(layer).shape), picture.source
    if picture.mapping(layer, working=False).is_aligned and shape[-2:] != source.frame_shape:
        raise ChromacutError(
            f"The layer {layer.name} is {shape[-2]} x {shape[-1]} pixels, but the image is "
            f"{source.frame_shape[0]} x {source.frame_shape[1]}. "
            "Use labels that were drawn on this image, or set the layer's scale so that it fits."
        )
