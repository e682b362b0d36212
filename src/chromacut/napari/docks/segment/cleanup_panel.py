"""Small objects, holes and the region of interest."""

from typing import Any

import numpy as np
from napari.layers import Shapes
from qtpy.QtWidgets import QWidget

from chromacut.napari import layers
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import Choice, button, column, row
from chromacut.napari.widgets.settings_form import SettingsForm

KEPT = "kept"
# Of the image's longer side.
OUTLINE_SHARE = 1 / 300


class CleanupPanel(QWidget):
    """The clean-up that is saved with the model."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.form = SettingsForm(state.set_settings)
        tip = "Everything outside this layer's closed shapes is background, on every frame."
        self.region = Choice(tip, self._choose)
        self.draw_button = button("Draw", "Drag a rectangle round the part that matters.", self._draw)
        column(self, self.form, row("Region of interest", self.region, self.draw_button, stretch=self.region))
        for changed in (state.recipe_changed, state.layers_changed, state.picture_changed):
            changed.connect(self._show)
        self._show()

    def _choose(self, value: Any) -> None:
        if value is None:
            self._state.region.clear()
        elif value != KEPT and self._state.picture:
            self._state.region.use(value, self._state.picture)

    def _draw(self) -> None:
        state = self._state
        assert state.picture is not None
        layer = state.region.layer
        if layer is None:
            layer = Shapes(
                [np.array(polygon) for polygon in state.settings.roi],
                ndim=2,
                shape_type="polygon",
                name="region of interest",
                face_color="transparent",
                edge_color="yellow",
                edge_width=max(state.picture.source.frame_shape) * OUTLINE_SHARE,
                **layers.placement(state.picture.layer, list(range(state.picture.layer.ndim))[-2:]),
            )
            layer.current_face_color, layer.current_edge_color = "transparent", "yellow"
            layers.add_own(state.viewer, layer, "region")
            state.region.use(layer, state.picture)
        state.viewer.layers.selection.active = layer
        layer.mode = "add_rectangle"

    def _show(self) -> None:
        state = self._state
        self.form.show_settings(state.settings, ("min_size", "fill_holes"))
        seeds = [seeds.layer for seeds in state.marks]
        shapes = [layer for layer in state.viewer.layers if isinstance(layer, Shapes) and layer not in seeds]
        options: list[tuple[str, Any]] = [
            ("The whole image", None),
            *((layer.name, layer) for layer in shapes),
        ]
        is_kept = bool(state.settings.roi) and state.region.layer is None
        self.region.offer(
            options + [("As it was saved", KEPT)] * is_kept, KEPT if is_kept else state.region.layer
        )
        self.setEnabled(state.picture is not None and not state.recipe.only_marked)
