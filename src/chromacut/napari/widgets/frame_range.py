"""The first and the last frame of a job."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from chromacut.napari.widgets.controls import column, number_box, row


class FrameRange(QWidget):
    """Two number boxes, hidden while there is only one frame. ``job`` completes "The first frame to"."""

    changed = Signal()

    def __init__(self, job: str) -> None:
        super().__init__()
        self.first = number_box(f"The first frame to {job}.", 0, 0, lambda _: self.changed.emit())
        self.last = number_box(f"The last frame to {job}.", 0, 0, lambda _: self.changed.emit())
        column(self, row("Frames", self.first, "to", self.last))
        self.hide()

    @property
    def count(self) -> int:
        """How many frames there are to choose from."""
        return self.last.maximum() + 1

    @property
    def chosen(self) -> range:
        """The frames between the two boxes, whichever is greater."""
        first, last = sorted([self.first.value(), self.last.value()])
        return range(first, last + 1)

    def reset(self, count: int) -> None:
        """Offer ``count`` frames, and choose them all."""
        self.setVisible(count > 1)
        for box, frame in ((self.first, 0), (self.last, count - 1)):
            box.setMaximum(count - 1)
            box.setValue(frame)
