"""The dock itself: it measures, keeps the plot and the table in step, and offers layers and files."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from napari.components import ViewerModel

from chromacut.io import write_table
from chromacut.napari import layers
from chromacut.napari.docks.companion import CompanionDock
from chromacut.napari.docks.measure import views
from chromacut.napari.docks.measure.measuring import Measurement, measure_subject
from chromacut.napari.docks.measure.readout import Readout
from chromacut.napari.docks.measure.source_panel import SourcePanel
from chromacut.napari.docks.measure.subject import Subject
from chromacut.napari.picture import MAX_LIVE_PIXELS
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import button, row
from chromacut.napari.widgets.status import Level


class MeasureDock(CompanionDock):
    """Measure the objects in a result or in any Labels layer, see them over time, and export the numbers.

    Attributes
    ----------
    measurement : Measurement or None
    is_outdated : bool
        Whether the labels have changed since it was made.
    """

    def __init__(self, napari_viewer: ViewerModel) -> None:
        super().__init__(napari_viewer)
        self.measurement: Measurement | None = None
        self.is_outdated = False
        self._advice: tuple[str, Level] | None = None
        self.source = SourcePanel(self.state)
        self.button = button("Measure", "Measure every object on the chosen frames.", self.measure)
        self.button.setStyleSheet("QPushButton { font-weight: bold; padding: 7px; }")
        self.readout = Readout(self.state, self.feedback)
        self.objects_button = button(
            "Add objects layer",
            "Add labels in which each object has its id and its own colour.",
            self._add_objects,
        )
        self.tracks_button = button("Add tracks", "Add a layer with each object's path.", self._add_tracks)
        self.export_button = button("Export…", "Save the table on show as CSV, for a spreadsheet.", self._ask)
        for changed in (self.source.changed, self.state.picture_moved, self.state.classes.changed):
            changed.connect(self.refresh)
        self.feedback.progress.busy_changed.connect(self._enable)
        outputs = row(self.objects_button, self.tracks_button, self.export_button)
        self._lay_out(self.source, self.button, self.readout, outputs, growing=[self.readout])
        self._enable()

    def measure(self) -> None:
        """Measure the chosen labels, with a progress bar."""
        subject = self.source.subject
        assert subject is not None
        self._advice = None
        self.status.say("Measuring…")
        work = partial(measure_subject, subject, self.source.range.chosen)
        self.feedback.at_length(
            "Measuring", work, self._on_measured, subject.result.picture if subject.result else None
        )

    def export(self, path: Path) -> None:
        """Write the table on show over ``path``."""
        write = partial(write_table, path, getattr(self.measurement, self.readout.kind.value), overwrite=True)
        self.feedback.briefly("Saving…", write, lambda _: self.status.say(f"Saved {path}."))

    def _update(self) -> None:
        """Measure a still again, which is quick. Of anything longer, see whether the table still holds."""
        subject, measured = self.source.subject, self.measurement
        if measured and not self._is_worth_keeping(measured, subject):
            measured = None
            self._show(None)
        is_quick = subject and len(subject.times) == 1 and math.prod(subject.labels.shape) <= MAX_LIVE_PIXELS
        self.button.setVisible(not is_quick)
        if subject is None or (measured is None and not is_quick):
            self._set_outdated(measured is not None)
            return
        alike = measured if measured and subject.is_like(measured.subject) else None
        edited = [int(np.ravel_multi_index(at, subject.leading, mode="clip")) for at in self.source.touched]

        def work() -> Measurement | None:
            if alike and alike.still_holds(edited):
                return alike
            return measure_subject(subject, range(1), lambda *_: None) if is_quick else None

        self._worker.submit(work, self._on_checked)

    def _is_worth_keeping(self, measured: Measurement, subject: Subject | None) -> bool:
        """A stack's table took long, so it stays while its layer does, even if other labels are chosen."""
        is_chosen = subject is not None and subject.layer is measured.subject.layer
        return measured.subject.layer in self.state.viewer.layers and (is_chosen or len(measured.frames) > 1)

    def _on_checked(self, measurement: Measurement | None) -> None:
        if measurement and measurement is not self.measurement:
            self._show(measurement)
        self._set_outdated(measurement is None)

    def _on_measured(self, measurement: Measurement) -> None:
        self._show(measurement)
        self._set_outdated(False)
        # The labels may have changed meanwhile.
        self.refresh()

    def _show(self, measurement: Measurement | None) -> None:
        self.measurement = measurement
        self.readout.show_measurement(measurement)

    def _set_outdated(self, outdated: bool) -> None:
        self.is_outdated = outdated
        self._enable()
        # Adding a layer leads here too, and its own message should stay.
        if (advice := self._what_next()) != self._advice and not self.feedback.progress.task.busy:
            self._advice = advice
            self.status.say(*advice)

    def _what_next(self) -> tuple[str, Level]:
        if self.is_outdated:
            return "The labels have changed since this table was made. Press Measure again.", "warning"
        if self.measurement:
            return _summary(self.measurement)
        if self.source.subject:
            return "Press Measure to get the size, place and colour of every object.", "hint"
        return "Mark something in the Segment dock first, or choose a Labels layer below.", "hint"

    def _enable(self) -> None:
        measured, is_free = self.measurement, not self.feedback.progress.task.busy
        self.button.setEnabled(is_free and self.source.subject is not None)
        is_usable = is_free and measured is not None and not self.is_outdated
        has_objects = is_usable and measured is not None and measured.identities > 0
        self.export_button.setEnabled(is_usable)
        self.objects_button.setEnabled(has_objects)
        self.tracks_button.setEnabled(
            has_objects and measured is not None and len(measured.subject.leading) == 1
        )

    def _add_objects(self) -> None:
        measured = self.measurement
        assert measured is not None

        def add(data: Any) -> None:
            layers.add_own(self.state.viewer, views.instance_layer(measured, data), views.OBJECTS)
            self.status.say("Added a layer in which each object's label is its id in the table.")

        self.feedback.at_length("Numbering", partial(views.instances, measured), add, None)

    def _add_tracks(self) -> None:
        measured = self.measurement
        assert measured is not None

        def add(outcome: tuple[np.ndarray, int]) -> None:
            points, left_out = outcome
            layers.add_own(self.state.viewer, views.tracks_layer(measured, points), "tracks")
            note = f" The {left_out:,} smallest objects are in the table only." if left_out else ""
            self.status.say(f"Added the tracks. Play the video to see them.{note}")

        self.feedback.briefly("Joining the tracks…", partial(views.tracks, measured), add)

    def _ask(self) -> None:
        assert self.measurement is not None
        stem = f"{self.measurement.subject.layer.name} {self.readout.kind.value}"
        if path := dialogs.ask_new_file(self, "Save the table", stem, {"CSV": [".csv"]}):
            self.export(path)


def _summary(measurement: Measurement) -> tuple[str, Level]:
    count, frames, poor = measurement.identities, len(measurement.frames), len(measurement.poor)
    if not count:
        return "These labels have no object. Mark one, or choose other labels or frames.", "warning"
    found = f"{count:,} object{'s' * (count > 1)}" + (f" on {frames:,} frames" if frames > 1 else "")
    if poor:
        which = "1 frame fits" if poor == 1 else f"{poor:,} frames fit"
        return (
            f"{found}. {which} the model badly: click a red mark, add strokes there and measure again.",
            "warning",
        )
    click = "Click the plot or a row to go there" if frames > 1 else "Click a row to see its object"
    specks = " To drop specks, use Clean-up in the Segment dock." if measurement.has_specks else ""
    return f"{found}. {click}.{specks}", "hint"
