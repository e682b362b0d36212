"""The brush, points and shapes with which classes are marked, and the layers that they draw on."""

import math
from typing import Any

import numpy as np
from napari.layers import Labels, Layer, Points, Shapes
from napari.utils.events import Event
from qtpy.QtCore import QObject, Signal

from chromacut.errors import ChromacutError
from chromacut.napari import layers
from chromacut.napari.arrays import blank_labels
from chromacut.napari.classes import class_color, stroke_value
from chromacut.napari.picture import Picture
from chromacut.napari.seed_layers import CLASS_COLUMN
from chromacut.napari.state import State
from chromacut.napari.strokes import marked_planes

TOOLS: dict[str, tuple[type[Layer], str]] = {
    "brush": (Labels, "paint"),
    "eraser": (Labels, "erase"),
    "points": (Points, "add"),
    "shapes": (Shapes, "add_rectangle"),
}
"""Each tool's kind of layer, and the mode that it starts in."""

# A brush this share of the image's diagonal covers enough pixels in one stroke, and still fits a finger.
BRUSH_SHARE = 1 / 80


def new_tool_layer(kind: type[Layer], picture: Picture) -> Layer:
    """An empty layer over the picture, for a tool to draw on."""
    name, source = picture.layer.name, picture.working
    size = max(1, round(math.hypot(*source.frame_shape) * BRUSH_SHARE))
    if kind is Labels:
        data = blank_labels(source.leading, source.frame_shape)
        layer = Labels(data, name=f"seeds ({name})", opacity=1, **picture.placement(working=True))
        layer.brush_size = size
        return layer
    size *= picture.factor.max()
    looks = {"size": size, "border_color": "white"} if kind is Points else {"edge_width": size / 2}
    return kind(
        ndim=picture.layer.ndim,
        name=f"seed {kind.__name__.lower()} ({name})",
        features={CLASS_COLUMN: np.empty(0, int)},
        **looks,
        **picture.placement(),
    )


class Tools(QObject):
    """Puts a tool in the user's hand, set to the current class.

    ``changed`` fires when the tool in hand, or the brush's size, may have changed.
    """

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._last = "brush"
        state.viewer.layers.selection.events.active.connect(self._announce)
        state.classes.current_changed.connect(self._load_class)
        state.marks.listed.connect(self._watch)
        self._watch()

    @property
    def in_hand(self) -> str | None:
        """The tool that a click on the image would use."""
        layer = self._state.viewer.layers.selection.active
        if layer is None or layer is not self.layer(type(layer)):
            return None
        if isinstance(layer, Labels):
            return {"paint": "brush", "erase": "eraser"}.get(layer.mode)
        return type(layer).__name__.lower() if str(layer.mode).startswith("add") else None

    def layer(self, kind: type[Layer]) -> Any:
        """The tool layer of this kind on the present image, or None."""
        return next((layer for layer in self._layers() if isinstance(layer, kind)), None)

    def take(self, tool: str) -> None:
        """Pick up a tool, adding its layer if need be."""
        state, (kind, mode) = self._state, TOOLS[tool]
        if state.picture is None:
            return
        if (layer := self.layer(kind)) is None:
            layer = new_tool_layer(kind, state.picture)
            layers.add_own(state.viewer, layer, "seeds")
            state.marks.add(layer, is_tool=True)
        self._last = "brush" if tool == "eraser" else tool
        self._load_class()
        layer.visible = True
        state.viewer.layers.selection.active = layer
        layer.mode = mode

    def mark(self, value: int) -> None:
        """Make the next click on the image mark this class."""
        if value == 1:
            raise ChromacutError(
                "Class 1 comes from a complete mask, and in strokes 1 is background. To add strokes, give "
                "the mask another class under Seeds from other layers."
            )
        self._state.classes.select(value)
        if self.in_hand in (None, "eraser"):
            self.take(self._last)

    def erase(self, value: int | None = None) -> None:
        """Take one class's marks off the tools' layers, or with None all marks."""
        for layer in self._layers():
            if isinstance(layer, Labels):
                for position in marked_planes(layer.data):
                    plane = layer.data[position]
                    layer.data[position] = 0 if value is None else plane * (plane != stroke_value(value))
                layer.refresh()
            else:
                marks = layer.features[CLASS_COLUMN]
                doomed = marks.index if value is None else marks.index[marks == stroke_value(value)]
                layer.selected_data = set(doomed)
                layer.remove_selected()

    def _layers(self) -> list[Layer]:
        present = self._state.viewer.layers
        return [seeds.layer for seeds in self._state.marks if seeds.is_tool and seeds.layer in present]

    def _watch(self) -> None:
        for layer in self._layers():
            layer.events.mode.connect(self._on_mode)
            if isinstance(layer, Labels):
                layer.events.selected_label.connect(self._on_label)
                layer.events.brush_size.connect(self._announce)
            else:
                layer.events.features.connect(self._recolor)
        self.changed.emit()

    def _announce(self, event: Event) -> None:
        self.changed.emit()

    def _on_mode(self, event: Event) -> None:
        # Selecting a point or a shape has made its class the default for new ones.
        if str(event.source.mode).startswith("add"):
            self._load_class()
        self.changed.emit()

    def _on_label(self, event: Event) -> None:
        """Follow napari's own label box, colour picker and keys, as far as they name a class."""
        classes, label = self._state.classes, int(event.source.selected_label)
        value = 0 if label == 1 else label
        if label and value in classes.names and value != classes.current:
            classes.select(value)

    def _recolor(self, event: Event) -> None:
        color_by_class(event.source)

    def _load_class(self) -> None:
        value = self._state.classes.current
        for layer in self._layers():
            if isinstance(layer, Labels):
                if value > np.iinfo(layer.data.dtype).max:
                    layer.data = _widened(layer.data)
                layer.selected_label = stroke_value(value)
                continue
            # The mark just made is still selected, and would take the new colour.
            layer.selected_data = set()
            layer.feature_defaults = {CLASS_COLUMN: stroke_value(value)}
            layer.current_face_color = class_color(value)
            if isinstance(layer, Shapes):
                layer.current_edge_color = class_color(value)


def color_by_class(layer: Points | Shapes) -> None:
    """Give each point or shape of a tool's layer its class's colour."""
    marks = layer.features.get(CLASS_COLUMN)
    if marks is not None and marks.dtype.kind in "iu" and len(marks) == len(layer.data) > 0:
        colors = np.array([class_color(abs(value)) for value in marks.tolist()])
        layer.face_color = colors
        if isinstance(layer, Shapes):
            layer.edge_color = colors


def _widened(data: Any) -> Any:
    """A copy of painted labels with room for any class's value."""
    copy = blank_labels(tuple(data.shape[:-2]), tuple(data.shape[-2:]), np.uint32)
    for position in marked_planes(data):
        copy[position] = data[position]
    return copy
