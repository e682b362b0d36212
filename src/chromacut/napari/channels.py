"""RGB layers from channels that napari shows apart: along an axis, or in three layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer

from chromacut.errors import ChromacutError
from chromacut.napari import layers


def is_color(layer: Layer) -> bool:
    """Whether a layer can be segmented as it is."""
    return isinstance(layer, Image) and bool(layer.rgb)


def is_grey(layer: Layer) -> bool:
    """Whether a layer is one of the user's images, shown without colours of its own."""
    return isinstance(layer, Image) and not layer.rgb and layers.ROLE not in layer.metadata


def channel_axes(layer: Image) -> list[int]:
    """The axes of a grey layer that could hold red, green and blue."""
    shape = layers.finest(layer).shape
    if len(shape) > 2 and shape[-1] in (3, 4):
        return [len(shape) - 1]
    return [axis for axis, size in enumerate(shape[:-2]) if size == 3]


def color_from_axis(viewer: ViewerModel, layer: Image, axis: int) -> Image:
    """Add a colour view of a layer whose channels lie along ``axis``, and hide that layer."""
    levels = [np.moveaxis(level, axis, -1) for level in _levels(layer)]
    others = [other for other in range(layer.ndim) if other != axis]
    return _add_color(viewer, levels, [layer], f"{layer.name} in colour", others)


def color_from_layers(viewer: ViewerModel, channels: Sequence[Image]) -> Image:
    """Add a colour view of three layers, as red, green and blue, and hide them."""
    if len(set(channels)) != 3:
        raise ChromacutError("Choose three different layers, one each for red, green and blue.")
    forms = {(layer.dtype, *(level.shape for level in _levels(layer))) for layer in channels}
    if len(forms) > 1 or not all(
        np.allclose(layers.to_world(c), layers.to_world(channels[0])) for c in channels
    ):
        raise ChromacutError(
            "These layers differ in size, type or position. Choose three channels of the same image."
        )
    levels = [
        np.stack([_lazy(channel) for channel in level], axis=-1)
        for level in zip(*map(_levels, channels), strict=True)
    ]
    return _add_color(viewer, levels, channels, f"{channels[0].name} in colour", None)


def _levels(layer: Image) -> list[Any]:
    levels = layer.data if layer.multiscale else [layer.data]
    return [level if isinstance(level, np.ndarray) else _lazy(level) for level in levels]


def _lazy(array: Any) -> Any:
    import dask.array as da

    if isinstance(array, da.Array):
        return array
    # A chunk a plane, so that one frame is read at a time; and no name, as dask would hash all pixels for it.
    chunks = (1,) * (array.ndim - 2) + (4096, 4096)
    return da.from_array(array, chunks=getattr(array, "chunks", None) or chunks, name=False, asarray=True)


def _add_color(
    viewer: ViewerModel, levels: list[Any], originals: Sequence[Image], name: str, axes: list[int] | None
) -> Image:
    layer = Image(
        levels if len(levels) > 1 else levels[0],
        rgb=True,
        name=name,
        contrast_limits=(0, max(original.contrast_limits_range[1] for original in originals)),
        **layers.placement(originals[0], axes),
    )
    for original in originals:
        original.visible = False
    layers.add_own(viewer, layer, "color")
    return layer
