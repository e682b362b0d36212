"""Keep the tracker running while marked objects are followed through a stack."""

from functools import partial

from qtpy.QtWidgets import QWidget

from chromacut.napari.jobs import Progress
from chromacut.napari.results import TrackResult
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import column
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.status import ProgressRow


class Following(QWidget):
    """Follows to the frame in view, then through the rest; after Cancel, only to the frame in view."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state = state
        self._whole_stack = True
        self._view_is_final = False
        self.progress = ProgressRow(feedback.status.complain)
        column(self, self.progress)
        self.progress.bar.valueChanged.connect(self._show_frame)
        self.progress.cancel_button.clicked.connect(self._keep_to_view)
        state.result_changed.connect(self._on_result)
        state.frame_changed.connect(self._follow)
        self._follow()

    def _on_result(self) -> None:
        self._whole_stack = True
        self.progress.cancel()
        self._follow()

    def _keep_to_view(self) -> None:
        self._whole_stack = False

    def _follow(self) -> None:
        result, frame = self._state.result, self._state.frame
        if not isinstance(result, TrackResult):
            return
        self._view_is_final = result.tracker.done(frame)
        if not self._view_is_final or (
            self._whole_stack and not self.progress.task.busy and result.tracker.steps()
        ):
            work = partial(_follow, result, frame, self._whole_stack)
            self.progress.run("Following the objects", work, self._show_frame)

    def _show_frame(self, _: object) -> None:
        result = self._state.result
        if isinstance(result, TrackResult) and not self._view_is_final:
            self._view_is_final = result.tracker.done(self._state.frame)
            if self._view_is_final:
                self._state.live.refresh()


def _follow(result: TrackResult, frame: int, whole_stack: bool, progress: Progress) -> None:
    view = range(frame, frame + 1)
    first = result.tracker.steps(view)
    total = result.tracker.steps() if whole_stack else first
    result.tracker.follow(view, lambda done, _: progress(done, total))
    if whole_stack:
        result.tracker.follow(None, lambda done, rest: progress(first + done, first + rest))
