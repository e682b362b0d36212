"""Viewers and docks for GUI tests. An unexpected error in any job fails the test."""

import logging

import pytest
from driving import settle
from napari.components import ViewerModel
from qtpy.QtCore import QEvent

from chromacut.napari.docks.segment import SegmentDock
from chromacut.napari.state import state_of
from chromacut.napari.widgets import dialogs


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
