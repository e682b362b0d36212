"""The dock itself: the classes before and after injection, the search, and what to do with the vector."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image

from chromacut.napari.docks.companion import CompanionDock, MethodSwitch, training_seeds
from chromacut.napari.docks.derived import DerivedLayers
from chromacut.napari.docks.injection.charts import Separation, separate
from chromacut.napari.docks.injection.color_panel import ColorPanel
from chromacut.napari.results import ModelResult
from chromacut.napari.widgets.charts import class_look
from chromacut.napari.widgets.controls import button, row, text_label, with_tip
from chromacut.napari.widgets.plot import Plot
from chromacut.napari.widgets.table import Column, Table
from chromacut.seeds import Seeds
from chromacut.seeds.record import Record
from chromacut.segmenters.injection import InjectionSegmenter

FISHER_TIP = "The Fisher ratio: the squared distance between two classes over their spread. Higher is better."
BETAS_TIP = (
    "The score of each angle that was tried, on either side. Angles that would lower the Fisher ratio, "
    "or need an impossible colour, are left out."
)
PLANE_TIP = (
    "The seeds, with grey at 0, hue as the direction and saturation as the distance. "
    "The dashed lines point to the two classes' mean hues."
)
VECTOR_TIP = "What is added to every pixel, on a scale of 0 to 1. Brightness does not change."


class InjectionDock(CompanionDock):
    """See how adding one colour to every pixel pulls the classes apart, and segment with it."""

    def __init__(self, napari_viewer: ViewerModel) -> None:
        super().__init__(napari_viewer)
        state, feedback = self.state, self.feedback
        self.separation: Separation | None = None
        self._separate = lru_cache(1)(_separate)
        self._derived = DerivedLayers(self, state, feedback)
        self.color = ColorPanel(state, feedback, self._derived)
        self.before = Plot("Before", PLANE_TIP, feedback, 165)
        self.after = Plot("After", "The same seeds, with the vector added.", feedback, 165)
        self.table = Table(FISHER_TIP, 2)
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.vector = with_tip(text_label(), VECTOR_TIP)
        self.betas = Plot("The search for the best angle", BETAS_TIP, feedback, 130)
        self.switch = MethodSwitch(state, "injection")
        self.form = self.switch.form()
        self.layer_button = button(
            "Add the injected image", "Add a layer with the vector added to every frame.", self._add_layer
        )
        for changed in (state.recipe_changed, state.frame_changed):
            changed.connect(self.refresh)
        plots, buttons = row(self.before, self.after), row(self.switch, self.layer_button)
        self._lay_out(
            self.color,
            plots,
            self.table,
            self.vector,
            buttons,
            self.betas,
            self.form,
            growing=[plots, self.betas],
        )
        self._draw(None)

    def _update(self) -> None:
        if self._lacks_seeds(
            "Press Pick on the image and click the object, or paint on it in the Segment dock."
        ):
            self._draw(None)
            return
        state, find = self.state, self._separate
        inputs = (
            training_seeds(state).records,
            self.switch.settings.hue_weight,
            (*state.classes.names.items(),),
        )
        result, frame = state.result, state.frame
        self._worker.submit(lambda: (find(*inputs), _frame_vector(result, frame)), self._show)

    def _show(self, outcome: tuple[Separation, np.ndarray | None]) -> None:
        separation, of_frame = outcome
        if separation is not self.separation:
            self._draw(separation)
        lines = [f"From the seeds: {_spelled(separation.found.vector)}"]
        lines += [] if of_frame is None else [f"For this frame: {_spelled(of_frame)}"]
        self.vector.setText("\n".join(lines))
        self.status.say(self._advice(separation))

    def _draw(self, separation: Separation | None) -> None:
        self.separation = separation
        for name in ("before", "after", "betas"):
            getattr(self, name).draw(getattr(separation, name, None))
        self.table.show_columns(_columns(separation))
        self.layer_button.setEnabled(separation is not None and bool(separation.found.vector.any()))
        self.vector.setText("")

    def _advice(self, separation: Separation) -> str:
        found = separation.found
        first, second = (class_look(value, self.state.classes.names)[1] for value in separation.pair)
        if not found.vector.any():
            return f"No injection separates {first} from {second} any better. Try the automatic method."
        gain = f"from {found.fisher_before:,.3g} to {found.fisher_after:,.3g}"
        step = (
            "Untick Inject below to compare." if self.switch.in_use else "Segment with it to see the result."
        )
        if self.switch.in_use and not self.switch.settings.inject:
            step = "The result is now made without it: tick Inject below to compare."
        return f"Injection raises the Fisher ratio of {first} and {second} {gain}. {step}"

    def _add_layer(self) -> None:
        assert self.separation is not None
        self._derived.add(
            "injected",
            partial(_injected, self.separation.found.vector.astype(np.float32)),
            lambda _, data, **place: Image(data, rgb=True, contrast_limits=(0, 255), **place),
            "Added the injected image. Click its eye in the layer list to compare it with the original.",
        )


def _separate(
    records: tuple[Record, ...], hue_weight: float, names: tuple[tuple[int, str], ...]
) -> Separation:
    return separate(Seeds(records), hue_weight, dict(names))


def _frame_vector(result: Any, frame: int) -> np.ndarray | None:
    if isinstance(result, ModelResult) and isinstance(result.model, InjectionSegmenter):
        return result.model.frame_vector(result.working_frame(frame))
    return None


def _spelled(vector: np.ndarray) -> str:
    parts = (f"{name} {part:+.3f}" for name, part in zip("RGB", vector, strict=True))
    return ", ".join(parts) if vector.any() else "no injection"


def _injected(vector: np.ndarray, colors: np.ndarray) -> np.ndarray:
    return (np.clip(colors + vector, 0, 1) * 255 + 0.5).astype(np.uint8)


def _columns(separation: Separation | None) -> dict[str, Column]:
    figures: Any = [("", "")] * 4
    if separation is not None:
        found, ratios = separation.found, separation.ratios
        figures = [ratios.sum(axis=1), *ratios.T, (found.angle_before, found.angle)]
    return {
        "": Column(["Before", "After"]),
        "Fisher ratio": Column(figures[0], FISHER_TIP),
        "of hue": Column(figures[1], "The part of the ratio that comes from hue."),
        "of saturation": Column(figures[2], "The part of the ratio that comes from saturation."),
        "Angle (°)": Column(figures[3], "The angle between the two classes' mean hues.", ".0f"),
    }
