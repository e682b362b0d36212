"""Open an image or a video, or pick a layer."""

from functools import partial
from pathlib import Path
from typing import Any

from napari.layers import Image
from qtpy.QtWidgets import QWidget

from chromacut import samples
from chromacut.io.paths import IMAGE_SUFFIXES, JPEG_SUFFIXES, VIDEO_SUFFIXES
from chromacut.napari import channels
from chromacut.napari.launch import add_seeded_sample
from chromacut.napari.picture import PATH
from chromacut.napari.reader import LayerData, add_layer_data, read_layer_data
from chromacut.napari.state import State
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import Choice, button, column, form, menu_button, row
from chromacut.napari.widgets.feedback import Feedback

MEDIA = {"Images and videos": IMAGE_SUFFIXES + VIDEO_SUFFIXES}
THREE_LAYERS = "three layers"
COLORS = ("red", "green", "blue")


class ImagePanel(QWidget):
    """The image list, with the Open button and the choice of three channel layers."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self._converted: list[Image] = []
        self.choice = Choice("The image or video to segment. Each keeps its own marks.", self._choose)
        self.open_button = menu_button(
            "Open",
            "Open a photograph, a video, a slide or a stack. Long ones are read only as you look at them.",
            {"Image or video…": self._ask_file, "Folder of frames, or OME-Zarr…": self._ask_folder},
        )
        self.sample_button = button(
            "Try the sample", "Open a short clip that is already marked.", self._sample
        )
        self.channels = _Channels(state, feedback)
        picker = row("Image", self.choice, self.open_button, stretch=self.choice)
        column(self, picker, self.channels, self.sample_button)
        state.layers_changed.connect(self._review)
        state.picture_changed.connect(self._list)
        self._list()

    def open(self, path: Path) -> None:
        """Read a file or a folder, and segment it."""
        self._feedback.briefly(f"Opening {path.name}…", partial(read_layer_data, path), self.add)

    def add(self, layer_data: LayerData) -> None:
        """Show what was read, and segment it if it is in colour."""
        layer = add_layer_data(self._state.viewer, layer_data)
        self._state.set_image(layer if channels.is_color(layer) else None)

    def _ask_file(self) -> None:
        if path := dialogs.ask_file(self, "Open an image or a video", MEDIA):
            self.open(path)

    def _ask_folder(self) -> None:
        if path := dialogs.ask_folder(self, "Open a folder of numbered images, or an OME-Zarr"):
            self.open(path)

    def _sample(self) -> None:
        self._feedback.briefly(
            "Making the sample…", samples.clip, lambda clip: add_seeded_sample(self._state, *clip)
        )

    def _options(self) -> list[tuple[str, Any]]:
        present = self._state.viewer.layers
        options: list[tuple[str, Any]] = [
            (layer.name, layer) for layer in present if channels.is_color(layer)
        ]
        greys = list(filter(channels.is_grey, present))
        options += [
            (f"{layer.name}: colours along axis {axis}", (layer, axis))
            for layer in greys
            for axis in channels.channel_axes(layer)
        ]
        return options + [("Three layers as red, green and blue", THREE_LAYERS)] * (len(greys) >= 3)

    def _list(self) -> None:
        picture, options = self._state.picture, self._options()
        if picture is None:
            self.choice.offer([("Choose…" if options else "None is open", None), *options])
        else:
            self.choice.offer(options, picture.layer)
        self.choice.setEnabled(bool(options))
        self.sample_button.setVisible(not self._state.viewer.layers)
        self.channels.show_if(picture is None and any(value == THREE_LAYERS for _, value in options))

    def _review(self) -> None:
        """Take the one step that leaves no doubt, for a layer that cannot be segmented as it is."""
        self._list()
        picture, options = self._state.picture, [value for _, value in self._options()]
        if picture is None and len(options) == 1 and isinstance(options[0], tuple):
            layer, step = options[0][0], partial(self._choose, options[0])
        elif picture and picture.path and _is_misread(picture.layer, picture.path):
            layer, step = picture.layer, partial(self.open, picture.path)
        else:
            return
        if layer not in self._converted:
            self._converted = [layer]
            step()

    def _choose(self, value: Any) -> None:
        self.channels.show_if(value == THREE_LAYERS)
        with self._feedback.catching():
            if isinstance(value, tuple):
                self._state.set_image(channels.color_from_axis(self._state.viewer, *value))
            elif isinstance(value, Image):
                _uncover(self._state, value)
                self._state.set_image(value)


def _is_misread(layer: Image, path: Path) -> bool:
    """JPEG has no transparency: napari's own reader has taken CMYK for RGBA."""
    return PATH not in layer.metadata and path.suffix.lower() in JPEG_SUFFIXES and layer.data.shape[-1] == 4


def _uncover(state: State, layer: Image) -> None:
    """Show a layer and hide the images over it, or the user would paint on one and see another."""
    present = state.viewer.layers
    layer.visible = True
    for other in list(present)[present.index(layer) + 1 :]:
        if channels.is_color(other):
            other.visible = False


class _Channels(QWidget):
    """Which of the grey layers are red, green and blue."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self.choices = [Choice(f"The layer to treat as {color}.", lambda layer: None) for color in COLORS]
        self.combine_button = button(
            "Combine", "Add these as one colour image, and segment it.", self._combine
        )
        layout = form(self)
        for color, choice in zip(COLORS, self.choices, strict=True):
            layout.addRow(color.title(), choice)
        layout.addRow(self.combine_button)

    def show_if(self, wanted: bool) -> None:
        self.setVisible(wanted)
        greys = list(filter(channels.is_grey, self._state.viewer.layers)) if wanted else []
        by_tint = {layer.colormap.name: layer for layer in greys}
        guess = [by_tint[color] for color in COLORS] if by_tint.keys() >= set(COLORS) else greys
        for choice, layer in zip(self.choices, guess, strict=False):
            choice.offer([(grey.name, grey) for grey in greys], layer)

    def _combine(self) -> None:
        with self._feedback.catching():
            chosen = [choice.value for choice in self.choices]
            self._state.set_image(channels.color_from_layers(self._state.viewer, chosen))
