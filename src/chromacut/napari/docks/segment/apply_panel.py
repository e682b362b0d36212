"""Apply the result to a range of frames, for labels that can be edited and saved."""

from functools import partial
from typing import Any

from napari.layers import Labels
from qtpy.QtWidgets import QWidget

from chromacut.napari import layers
from chromacut.napari.applying import applied_layer, apply
from chromacut.napari.results import Result
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import button, column
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.frame_range import FrameRange


class ApplyPanel(QWidget):
    """The range of frames, and the Apply button."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self._in_place_of_live: Labels | None = None
        self.range = FrameRange("apply to or export")
        self.range.changed.connect(self._on_range)
        self.button = button(
            "Apply", "Make a new Labels layer that you can edit by hand and save.", self._apply
        )
        self.button.setStyleSheet(
            "QPushButton { font-weight: bold; padding: 7px; }"
            "QPushButton:enabled { background: rgba(80, 115, 235, 150); }"
            "QPushButton:hover { background: rgba(80, 115, 235, 210); }"
        )
        column(self, self.range, self.button)
        state.picture_changed.connect(self._on_picture)
        state.result_changed.connect(self._on_result)
        feedback.progress.busy_changed.connect(self._enable)
        self._on_picture()
        self._enable()

    def _on_picture(self) -> None:
        self.range.reset(len(self._state.picture.source) if self._state.picture else 1)
        self._on_range()

    def _on_range(self) -> None:
        count, total = len(self.range.chosen), self.range.count
        frames = "all frames" if count == total else f"{count:,} frame{'s' * (count > 1)}"
        self.button.setText(f"Apply to {frames}" if total > 1 else "Apply: make editable labels")

    def _on_result(self) -> None:
        """Bring the live result back, since the user has gone on marking."""
        self._enable()
        applied, self._in_place_of_live = self._in_place_of_live, None
        if applied is not None and self._state.live.layer is not None:
            applied.visible, self._state.live.layer.visible = False, True

    def _enable(self) -> None:
        self.button.setEnabled(self._state.result is not None and not self._feedback.progress.task.busy)

    def _apply(self) -> None:
        result = self._state.result
        assert result is not None
        done = partial(self._add, result, self.range.chosen)
        self._feedback.at_length("Applying", partial(apply, result, self.range.chosen), done, result.picture)

    def _add(self, result: Result, indices: range, data: Any) -> None:
        viewer, layer = self._state.viewer, applied_layer(result, indices, data)
        layers.add_own(viewer, layer, "labels")
        viewer.layers.selection.active = layer
        if result.picture is self._state.picture and self._state.live.layer is not None:
            if self._in_place_of_live is not None:
                self._in_place_of_live.visible = False
            self._state.live.layer.visible = False
            self._in_place_of_live = layer
        editing = "" if layer.multiscale else "Touch it up with napari's brush if you like. "
        self._feedback.status.say(f"Done: the layer {layer.name} is yours. {editing}Save it under Export.")
