"""How a dock's panels run their jobs and tell the user of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from qtpy.QtCore import QObject
from qtpy.QtWidgets import QWidget

from chromacut.errors import ChromacutError
from chromacut.napari.jobs import Progress, Worker
from chromacut.napari.picture import Picture
from chromacut.napari.state import State
from chromacut.napari.widgets.status import ProgressRow, StatusLine

T = TypeVar("T")


class Feedback(QObject):
    """A dock's one status line, and the bar of its one long job."""

    def __init__(self, dock: QWidget, state: State) -> None:
        super().__init__(dock)
        self.status = StatusLine()
        self.progress = ProgressRow(self.status.complain)
        self._state = state
        self._subject: Picture | None = None
        self.progress.cancelled.connect(self._on_cancel)
        state.layers_changed.connect(self._drop_orphaned_job)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show a complaint about the input in the status line."""
        try:
            yield
        except ChromacutError as error:
            self.status.complain(str(error))

    def briefly(self, message: str, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Run a job of a second or so, such as reading a file, beside any other."""
        self.status.say(message)
        Worker(self, self.status.complain).submit(work, self._caught(done))

    def at_length(
        self, title: str, work: Callable[[Progress], T], done: Callable[[T], object], subject: Picture | None
    ) -> None:
        """Run a job with a bar and Cancel. It stops if the layer of its ``subject`` is deleted."""
        self._subject = subject
        self.progress.run(title, work, self._caught(done))

    def _caught(self, done: Callable[[T], object]) -> Callable[[T], None]:
        def finish(outcome: T) -> None:
            with self.catching():
                done(outcome)

        return finish

    def _drop_orphaned_job(self) -> None:
        if self._subject and self._subject.layer not in self._state.viewer.layers:
            self._subject = None
            self.progress.cancel()

    def _on_cancel(self) -> None:
        self.status.say("Cancelled. Nothing half-made was kept.")
