"""The line that says what to do next, and the bar that shows a long job."""

from collections.abc import Callable
from typing import Literal, TypeVar

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QProgressBar, QWidget

from chromacut.napari.jobs import Progress, Task
from chromacut.napari.widgets.controls import SPACING, button, column, row, text_label, with_tip

T = TypeVar("T")
Level = Literal["hint", "warning", "error"]

# Translucent, so that they suit the dark theme and the light one.
_TINTS = {"hint": "69, 96, 196", "warning": "227, 182, 23", "error": "235, 50, 60"}


class StatusLine(QWidget):
    """A message in plain text, tinted by how much it matters. It hides while it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.level: Level = "hint"
        self._label = text_label()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setMargin(SPACING)
        column(self, self._label)
        self._tint()
        self.hide()

    @property
    def text(self) -> str:
        """The message on show."""
        return self._label.text()

    def say(self, text: str, level: Level = "hint") -> None:
        """Show a message in place of the last."""
        self._label.setText(text)
        self.setVisible(bool(text))
        if level != self.level:
            self.level = level
            self._tint()

    def complain(self, text: str) -> None:
        """Show an error."""
        self.say(text, "error")

    def _tint(self) -> None:
        tint = _TINTS[self.level]
        self._label.setStyleSheet(f"background: rgba({tint}, 45); border-left: 3px solid rgb({tint});")


class ProgressRow(QWidget):
    """A progress bar with a Cancel button, visible only while its job runs.

    Parameters
    ----------
    failed
        Gets the message of a job that raised.
    """

    busy_changed = Signal(bool)
    cancelled = Signal()

    def __init__(self, failed: Callable[[str], None]) -> None:
        super().__init__()
        self.task = Task(self, self._ending(failed), self._show_progress)
        self.bar = with_tip(QProgressBar(), "How much of the job is done.")
        self.cancel_button = button("Cancel", "Stop this job. Nothing half-made is kept.", self.cancel)
        column(self, row(self.bar, self.cancel_button, stretch=self.bar))
        self.hide()

    def run(self, title: str, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Run ``work(progress)`` in place of any other job, and call ``done`` with its result."""
        self.bar.setFormat(f"{title}: %p%")
        self._show_progress(0, 1)
        self.task.start(work, self._ending(done))
        self._set_busy(True)

    def cancel(self) -> None:
        """Stop the job, if there is one."""
        if self.task.busy:
            self.task.cancel()
            self._set_busy(False)
            self.cancelled.emit()

    def _ending(self, then: Callable[[T], None]) -> Callable[[T], None]:
        def end(outcome: T) -> None:
            self._set_busy(False)
            then(outcome)

        return end

    def _set_busy(self, busy: bool) -> None:
        self.setVisible(busy)
        self.busy_changed.emit(busy)

    def _show_progress(self, done: int, total: int) -> None:
        self.bar.setMaximum(max(total, 1))
        self.bar.setValue(done)
