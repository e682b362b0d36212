"""How far the result can be trusted: scores, uncertainty, the frame's fit, and IoU against the truth."""

from functools import partial
from typing import Any

from napari.layers import Image, Labels
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from chromacut.evaluation import evaluate
from chromacut.napari import layers
from chromacut.napari.classes import name_of
from chromacut.napari.docks.segment.layers_panel import FROM_FILE, ask_labels, open_labels
from chromacut.napari.jobs import Worker
from chromacut.napari.live import LiveLayer
from chromacut.napari.picture import LayerMap
from chromacut.napari.results import ModelResult, Result, TrackResult
from chromacut.napari.seed_layers import check_size
from chromacut.napari.state import State
from chromacut.napari.strokes import resample
from chromacut.napari.widgets.controls import Choice, check_box, column, row, text_label, with_tip
from chromacut.napari.widgets.feedback import Feedback
from chromacut.segmenters.trust import POOR_FIT


class CheckPanel(QWidget):
    """Two overlays, and the figures for the frame in view.

    Attributes
    ----------
    fits_badly : bool
        Whether the frame in view has many colours that the model never saw. Signal: ``fit_changed``.
    """

    fit_changed = Signal()

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self.fits_badly = False
        self.uncertainty = _Overlay(
            state, feedback, "uncertainty", "Bright where one more stroke would help most."
        )
        self.scores = _Overlay(
            state, feedback, "scores", "How strongly each pixel belongs to the chosen class."
        )
        self.fit = with_tip(text_label(), "The share of this frame whose colours the marked frames had too.")
        self.truth = Choice(
            "Labels that you trust, with 0 as background, to score this frame against.", self._choose
        )
        self.figures = with_tip(text_label(), "IoU is the overlap of result and truth, over their union.")
        self._worker = Worker(self, feedback.status.complain)
        column(self, row(self.uncertainty, self.scores), self.fit, row("Truth", self.truth), self.figures)
        for changed in (state.result_changed, state.frame_changed):
            changed.connect(self.measure)
        state.layers_changed.connect(self._list)
        self._list()
        self.measure()

    def measure(self) -> None:
        """Work out the figures for the frame in view."""
        result, frame = self._state.result, self._state.frame
        if result is None:
            self._worker.cancel()
            self._show((None, ""))
            return
        with self._feedback.catching():
            compare = self._comparison(result, frame)
            self._worker.submit(lambda: (_fit(result, frame), compare()), self._show)

    def _comparison(self, result: Result, frame: int) -> Any:
        layer = self.truth.value
        if not isinstance(layer, Labels):
            return str
        check_size(layer, result.picture)
        position = layers.view_position(self._state.viewer.dims, layer)
        if not all(0 <= index < size for index, size in zip(position, layer.data.shape, strict=False)):
            return lambda: "The truth layer does not reach this frame."
        if isinstance(result, TrackResult) and not result.tracker.done(frame):
            return lambda: "The objects have not been followed to this frame yet."
        truth = (layers.finest(layer), position, result.picture.mapping(layer, frame))
        return partial(_compare, result, frame, truth, self._state.classes.object_names)

    def _show(self, figures: tuple[float | None, str]) -> None:
        fit, comparison = figures
        self.fit.setText("" if fit is None else f"This frame fits the model: {fit:.0%}")
        self.figures.setText(comparison)
        self.fit.setVisible(fit is not None)
        self.figures.setVisible(bool(comparison))
        if self.fits_badly != (fit is not None and fit < POOR_FIT):
            self.fits_badly = not self.fits_badly
            self.fit_changed.emit()

    def _list(self, chosen: Labels | None = None) -> None:
        state, before = self._state, self.truth.value
        taken = [state.live.layer, *(seeds.layer for seeds in state.marks if seeds.is_tool)]
        options = [(x.name, x) for x in state.viewer.layers if isinstance(x, Labels) and x not in taken]
        self.truth.offer(
            [("None", None), *options, ("From a file…", FROM_FILE)], before if chosen is None else chosen
        )
        self.truth.setEnabled(state.picture is not None)
        if self.truth.value is not before:
            self.measure()

    def _choose(self, value: Any) -> None:
        if value == FROM_FILE:
            self.truth.show_value(None)
            if path := ask_labels(self, "Open the true labels"):
                open_labels(self._state, self._feedback, path, self._list)
        self.measure()


def _fit(result: Result, frame: int) -> float | None:
    return result.model.fit_quality(result.working_frame(frame)) if isinstance(result, ModelResult) else None


def _compare(
    result: Result, frame: int, truth: tuple[Any, tuple[int, ...], LayerMap], names: dict[int, str]
) -> str:
    plane, covered = resample(*truth)
    table = evaluate(result.preview(frame).reshape(-1)[covered], plane.reshape(-1)[covered])
    lines = [
        f"{name_of(value, names)}: IoU {iou:.2f}, precision {precision:.2f}, recall {recall:.2f}"
        for value, iou, precision, recall in table.fillna(0).itertuples(index=False)
    ]
    return "\n".join(lines) or "Neither the result nor the truth has an object on this frame."


class _Overlay(QWidget):
    """A tick box that keeps a layer of scores or of uncertainty in step with the model."""

    def __init__(self, state: State, feedback: Feedback, role: str, tip: str) -> None:
        super().__init__()
        self._state, self._role = state, role
        colormap = "inferno" if role == "uncertainty" else "viridis"
        make = partial(Image, rgb=False, colormap=colormap, contrast_limits=(0, 1), opacity=0.7)
        self.live = LiveLayer(state.viewer, role, make, feedback.status.complain)
        self.box = check_box(f"Show {role}", tip, lambda checked: self._update())
        column(self, self.box)
        for changed in (state.result_changed, state.classes.current_changed, state.picture_moved):
            changed.connect(self._update)
        state.layers_changed.connect(self._untick_if_deleted)
        self._update()

    def _update(self) -> None:
        result = self._state.result
        self.box.setEnabled(isinstance(result, ModelResult))
        if not isinstance(result, ModelResult) or not self.box.isChecked():
            self.live.remove()
            return
        scores = partial(result.scores, value=self._state.classes.current)
        self.live.follow(result.picture)
        self.live.show(result.picture, scores if self._role == "scores" else result.uncertainty)

    def _untick_if_deleted(self) -> None:
        if self.live.is_deleted:
            self.box.setChecked(False)
            self.live.remove()
