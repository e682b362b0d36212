"""Save and load the model, and save and restore the work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QWidget

from chromacut.napari import saved_work
from chromacut.napari.docks.segment.start_panel import MODEL_FILES, StartPanel
from chromacut.napari.reader import LayerData, add_layer_data, read_layer_data
from chromacut.napari.state import State
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import button, column, row
from chromacut.napari.widgets.feedback import Feedback

WORK_FILES = {"chromacut work": [saved_work.SUFFIX]}


class FilesPanel(QWidget):
    """Four buttons: two for the model, and two for the marks and settings."""

    def __init__(self, state: State, feedback: Feedback, start: StartPanel) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        tip = "Keep what was learned, for other images and for the command line."
        self.save_model_button = button("Save model…", tip, self._ask_save_model)
        self.load_model_button = button("Load model…", "Start from a saved model.", start.ask_model)
        tip = "Keep this image's marks, the class names and the settings, to go on another day."
        self.save_work_button = button("Save my work…", tip, self._ask_save_work)
        tip = "Bring back saved marks and settings, and open their image."
        self.restore_button = button("Restore work…", tip, self._ask_restore)
        column(
            self,
            row(self.save_model_button, self.load_model_button),
            row(self.save_work_button, self.restore_button),
        )
        state.result_changed.connect(self._enable)
        self._enable()

    def restore(self, path: Path) -> None:
        """Restore saved work, opening its image unless that is the present one."""
        picture = self._state.picture
        present = picture.path.resolve() if picture and picture.path else None

        def read() -> tuple[saved_work.Work, LayerData | None]:
            work = saved_work.read(path)
            image = work.image_path(path)
            return work, read_layer_data(image, work.header.matrix) if image and image != present else None

        self._feedback.briefly(f"Reading {path.name}…", read, lambda outcome: self._restore(*outcome))

    def _restore(self, work: saved_work.Work, image: LayerData | None) -> None:
        if image:
            self._state.set_image(add_layer_data(self._state.viewer, image))
        saved_work.restore(self._state, work)

    def _ask_restore(self) -> None:
        if path := dialogs.ask_file(self, "Restore saved work", WORK_FILES):
            self.restore(path)

    def _ask_save_model(self) -> None:
        model = self._state.model
        if model and (path := self._ask_path("Save the model", MODEL_FILES)):
            self._save(path, partial(model.save, path, overwrite=True))

    def _ask_save_work(self) -> None:
        if path := self._ask_path("Save my work", WORK_FILES):
            self._save(path, saved_work.prepare_saving(self._state, path))

    def _ask_path(self, title: str, kinds: dialogs.Kinds) -> Path | None:
        assert self._state.picture is not None
        return dialogs.ask_new_file(self, title, self._state.picture.layer.name, kinds)

    def _save(self, path: Path, write: Callable[[], None]) -> None:
        self._feedback.briefly(
            f"Saving {path.name}…", write, lambda _: self._feedback.status.say(f"Saved {path}.")
        )

    def _enable(self) -> None:
        self.save_model_button.setEnabled(self._state.model is not None)
        self.save_work_button.setEnabled(self._state.picture is not None)
