"""The training set: seeds from other images, which join the marks on the one in view."""

from functools import partial
from pathlib import Path

from napari.layers import Image, Labels
from qtpy.QtWidgets import QPushButton, QWidget

from chromacut.errors import ChromacutError
from chromacut.io.paths import IMAGE_SUFFIXES
from chromacut.napari import layers
from chromacut.napari.channels import is_color
from chromacut.napari.docks.fuzzy.training_set import Reading, read_folder, read_layer
from chromacut.napari.picture import Picture
from chromacut.napari.seed_layers import SeedLayer
from chromacut.napari.state import State
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.charts import class_look
from chromacut.napari.widgets.controls import Choice, button, clear, column, form, row, text_label
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.status import StatusLine
from chromacut.seeds import Seeds

# Starts the origin of these seeds in the recipe, which is the only list of them.
ORIGIN = "Training set: "
FAULTS_LISTED = 3


class TrainingPanel(QWidget):
    """Adds pairs of layers and folders of files, and lists what was added."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self.image = Choice("An image that you have labels for.", lambda _: self._suggest())
        self.labels = Choice("Its strokes or its mask.", lambda _: self._suggest_reading())
        self.reading = Choice("What the values in the labels or the mask files mean.", lambda _: None)
        self.add_button = button(
            "Add these layers", "Train on this pair too. After editing it, add it again.", self._add_layers
        )
        self.folder_button = button(
            "Add a folder…",
            "Choose a folder of images, and then any one of their masks. The rest are found by its name.",
            self._add_folder,
        )
        self.remove_buttons: dict[str, QPushButton] = {}
        # The dock's own status line changes as soon as the model has been trained again.
        self.note = StatusLine()
        choices, entries = QWidget(), QWidget()
        layout = form(choices)
        for caption, choice in (("Image", self.image), ("Labels", self.labels), ("Read as", self.reading)):
            layout.addRow(caption, choice)
        self._entries = column(entries)
        column(self, choices, row(self.add_button, self.folder_button), self.note, entries)
        for changed in (state.layers_changed, state.classes.changed):
            changed.connect(self._offer)
        for changed in (state.recipe_changed, state.classes.changed):
            changed.connect(self._list)
        self._offer()
        self._list()

    def _offer(self) -> None:
        state, before = self._state, self.image.value
        own = [layer for layer in state.viewer.layers if layer is not state.live.layer]
        images = [x for x in own if is_color(x) and x.metadata.get(layers.ROLE, "color") == "color"]
        self.image.offer([(layer.name, layer) for layer in images], before)
        self.labels.offer([(x.name, x) for x in own if isinstance(x, Labels)], self.labels.value)
        objects = state.classes.object_names
        readings = [
            ("Choose…", None),
            ("Strokes: 0 unmarked, 1 background", Reading(False)),
            *((f"Mask: all but 0 is {name}", Reading(True, value)) for value, name in objects.items()),
            ("Mask: 0 background, each value a class", Reading(True)),
        ]
        self.reading.offer(readings, self.reading.value)
        self.add_button.setEnabled(bool(self.image.count() and self.labels.count()))

    def _suggest(self) -> None:
        """Turn to the labels that were painted on the chosen image, if there are any."""
        for seeds in self._state.marks.of(self.image.value):
            self.labels.show_value(seeds.layer)
        self._suggest_reading()

    def _suggest_reading(self) -> None:
        known = self._known()
        if known is not None:
            self.reading.show_value(Reading(known.complete, known.value))

    def _known(self) -> SeedLayer | None:
        marks = self._state.marks.of(self.image.value)
        return next((seeds for seeds in marks if seeds.layer is self.labels.value), None)

    def _chosen_reading(self) -> Reading:
        """There is no default: a mask read as strokes, or the reverse, would teach the wrong thing."""
        if self.reading.value is None:
            raise ChromacutError(
                "First say, under Read as, whether the labels are strokes or complete masks."
            )
        return self.reading.value

    def _add_layers(self) -> None:
        state, image, labels = self._state, self.image.value, self.labels.value
        # How a layer that is in use must be read is known.
        self._suggest_reading()
        with self._feedback.catching():
            reading, picture = self._chosen_reading(), self._picture_of(image)
            layer = SeedLayer(state.viewer, labels, image, lambda: None)
            layer.release()
            layer.complete, layer.value = reading
            layer.frame = picture.frame_in_view(state.viewer)
            snapshot = layer.snapshot(picture, state.classes)
            self._feedback.briefly(
                f"Reading {labels.name}…",
                lambda: (read_layer(picture, snapshot), []),
                partial(self._add, f"{labels.name} on {image.name}"),
            )

    def _picture_of(self, image: Image) -> Picture:
        """The state's own if it can be, since that has the white level that the user gave."""
        shown = self._state.picture
        return shown if shown and shown.layer is image else Picture(image)

    def _add_folder(self) -> None:
        with self._feedback.catching():
            reading = self._chosen_reading()
            folder = dialogs.ask_folder(self, "Step 1 of 2: choose the folder of images")
            title = "Step 2 of 2: choose any one of their masks"
            example = folder and dialogs.ask_file(self, title, {"Label images": IMAGE_SUFFIXES})
            if folder and example:
                work = partial(read_folder, folder, example, reading)
                self._feedback.at_length("Reading", work, partial(self._add, _short(folder)), None)

    def _add(self, name: str, outcome: tuple[Seeds, list[str]]) -> None:
        seeds, faults = outcome
        if not len(seeds):
            raise ChromacutError(f"Nothing is marked in {name}. Check that these labels lie on this image.")
        self._state.classes.include(seeds.values)
        self._state.set_extra_seeds(ORIGIN + name, seeds)
        listed = " ".join(faults[:FAULTS_LISTED]) + " …" * (len(faults) > FAULTS_LISTED)
        self.note.say(f"{len(faults)} left out. {listed}" if faults else "", "warning")

    def _list(self) -> None:
        state = self._state
        clear(self._entries)
        self.remove_buttons = {}
        for origin, seeds in state.recipe.extra.items():
            if origin.startswith(ORIGIN):
                name, count = origin.removeprefix(ORIGIN), len(seeds.records)
                classes = ", ".join(class_look(value, state.classes.names)[1] for value in seeds.values)
                label = text_label(f"{name}\n{count:,} image{'s' * (count > 1)}: {classes}")
                tip = "Train without these seeds. No layer or file is deleted."
                self.remove_buttons[name] = button("Remove", tip, partial(self._remove, origin))
                self._entries.addWidget(row(label, self.remove_buttons[name], stretch=label))

    def _remove(self, origin: str) -> None:
        self.note.say("")
        self._state.set_extra_seeds(origin, None)


def _short(folder: Path) -> str:
    """A name that tells train/images from test/images."""
    return "/".join(folder.parts[-2:])
