"""The dock itself: the model's settings, its maps and thresholds, and the training set."""

from functools import lru_cache
from typing import Any, NamedTuple

from napari.components import ViewerModel
from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QLabel, QSlider

from chromacut.color.histograms import BINS
from chromacut.color.spaces import SPACES
from chromacut.napari.docks.companion import CompanionDock, MethodSwitch, training_seeds
from chromacut.napari.docks.fuzzy.charts import Maps, is_level, membership_maps, thresholds_chart
from chromacut.napari.docks.fuzzy.training_panel import TrainingPanel
from chromacut.napari.widgets.charts import Chart, class_look
from chromacut.napari.widgets.controls import Choice, row, with_tip
from chromacut.napari.widgets.folding import Section
from chromacut.napari.widgets.plot import Plot
from chromacut.napari.widgets.spaces import AxesChoice
from chromacut.seeds import Seeds
from chromacut.seeds.marks import frame_luminance
from chromacut.seeds.record import Record
from chromacut.segmenters.fuzzy import FuzzySegmenter

RULES = {
    "adaptive": "its truth is high and its falsity low",
    "fixed": "its truth is high and its falsity low",
    "truth": "its truth is high, whatever its falsity",
    "falsity": "its falsity is low, whatever its truth",
}
TRUTH_TIP = "How typical each colour is of this class. A colour must lie inside this cut."
FALSITY_TIP = "How typical each colour is of everything else. A colour must lie outside this cut."
THRESHOLDS_TIP = "The cuts that a darker or a brighter frame would get, if its contrast were this frame's."


class _View(NamedTuple):
    model: FuzzySegmenter
    value: int
    maps: Maps
    thresholds: Chart
    luminance: float


class FuzzyDock(CompanionDock):
    """Train the fuzzy model on several images, and see its memberships and thresholds."""

    def __init__(self, napari_viewer: ViewerModel) -> None:
        super().__init__(napari_viewer)
        state, feedback = self.state, self.feedback
        self._fit = lru_cache(1)(_fit)
        self._space: str | None = None
        self._step: int | None = None
        self.switch = MethodSwitch(state, "fuzzy")
        self.form = self.switch.form()
        self.training = TrainingPanel(state, feedback)
        self.section = Section("Training set", "Train on more images than the one in view.", self.training)
        self.classes = Choice("The class whose maps are shown.", lambda _: self._recenter())
        self._class_row = row("Class", self.classes)
        self.truth = Plot("Truth", TRUTH_TIP, feedback, 170)
        self.falsity = Plot("Falsity", FALSITY_TIP, feedback, 170)
        self.thresholds = Plot("Thresholds against luminance", THRESHOLDS_TIP, feedback, 140)
        self.axes = AxesChoice(self._recenter)
        self.slider = with_tip(QSlider(Qt.Orientation.Horizontal), "Move the slice along the third axis.")
        self.slider.setRange(0, BINS[3] - 1)
        self.slider.valueChanged.connect(self._slice_at)
        self.place = QLabel()
        self._slice_row = row(self.axes, self.slider, self.place, stretch=self.slider)
        self.axes.setMinimumContentsLength(10)
        for changed in (state.recipe_changed, state.frame_changed):
            changed.connect(self.refresh)
        maps = row(self.truth, self.falsity)
        above = self.section, self.form, self.switch, self._class_row
        self._lay_out(*above, maps, self._slice_row, self.thresholds, growing=[maps, self.thresholds])
        self._show(None)

    def _update(self) -> None:
        if self._lacks_seeds("Paint on the object in the Segment dock, or add images under Training set."):
            self._show(None)
            return
        state, fit, settings = self.state, self._fit, self.switch.settings
        assert state.picture is not None
        used = state.model if isinstance(state.model, FuzzySegmenter) else None
        own = settings.space, settings.variant, settings.smoothing
        records, source, frame = training_seeds(state).records, state.picture.working, state.frame
        wanted, sliced = self.classes.value, {self._space: self._step}
        axes = {space: self.axes.axes_for(space) for space in SPACES}

        def work() -> _View:
            model = used or fit(records, *own)
            values = model.classes_[1:].tolist()
            index = values.index(wanted) if wanted in values else 0
            light = frame_luminance(model.source(source).frame(frame))
            maps = membership_maps(model, index, light, axes[model.space_], sliced.get(model.space_))
            return _View(model, values[index], maps, thresholds_chart(model, index, light), light[0])

        self._worker.submit(work, self._show)

    def _show(self, view: _View | None) -> None:
        self.truth.draw(view.maps.truth if view else None)
        self.falsity.draw(view.maps.falsity if view else None)
        self.thresholds.draw(view.thresholds if view else None)
        self.thresholds.set_cursor(view.luminance if view else None)
        self._class_row.setVisible(view is not None and len(view.model.classes_) > 2)
        self._slice_row.setVisible(view is not None and view.maps.step is not None)
        if view is None:
            return
        if view.model.space_ != self._space:
            self._space, self._step = view.model.space_, None
        names = self.state.classes.names
        self.classes.offer(
            [(class_look(v, names)[1], v) for v in view.model.classes_[1:].tolist()], view.value
        )
        self.axes.show_space(view.model.space_)
        self.place.setText(view.maps.place)
        with QSignalBlocker(self.slider):
            self.slider.setValue(view.maps.step or 0)
        self._advise(view)

    def _advise(self, view: _View) -> None:
        name = class_look(view.value, self.state.classes.names)[1]
        rule = f"In {view.model.space_}, a colour is {name} where {RULES[view.model.settings.variant]}."
        if not self.switch.in_use:
            step = "This is a preview: press Segment with the fuzzy model to see its result."
        elif view.model.settings.variant == "adaptive" and is_level(view.thresholds):
            step = "The thresholds stay level until a training set in other light calls for a change."
        else:
            step = "Add strokes or a training set to improve it."
        self.status.say(f"{rule} {step}")

    def _slice_at(self, step: int) -> None:
        self._step = step
        self.refresh()

    def _recenter(self) -> None:
        self._step = None
        self.refresh()


def _fit(records: tuple[Record, ...], space: str, variant: Any, smoothing: float) -> FuzzySegmenter:
    return FuzzySegmenter(space=space, variant=variant, smoothing=smoothing).fit(Seeds(records))
