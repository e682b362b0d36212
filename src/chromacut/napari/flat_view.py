"""Keep the viewer from loading a whole lazy stack, as its 3-D and roll buttons would."""

import math
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Labels, Layer
from napari.utils.events import Event, EventEmitter
from napari.utils.notifications import show_info

# Lazy stacks up to this many pixels are read in about a second, and may be seen in 3-D.
MAX_PIXELS = 20_000_000

_guards: WeakKeyDictionary[ViewerModel, "_Guard"] = WeakKeyDictionary()


def keep_flat(viewer: ViewerModel) -> None:
    """From now on, undo any change of view that would cut across the frames of a large lazy stack."""
    if viewer not in _guards:
        _guards[viewer] = _Guard(viewer)


def flatten(viewer: ViewerModel) -> None:
    """Show the last two axes in 2-D."""
    viewer.dims.ndisplay = 2
    if not _shows_frames(viewer):
        viewer.dims.order = tuple(range(viewer.dims.ndim))


def _shows_frames(viewer: ViewerModel) -> bool:
    return min(viewer.dims.displayed) >= viewer.dims.ndim - 2


def _is_large_and_lazy(layer: Layer) -> bool:
    if not isinstance(layer, Image | Labels) or layer.ndim < 3:
        return False
    data: Any = layer.data[-1] if layer.multiscale else layer.data
    return not isinstance(data, np.ndarray) and math.prod(data.shape[: layer.ndim]) > MAX_PIXELS


class _Guard:
    def __init__(self, viewer: ViewerModel) -> None:
        self._viewer = ref(viewer)
        # napari calls its own objects before any plugin's, and one of those reads the data. An emitter
        # is one of its own objects, so this one can be put ahead of them.
        self._relay = EventEmitter(type_name="view")
        self._relay.connect(self._check)
        for changed in (viewer.dims.events.ndisplay, viewer.dims.events.order):
            changed.connect(self._relay, position="first")

    def _check(self, event: Event) -> None:
        viewer = self._viewer()
        if viewer is None or _shows_frames(viewer):
            return
        large = [layer.name for layer in viewer.layers if layer.visible and _is_large_and_lazy(layer)]
        if large:
            event.blocked = True
            flatten(viewer)
            show_info(
                f"This view would load every frame of {', '.join(large)} at once. "
                "Hide those layers to see the others this way."
            )
