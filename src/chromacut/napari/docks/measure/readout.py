"""The plot and the table of a measurement, which lead back to frames and objects when they are clicked."""

from functools import partial

import numpy as np
from qtpy.QtWidgets import QWidget

from chromacut.napari import layers
from chromacut.napari.docks.measure.charts import QUANTITIES, chart_of, table_columns
from chromacut.napari.docks.measure.measuring import Measurement
from chromacut.napari.docks.measure.views import ring_object
from chromacut.napari.jobs import Worker
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import Choice, button, column, row
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.plot import Plot
from chromacut.napari.widgets.table import SortingTable

TABLE_ROWS = 7


class Readout(QWidget):
    """A plot over time, or of sizes for a still, over a table of objects or of totals."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._viewer = state.viewer
        self._measurement: Measurement | None = None
        self._worker = Worker(self, feedback.status.complain)
        self.plot = Plot("", "Over time, a click moves the slider to that frame.", feedback, 170)
        self.plot.clicked.connect(self._go_to_time)
        self.quantity = Choice("What to plot over time.", lambda _: self._draw())
        self.quantity.offer((name, name) for name in QUANTITIES)
        self.poor_button = button(
            "Next poor frame", "Go to the next frame that fits badly.", self._go_to_poor
        )
        self._plot_row = row("Plot", self.quantity, self.poor_button, stretch=self.quantity)
        self.kind = Choice("Which table to show and to export.", lambda _: self._fill())
        self.kind.offer([("Every object", "objects"), ("Totals of each class", "totals")])
        self.table = SortingTable(
            "Click a row to see it in the image, or a heading to sort.", TABLE_ROWS, feedback
        )
        self.table.chosen.connect(self._go_to_row)
        layout = column(self, self.plot, self._plot_row, row("Table", self.kind), self.table)
        for growing in (self.plot, self.table):
            layout.setStretchFactor(growing, 1)
        state.slider_moved.connect(self._follow_slider)
        self.show_measurement(None)

    def show_measurement(self, measurement: Measurement | None) -> None:
        """Show a measurement in place of the last, or nothing."""
        self._measurement = measurement
        self._over_time = measurement is not None and len(measurement.subject.times) > 1
        self.plot.title.setText(
            "Over time" if self._over_time else "Sizes of the objects" if measurement else "Plot"
        )
        self._plot_row.setVisible(self._over_time)
        self.poor_button.setVisible(measurement is not None and len(measurement.poor) > 0)
        self._draw()
        self._fill()
        self._follow_slider()

    def _draw(self) -> None:
        if self._measurement is None:
            self._worker.cancel()
            self.plot.draw(None)
        else:
            self._worker.submit(partial(chart_of, self._measurement, self.quantity.value), self.plot.draw)

    def _fill(self) -> None:
        shown = self._measurement
        self.table.show_columns(
            table_columns(shown.subject, getattr(shown, self.kind.value)) if shown else {}
        )

    def _follow_slider(self) -> None:
        shown = self._measurement
        if shown and self._over_time and shown.subject.layer in self._viewer.layers:
            self.plot.set_cursor(shown.subject.times[layers.frame_in_view(self._viewer, shown.subject.layer)])
        else:
            self.plot.set_cursor(None)

    def _go_to(self, frame: int) -> None:
        if self._measurement and self._over_time:
            layers.show_frame(self._viewer, self._measurement.subject.layer, int(frame))

    def _go_to_time(self, time: float) -> None:
        if shown := self._measurement:
            self._go_to(shown.frames[np.abs(shown.subject.times[shown.frames] - time).argmin()])

    def _go_to_poor(self) -> None:
        assert self._measurement is not None
        poor, here = (
            self._measurement.poor,
            layers.frame_in_view(self._viewer, self._measurement.subject.layer),
        )
        self._go_to(poor[np.searchsorted(poor, here, side="right") % len(poor)])

    def _go_to_row(self, place: int) -> None:
        assert self._measurement is not None
        self._go_to(getattr(self._measurement, self.kind.value)["frame"].iat[place])
        if self.kind.value == "objects":
            ring_object(self._viewer, self._measurement, place)
