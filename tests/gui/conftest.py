"""Viewers and docks for GUI tests. An unexpected error in any job fails the test."""

import logging

import numpy as np
import pytest
from driving import put_strokes, settle
from napari.components import ViewerModel
from napari.settings import get_settings
from npe2 import PluginManager
from qtpy.QtCore import QEvent

from chromacut.napari.docks.segment import SegmentDock
from chromacut.napari.state import state_of
from chromacut.napari.widgets import dialogs


@pytest.fixture(scope="session", autouse=True)
def _napari():
    """Plugins as a real viewer finds them, and settings that leave the developer's own alone."""
    get_settings(path=None)
    PluginManager.instance().discover()


@pytest.fixture(autouse=True)
def _no_unexpected_errors(qapp, caplog):
    yield
    settle()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, logging.Formatter().format(errors[0])


@pytest.fixture
def viewer(qapp):
    """A viewer with no window, which is far quicker to make than a real one."""
    return ViewerModel()


@pytest.fixture
def state(viewer):
    return state_of(viewer)


@pytest.fixture
def dock(viewer, qtbot):
    """The Segment dock on a viewer with no window."""
    made = SegmentDock(viewer)
    qtbot.addWidget(made)
    return made


@pytest.fixture
def answer(monkeypatch):
    """``answer(a, b)`` makes the next dialogs give ``a`` and then ``b``: paths, or True to confirm."""
    answers = []
    for name in ("ask_file", "ask_files", "ask_folder", "ask_new_file", "confirm"):
        monkeypatch.setattr(dialogs, name, lambda *arguments: answers.pop(0))
    return lambda *given: answers.extend(given)


@pytest.fixture
def stripes():
    """A (40, 60) image of three noisy upright stripes, 20 wide: blue, red and green."""
    colors = np.repeat([[40, 60, 200], [210, 50, 40], [50, 180, 60]], 20, axis=0)
    return (colors + np.random.default_rng(0).integers(-4, 5, (40, 60, 3))).astype(np.uint8)


@pytest.fixture
def stripe_strokes():
    """Strokes with the red stripe as the object."""
    strokes = np.zeros((40, 60), np.uint8)
    strokes[5:20, [9, 10, 49, 50]] = 1
    strokes[5:20, 28:32] = 2
    return strokes


@pytest.fixture
def marked(viewer, dock, stripes, stripe_strokes):
    """The Segment dock, with a result on the stripes."""
    viewer.add_image(stripes, name="stripes")
    put_strokes(dock, stripe_strokes)
    return dock


@pytest.fixture
def opened(viewer, qtbot):
    """``opened(kind)`` gives another dock on the viewer, once it has caught up."""
    docks = []

    def open_dock(kind):
        docks.append(kind(viewer))
        qtbot.addWidget(docks[-1])
        settle()
        return docks[-1]

    return open_dock
