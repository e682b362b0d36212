"""Seeds from layers that the user already has."""

from functools import partial
from pathlib import Path
from typing import Any

from napari.layers import Labels, Points, Shapes
from qtpy.QtWidgets import QPushButton, QWidget

from chromacut.io.paths import IMAGE_SUFFIXES
from chromacut.limits import MAX_SEED_FRAMES
from chromacut.napari import layers
from chromacut.napari.picture import Picture
from chromacut.napari.seed_layers import SeedLayer, check_size
from chromacut.napari.state import State
from chromacut.napari.strokes import is_searched
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import (
    Choice,
    button,
    check_box,
    clear,
    column,
    number_box,
    row,
    text_label,
)
from chromacut.napari.widgets.feedback import Feedback

FROM_FILE = "file"


def ask_labels(parent: QWidget, title: str) -> Path | None:
    """Ask for a file of strokes or a mask."""
    return dialogs.ask_file(parent, title, {"Label images": IMAGE_SUFFIXES})


def open_labels(state: State, feedback: Feedback, path: Path, then: Any) -> None:
    """Add a file of labels over the image, and call ``then(layer)``."""
    from chromacut.io import read_labels

    picture = state.picture
    assert picture is not None

    def add(data: Any) -> None:
        axes = list(range(picture.layer.ndim))[-data.ndim :]
        layer = Labels(data, name=path.stem, **layers.placement(picture.layer, axes))
        check_size(layer, picture)
        layers.add_own(state.viewer, layer, "labels")
        then(layer)

    feedback.briefly(f"Opening {path.name}…", partial(read_labels, path, image=picture.own_path), add)


class LayersPanel(QWidget):
    """A list from which to add a layer, over an entry for each layer in use."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self.choice = Choice(
            "Train on a Labels, Points or Shapes layer, or on a mask in a file.", self._choose
        )
        self.entries: list[_Entry] = []
        self._shown: Any = None
        holder = QWidget()
        self._list = column(holder)
        column(self, self.choice, holder)
        for changed in (
            state.layers_changed,
            state.marks.listed,
            state.classes.changed,
            state.recipe_changed,
        ):
            changed.connect(self._show)
        self._show()

    def _choose(self, value: Any) -> None:
        self.choice.show_value(None)
        if value == FROM_FILE:
            if path := ask_labels(self, "Open strokes or a mask"):
                open_labels(self._state, self._feedback, path, self._use)
        elif value is not None:
            self._use(value)

    def _use(self, layer: Labels | Points | Shapes) -> None:
        if self._state.picture:
            self._state.marks.add(layer)

    def _show(self) -> None:
        state = self._state
        self.setEnabled(state.picture is not None)
        taken = [state.live.layer, state.region.layer, *(seeds.layer for seeds in state.marks)]
        free = [x for x in state.viewer.layers if isinstance(x, Labels | Points | Shapes) and x not in taken]
        self.choice.offer([("Add a layer…", None), *((x.name, x) for x in free), ("From a file…", FROM_FILE)])
        used = [seeds for seeds in state.marks if not seeds.is_tool]
        # Building entries anew would close a list that the user has open.
        contents = (
            [(seeds, seeds.layer.name) for seeds in used],
            state.classes.names.copy(),
            [*state.recipe.extra],
        )
        if contents != self._shown:
            self._shown = contents
            self._build(used)

    def _build(self, used: list[SeedLayer]) -> None:
        state = self._state
        clear(self._list)
        self.entries = [_Entry(state, state.picture, seeds) for seeds in used if state.picture]
        for entry in self.entries:
            self._list.addWidget(entry)
        for origin in state.recipe.extra:
            self._list.addWidget(_heading(origin, _drop_button(partial(state.set_extra_seeds, origin, None))))


def _drop_button(drop: Any) -> QPushButton:
    return button("Stop using", "Train without these seeds. No layer is deleted.", drop)


def _heading(name: str, drop_button: QPushButton) -> QWidget:
    label = text_label(name)
    label.setStyleSheet("font-weight: bold")
    return row(label, drop_button, stretch=label)


class _Entry(QWidget):
    """How one layer is read."""

    def __init__(self, state: State, picture: Picture, seeds: SeedLayer) -> None:
        super().__init__()
        layer, change = seeds.layer, partial(state.marks.change, seeds)
        self.drop_button = _drop_button(partial(state.marks.remove, seeds))
        self.classes = Choice("Where each mark's class comes from.", lambda reading: change(**reading))
        self.classes.offer(_readings(state, seeds), {"value": seeds.value, "column": seeds.column})
        self.complete = check_box(
            "0 is background (a complete mask)",
            "Ticked, all other values are objects. Unticked, 0 is unmarked and 1 is background.",
            lambda checked: change(complete=checked),
        )
        self.complete.setChecked(seeds.complete)
        tip = "This layer shows on every frame, but its colours are read from this one."
        self.frame = number_box(tip, 0, len(picture.source) - 1)
        self.frame.setValue(seeds.frame)
        self.frame.valueChanged.connect(lambda frame: change(frame=frame))
        layout = column(
            self, _heading(layer.name, self.drop_button), row("Class", self.classes), self.complete
        )
        if picture.is_stack and layer.ndim < picture.layer.ndim:
            show = button(
                "Go there", "Show that frame.", lambda: picture.show_frame(state.viewer, seeds.frame)
            )
            layout.addWidget(row("Read on frame", self.frame, show, stretch=self.frame))
        if isinstance(layer, Labels) and not is_searched(layers.finest(layer)):
            note = (
                f"It has over {MAX_SEED_FRAMES:,} frames, so only this frame and those you paint on are read."
            )
            layout.addWidget(text_label(note))


def _readings(state: State, seeds: SeedLayer) -> list[tuple[str, dict[str, Any]]]:
    if isinstance(seeds.layer, Labels):
        own = [("As its values say", None)]
    else:
        own = [(f"From the column {name}", name) for name in seeds.layer.features]
    return [(title, {"value": None, "column": name}) for title, name in own] + [
        (f"All {name}", {"value": value, "column": None}) for value, name in state.classes.names.items()
    ]
