"""Make the manual's pictures again: ``python -m scripts.screenshots [FOLDER]``. It needs a display."""

import sys
from pathlib import Path

import napari
import numpy as np
from napari.settings import get_settings
from PIL import Image
from qtpy.QtCore import Qt

from chromacut import samples
from chromacut.napari import launch
from tests.gui.driving import drag, press, settle

FOLDER = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images"
DOCK_WIDTH = 400


def dock_of(viewer, name):
    frame, dock = viewer.window.add_plugin_dock_widget(launch.PLUGIN, name)
    settle()
    frame.raise_()
    frame.parentWidget().resizeDocks([frame], [DOCK_WIDTH], Qt.Orientation.Horizontal)
    settle()
    return dock


def arranged(viewer):
    viewer.window.resize(*launch.WINDOW_SIZE)
    dock = dock_of(viewer, "Segment")
    viewer.reset_view()
    return dock


def picture(widget):
    settle()
    return Image.fromqpixmap(widget.grab()).convert("RGB")


def save(name, *pictures):
    Image.fromarray(np.hstack(pictures)).save(FOLDER / f"{name}.jpg", quality=85, subsampling=0)


def photograph():
    viewer = launch.open_viewer()
    viewer.add_image(samples.photograph()[0], name="astronaut")
    dock = arranged(viewer)
    drag(viewer, (255, 115), (300, 90), (380, 105), (440, 125), (455, 215))
    dock.marking.mark(0)
    drag(viewer, (230, 15), (120, 40), (30, 40), (25, 210), (40, 330), (60, 410), (380, 440))
    save("marked-photograph", picture(dock.window()))
    others = [picture(dock_of(viewer, "Colour space"))]
    viewer.theme = "light"
    others.append(picture(dock_of(viewer, "Fuzzy model")))
    viewer.theme = "dark"
    save("paper-docks", *others, picture(dock_of(viewer, "Colour injection")))
    viewer.close()


def video():
    viewer = launch.open_sample_viewer()
    dock = arranged(viewer)
    save("marked-video", picture(dock.window()))
    viewer.dims.set_point(0, 40)
    measure = dock_of(viewer, "Measure")
    press(measure.button)
    press(measure.tracks_button)
    save("measured-video", picture(dock.window()))
    viewer.close()


if __name__ == "__main__":
    get_settings(path=None)
    napari.qt.get_qapp()
    photograph()
    video()
