"""Keep napari from crashing when a layer that was painted on is deleted."""

from napari.components import ViewerModel
from napari.utils.events import Event
from qtpy.QtCore import QObject


def guard_canvas(viewer: ViewerModel) -> None:
    """From now on, make the canvas's OpenGL context current before a layer goes.

    napari frees the layer's buffers in whichever context is current. That can be the window's own, and the
    driver then crashes on the next redraw.
    """
    if hasattr(viewer, "window"):
        viewer.layers.events.removing.connect(_Guard(viewer.window._qt_viewer.canvas.native).make_current)


class _Guard(QObject):
    """A child of the canvas, so that it lives exactly as long."""

    def make_current(self, event: Event) -> None:
        self.parent().makeCurrent()
