"""Run the model on many files."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QWidget

from chromacut.napari.docks.segment.image_panel import MEDIA
from chromacut.napari.jobs import Progress
from chromacut.napari.state import State
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import button, check_box, column, row, text_label
from chromacut.napari.widgets.feedback import Feedback
from chromacut.segmenters.base import Segmenter

TIPS = {
    "labels": "A TIFF of labels for each file.",
    "table": "One table of all the objects, and one of each class's totals.",
    "overlay": "Each file with its labels drawn over it.",
}
FILES = {
    "labels": {"labels": "labels"},
    "table": {"table": "objects.csv", "totals": "totals.csv"},
    "overlay": {"overlay": "overlays"},
}
FOLDER = "chromacut results"


class BatchPanel(QWidget):
    """What to write, and the buttons that ask for the files."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self.boxes = {
            kind: check_box(kind.title(), tip, lambda _: self._enable()) for kind, tip in TIPS.items()
        }
        for kind in ("labels", "table"):
            self.boxes[kind].setChecked(True)
        self.files_button = button("Choose files…", "Segment several images or videos.", self._ask_files)
        self.folder_button = button(
            "Choose a folder…", "Segment every image and video in it.", self._ask_folder
        )
        self.failures = text_label()
        self.failures.hide()
        column(self, row(*self.boxes.values()), row(self.files_button, self.folder_button), self.failures)
        for changed in (state.result_changed, state.recipe_changed, feedback.progress.busy_changed):
            changed.connect(self._enable)
        self._enable()

    def run(self, paths: list[Path], parent: Path) -> None:
        """Segment files or folders into a new folder in ``parent``, so that nothing is replaced."""
        model, kinds = self._model(), [kind for kind, box in self.boxes.items() if box.isChecked()]
        self.failures.hide()
        self._feedback.at_length(
            "Segmenting files", partial(_run, model, paths, parent, kinds), self._report, None
        )

    def _model(self) -> Any:
        """A loaded model serves even with no image open."""
        return self._state.model if self._state.picture else self._state.recipe.start

    def _ask_files(self) -> None:
        if paths := dialogs.ask_files(self, "Files to segment", MEDIA):
            self._ask_where(paths)

    def _ask_folder(self) -> None:
        if path := dialogs.ask_folder(self, "Folder to segment"):
            self._ask_where([path])

    def _ask_where(self, paths: list[Path]) -> None:
        if parent := dialogs.ask_folder(self, "Where to put a new folder of results"):
            self.run(paths, parent)

    def _report(self, outcome: tuple[Path, list[Any]]) -> None:
        folder, failures = outcome
        self.failures.setText("\n".join(f"{Path(path).name}: {reason}" for path, reason in failures))
        self.failures.setVisible(bool(failures))
        if failures:
            message = (
                f"{len(failures)} could not be done, as listed under Many files. The rest are in {folder}."
            )
            self._feedback.status.say(message, "warning")
        else:
            self._feedback.status.say(f"Done. The results are in {folder}.")

    def _enable(self) -> None:
        wanted = any(box.isChecked() for box in self.boxes.values())
        for start in (self.files_button, self.folder_button):
            start.setEnabled(wanted and self._model() is not None and not self._feedback.progress.task.busy)


def _run(
    model: Segmenter, paths: list[Path], parent: Path, kinds: list[str], progress: Progress
) -> tuple[Path, list[Any]]:
    from chromacut.stacks import Outputs, segment_files
    from chromacut.stacks.inputs import list_inputs

    places = {path: place for place, path in enumerate(list_inputs(paths, False))}

    def report(path: Path, done: int, total: int) -> None:
        progress(round(100 * (places[path] + done / total)), 100 * len(places))

    folder = _new_folder(parent)
    files: dict[str, Any] = {kind: folder / name for chosen in kinds for kind, name in FILES[chosen].items()}
    try:
        return folder, segment_files(model, paths, Outputs(**files), stack=False, progress=report)
    finally:
        if not any(path.is_file() for path in folder.rglob("*")):
            shutil.rmtree(folder)


def _new_folder(parent: Path) -> Path:
    names = (FOLDER if number == 1 else f"{FOLDER} {number}" for number in count(1))
    folder = next(parent / name for name in names if not (parent / name).exists())
    folder.mkdir()
    return folder
