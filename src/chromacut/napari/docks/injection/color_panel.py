"""Start from one colour, picked on the image or chosen from a palette, instead of strokes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from napari.layers import Labels, Layer
from napari.utils.colormaps import DirectLabelColormap
from qtpy.QtCore import Signal
from qtpy.QtGui import QColor, QHideEvent, QIcon, QPixmap
from qtpy.QtWidgets import QColorDialog, QWidget

from chromacut.napari.classes import BACKGROUND, FIRST_OBJECT
from chromacut.napari.docks.derived import DerivedLayers
from chromacut.napari.docks.injection.mixture import Suggestion, color_at, suggest
from chromacut.napari.jobs import Worker
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import button, column, row
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.folding import Section
from chromacut.napari.widgets.plot import Plot
from chromacut.seeds import Seeds

ORIGIN = "Seeds from a picked colour"
SWATCH_PIXELS = 12
PLOT_TIP = (
    "The frame's colours in groups, with grey at 0. The solid ellipse is the group nearest your colour, "
    "and the others are background."
)


class ColorPanel(QWidget):
    """Turns a colour into seeds, which join any marks, and shows the mixture that they came from.

    Attributes
    ----------
    suggestion : Suggestion or None
    """

    _clicked = Signal(object)

    def __init__(self, state: State, feedback: Feedback, derived: DerivedLayers) -> None:
        super().__init__()
        self._state, self._feedback, self._derived = state, feedback, derived
        self._worker = Worker(self, feedback.status.complain)
        self._selected: Layer | None = None
        self.suggestion: Suggestion | None = None
        tip = "Click the object once. Seeds for it and for the background are then found for you."
        self.pick_button = button("Pick on the image", tip, self._toggle_picking)
        self.pick_button.setCheckable(True)
        self.palette_button = button("Palette…", "Choose the object's colour from a palette.", self._ask)
        self.forget_button = button("Forget", "Train without the seeds from this colour.", self._forget)
        self.plot = Plot("Hue and saturation of the frame", PLOT_TIP, feedback, 200)
        self.layer_button = button(
            "Add the groups as a layer", "Paint each pixel in its group's mean colour.", self._add_layer
        )
        groups = QWidget()
        column(groups, self.plot, self.layer_button)
        self.section = Section("Groups of colour (the mixture)", "How the seeds were found.", groups)
        column(self, row(self.pick_button, self.palette_button, self.forget_button), self.section)
        self._clicked.connect(self._on_click)
        state.picture_changed.connect(self._stop_picking)
        for changed in (state.picture_changed, state.recipe_changed):
            changed.connect(self._show)
        self._show()

    def use_color(self, color: np.typing.ArrayLike) -> None:
        """Find seeds for the object of this RGB colour, in 0..1, on the frame in view."""
        self._suggest(partial(np.asarray, color, float))

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_picking()

    def _toggle_picking(self) -> None:
        viewer, picture = self._state.viewer, self._state.picture
        if not self.pick_button.isChecked() or picture is None:
            self._stop_picking()
            return
        # With the image selected, the click cannot paint.
        self._selected, viewer.layers.selection.active = viewer.layers.selection.active, picture.layer
        viewer.mouse_drag_callbacks.append(self._on_mouse)
        self._feedback.status.say("Click on the object in the image.")

    def _stop_picking(self) -> None:
        viewer = self._state.viewer
        self.pick_button.setChecked(False)
        if self._on_mouse in viewer.mouse_drag_callbacks:
            viewer.mouse_drag_callbacks.remove(self._on_mouse)
            if self._selected in viewer.layers:
                viewer.layers.selection.active = self._selected

    def _on_mouse(self, viewer: Any, event: Any) -> Any:
        """Wait for the button to come up, and leave a drag to move the view."""
        start, position = np.array(event.pos), event.position
        yield
        while event.type == "mouse_move":
            yield
        if np.abs(event.pos - start).max() < SWATCH_PIXELS / 2:
            self._clicked.emit(position)

    def _on_click(self, position: tuple[float, ...]) -> None:
        picture, frame = self._state.picture, self._state.frame
        assert picture is not None
        place = np.array([picture.layer.world_to_data(position)])
        pixel = np.round(picture.mapping(picture.layer).pixels(place)[0]).astype(int)
        if np.any((pixel < 0) | (pixel >= picture.working.frame_shape)):
            self._feedback.status.say("That was outside the image. Click on the object.", "warning")
            return
        self._suggest(partial(color_at, picture.working, frame, pixel))
        # Not at once: napari is still going through its mouse callbacks.
        Worker(self, self._feedback.status.complain).soon(self._stop_picking)

    def _ask(self) -> None:
        start = QColor.fromRgbF(*self.suggestion.color.tolist()) if self.suggestion else QColor("white")
        color = QColorDialog.getColor(start, self, "The object's colour")
        if color.isValid():
            self.use_color(color.getRgbF()[:3])

    def _suggest(self, color: Callable[[], np.ndarray]) -> None:
        state = self._state
        assert state.picture is not None
        source, frame, earlier = state.picture.working, state.frame, state.recipe.extra.get(ORIGIN, Seeds())
        marked = Seeds(tuple(record for record in state.seeds.records if record not in earlier.records))
        value = state.classes.current
        if value == BACKGROUND:
            value = min(state.classes.object_names, default=FIRST_OBJECT)
        self._feedback.status.say("Sorting the frame's colours into groups…")
        self._worker.submit(lambda: suggest(source, frame, color(), value, marked), self._use)

    def _use(self, suggestion: Suggestion) -> None:
        self.suggestion = suggestion
        self._state.set_extra_seeds(ORIGIN, suggestion.seeds)

    def _forget(self) -> None:
        self._worker.cancel()
        self._state.set_extra_seeds(ORIGIN, None)

    def _show(self) -> None:
        seeds = self._state.recipe.extra.get(ORIGIN)
        if self.suggestion and self.suggestion.seeds is not seeds:
            self.suggestion = None
        self.setEnabled(self._state.picture is not None)
        self.forget_button.setEnabled(seeds is not None)
        self.section.setVisible(self.suggestion is not None)
        self.palette_button.setIcon(_swatch(self.suggestion.color) if self.suggestion else QIcon())
        if self.suggestion and self.plot.chart is not self.suggestion.chart:
            self.plot.draw(self.suggestion.chart)

    def _add_layer(self) -> None:
        assert self.suggestion is not None
        classes, means = self.suggestion.classes, self.suggestion.means
        colors = {None: (0, 0, 0, 0)} | {number + 1: (*mean, 1) for number, mean in means.items()}
        self._derived.add(
            "colour groups",
            lambda pixels: classes.components(pixels).astype(np.uint8) + 1,
            lambda _, data, **place: Labels(
                data, colormap=DirectLabelColormap(color_dict=colors), opacity=1, **place
            ),
            f"Added the groups as a layer. Label {classes.nearest + 1} is the object's.",
        )


def _swatch(color: np.ndarray) -> QIcon:
    square = QPixmap(SWATCH_PIXELS, SWATCH_PIXELS)
    square.fill(QColor.fromRgbF(*color.tolist()))
    return QIcon(square)
