"""Work the docks as a user would. The screenshot and benchmark scripts use this too."""

import time
from functools import partial

import numpy as np
from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication

from chromacut.napari.jobs import all_idle

# Only so that a hang ends. A first run compiles kernels, perhaps on a busy machine.
GIVE_UP_SECONDS = 300


def settle(until=all_idle):
    """Run the event loop until every job has answered, or until some other condition holds."""
    deadline = time.monotonic() + GIVE_UP_SECONDS
    QApplication.processEvents()
    while not until():
        assert time.monotonic() < deadline, "The jobs never finished."
        time.sleep(0.001)
        QApplication.processEvents()


def choose(choice, text):
    """Pick the entry of a drop-down list that starts with ``text``, and wait for the outcome."""
    entries = [choice.itemText(index) for index in range(choice.count())]
    matches = [index for index, entry in enumerate(entries) if entry.startswith(text)]
    assert matches and choice.isEnabled(), f"{text!r} cannot be chosen from {entries}"
    choice.setCurrentIndex(matches[0])
    choice.activated.emit(matches[0])
    settle()


def press(button):
    """Click a button or a tick box, and wait for the outcome."""
    assert button.isEnabled(), f"{button.text()} is disabled"
    button.click()
    settle()


def put_strokes(dock, strokes, position=()):
    """Put ready-made strokes on the brush's layer, and wait for the result. Return that layer."""
    settle()
    dock.marking.tools.take("brush")
    layer = dock.state.viewer.layers.selection.active
    layer.data[position] = strokes
    layer.refresh()
    settle()
    return layer


def drag(viewer, *points, steps=8, release=True):
    """Press the mouse on the canvas at the first world (y, x), move through the others, and let go.

    Without ``release``, return a function that lets go.
    """
    corners = np.array(points, float)
    along = np.linspace(0, len(corners) - 1, steps * (len(corners) - 1) + 1)
    path = np.column_stack([np.interp(along, range(len(corners)), axis) for axis in corners.T])
    _send(viewer, QEvent.Type.MouseButtonPress, path[0])
    for point in path[1:]:
        _send(viewer, QEvent.Type.MouseMove, point)
        # napari drops moves that follow each other faster than a mouse reports them.
        time.sleep(0.012)
        QApplication.processEvents()
    let_go = partial(_send, viewer, QEvent.Type.MouseButtonRelease, path[-1])
    return let_go() if release else let_go


def canvas_of(viewer):
    """The widget on which a real viewer draws its layers."""
    return viewer.window._qt_viewer.canvas.native


def _send(viewer, kind, point):
    canvas, camera = canvas_of(viewer), viewer.scene.camera if hasattr(viewer, "scene") else viewer.camera
    y, x = (point - camera.center[-2:]) * camera.zoom + (canvas.height() / 2, canvas.width() / 2)
    left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
    changed = none if kind == QEvent.Type.MouseMove else left
    held = none if kind == QEvent.Type.MouseButtonRelease else left
    place = QPointF(x, y)
    event = QMouseEvent(kind, place, canvas.mapToGlobal(place), changed, held, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(canvas, event)
