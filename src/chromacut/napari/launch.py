"""Start napari with the Segment dock open."""

from pathlib import Path

import napari
import numpy as np
from napari.layers import Labels
from qtpy.QtCore import QSize
from qtpy.QtWidgets import QApplication

from chromacut import samples
from chromacut.napari.reader import add_layer_data, read_layer_data
from chromacut.napari.samples import clip_layer
from chromacut.napari.state import State, state_of
from chromacut.napari.tools import Tools

PLUGIN = "napari-chromacut"
WINDOW_SIZE = (1400, 900)
SAMPLE_CLASSES = {2: "Orange ball", 3: "Pink ball"}


def open_viewer(path: Path | None = None) -> napari.Viewer:
    """A viewer with the Segment dock, and with an image, a video or a folder of frames if one is named."""
    # Read first, so that a bad file is reported with no window left open.
    layer_data = read_layer_data(Path(path)) if path else None
    viewer = napari.Viewer(title="chromacut")
    window = viewer.window.add_plugin_dock_widget(PLUGIN, "Segment")[1].window()
    window.resize(
        window.size().expandedTo(QSize(*WINDOW_SIZE).boundedTo(window.screen().availableSize() * 0.9))
    )
    # Lay the window out now, so that an image is fitted to the room that the dock leaves.
    QApplication.processEvents()
    if layer_data:
        add_layer_data(viewer, layer_data)
    return viewer


def open_sample_viewer() -> napari.Viewer:
    """A viewer on the sample clip, already seeded. The result appears as soon as the event loop runs."""
    viewer = open_viewer()
    add_seeded_sample(state_of(viewer), *samples.clip())
    return viewer


def run() -> None:
    """Run napari until its window is closed."""
    napari.run()


def add_seeded_sample(state: State, video: np.ndarray, strokes: np.ndarray) -> None:
    """Add what `samples.clip` gives, with its strokes on the brush's layer."""
    state.set_image(add_layer_data(state.viewer, clip_layer(video)))
    state.classes.update(SAMPLE_CLASSES)
    tools = Tools(state)
    tools.take("brush")
    seeds = tools.layer(Labels)
    seeds.data[0] = strokes
    seeds.refresh()
