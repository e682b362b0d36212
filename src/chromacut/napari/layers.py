"""Where layers lie, and adding chromacut's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from napari.components import Dims, ViewerModel
from napari.layers import Image, Labels, Layer
from napari.utils.events import EventEmitter

ROLE = "chromacut_role"
"""The metadata key of a layer that chromacut made. Such a layer is never taken for a newly opened image."""

TRANSFORMS = ("scale", "translate", "rotate", "shear", "affine")


def finest(layer: Image | Labels) -> Any:
    """A layer's array at full size."""
    return layer.data[0] if layer.multiscale else layer.data


def transform_events(layer: Layer) -> list[EventEmitter]:
    """The events that fire when a layer moves."""
    return [getattr(layer.events, name) for name in TRANSFORMS]


def to_world(layer: Layer) -> np.ndarray:
    """The homogeneous matrix from a layer's array coordinates to the viewer's."""
    own = _homogeneous(own_linear(layer), layer.translate)
    return layer.affine.affine_matrix @ own


def own_linear(layer: Layer) -> np.ndarray:
    """A layer's rotation, shear and scale as one matrix, without its ``affine``."""
    shear = np.asarray(layer.shear)
    if shear.ndim == 1:
        above, shear = shear, np.eye(layer.ndim)
        shear[np.triu_indices(layer.ndim, 1)] = above
    return layer.rotate @ shear @ np.diag(layer.scale)


def placement(layer: Layer, axes: list[int] | None = None) -> dict[str, Any]:
    """Keywords that put a new layer exactly over ``layer``, or over some of its ``axes``."""
    if axes is None or len(axes) == layer.ndim:
        return {name: getattr(layer, name) for name in (*TRANSFORMS[:-1], "units")} | {
            "affine": layer.affine.affine_matrix
        }
    kept = [*axes, layer.ndim]
    scale = np.asarray(layer.scale)[axes]
    unscaled = to_world(layer)[np.ix_(kept, kept)] / [*scale, 1]
    return {"scale": scale, "affine": unscaled, "units": [layer.units[axis] for axis in axes]}


def view_position(dims: Dims, layer: Layer) -> tuple[int, ...]:
    """The indices, on a layer's leading axes, of the plane in view. They may lie outside it."""
    return tuple(int(index) for index in np.round(layer.world_to_data(dims.point)[:-2]))


def frame_in_view(viewer: ViewerModel, layer: Image | Labels) -> int:
    """The number of a layer's frame in view, or of the nearest one, counted through all leading axes."""
    leading = _leading(layer)
    return (
        int(np.ravel_multi_index(view_position(viewer.dims, layer), leading, mode="clip")) if leading else 0
    )


def show_frame(viewer: ViewerModel, layer: Image | Labels, index: int) -> None:
    """Move the sliders to a layer's frame."""
    world = layer.data_to_world((*np.unravel_index(index, _leading(layer)), 0, 0))[:-2]
    viewer.dims.set_point(range(viewer.dims.ndim - layer.ndim, viewer.dims.ndim - 2), world)


def _leading(layer: Image | Labels) -> tuple[int, ...]:
    return tuple(finest(layer).shape[: layer.ndim - 2])


@contextmanager
def keeping_selection(viewer: ViewerModel) -> Iterator[None]:
    """Give the selection back afterwards, since napari takes it from the layer being painted."""
    active = viewer.layers.selection.active
    yield
    if active in viewer.layers:
        viewer.layers.selection.active = active


def add_own(viewer: ViewerModel, layer: Layer, role: str) -> None:
    """Add a layer of chromacut's, under the seeds so that they stay in sight, and keep the selection."""
    layer.metadata[ROLE] = role
    index = len(viewer.layers)
    while role != "seeds" and index and viewer.layers[index - 1].metadata.get(ROLE) == "seeds":
        index -= 1
    with keeping_selection(viewer):
        viewer.layers.insert(index, layer)


def _homogeneous(linear: np.ndarray, offset: np.ndarray) -> np.ndarray:
    matrix = np.eye(len(linear) + 1)
    matrix[:-1] = np.column_stack([linear, offset])
    return matrix
