"""What the marks start from, and whether look-alikes count."""

from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QWidget

from chromacut.napari.state import State
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import Choice, check_box, column, row
from chromacut.napari.widgets.feedback import Feedback
from chromacut.segmenters import load_model
from chromacut.segmenters.base import Segmenter

MODEL_FILES = {"chromacut model": [".chromacut"]}
ASK = "ask"


class StartPanel(QWidget):
    """Start from nothing, the built-in skin model, a model file or the last image's model."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self._loaded: tuple[str, Segmenter] | None = None
        self._latest: tuple[Any, Segmenter] | None = None
        self._previous: tuple[Any, Segmenter] | None = None
        self.choice = Choice("A ready model gives a result at once, and your marks refine it.", self._choose)
        self.only_marked = check_box(
            "Only the objects I marked",
            "Leave out other things of the same colour. In a video, follow each class as one object.",
            lambda checked: state.set_recipe(only_marked=checked),
        )
        column(self, row("Start from", self.choice, stretch=self.choice), self.only_marked)
        state.result_changed.connect(self._remember)
        state.picture_changed.connect(self._on_picture)
        state.recipe_changed.connect(self._show)
        self._show()

    def load(self, path: Path | str) -> None:
        """Start from a model file, or from a built-in model by its name."""
        name = path.name if isinstance(path, Path) else f"The built-in {path} model"
        self._feedback.briefly("Loading the model…", partial(load_model, path), partial(self._start, name))

    def ask_model(self) -> None:
        """Ask for a model file to start from."""
        if path := dialogs.ask_file(self, "Load a model", MODEL_FILES):
            self.load(path)

    def _choose(self, value: Any) -> None:
        if value == ASK:
            self.ask_model()
        elif isinstance(value, str):
            self.load(value)
        elif value is None:
            self._state.set_start(None)
        else:
            self._start(self.choice.currentText(), value)
        self._show()

    def _start(self, name: str, model: Segmenter) -> None:
        self._loaded = name, model
        self._state.set_start(model)

    def _remember(self) -> None:
        if self._state.picture and self._state.model:
            self._latest = self._state.picture.layer.name, self._state.model

    def _on_picture(self) -> None:
        self._previous, self._latest = self._latest or self._previous, None
        self._show()

    def _show(self) -> None:
        recipe = self._state.recipe
        options: dict[str, Any] = {"My marks alone": None, "The built-in skin model": "skin"}
        if self._previous:
            options[f"The model of {self._previous[0]}"] = self._previous[1]
        if recipe.start:
            is_named = self._loaded and self._loaded[1] is recipe.start
            options[self._loaded[0] if self._loaded and is_named else "The saved model"] = recipe.start
        self.choice.offer([*options.items(), ("A model file…", ASK)], recipe.start)
        self.choice.setEnabled(not recipe.only_marked)
        self.only_marked.setChecked(recipe.only_marked)
