"""Compute a result in full, into labels that can be edited and saved."""

from typing import Any

import numpy as np
from napari.layers import Labels, Layer

from chromacut.io.labels import packed
from chromacut.napari.jobs import Progress
from chromacut.napari.picture import Picture, pyramid_steps
from chromacut.napari.results import ModelResult, Result
from chromacut.napari.state import RESULT_OPACITY

BY_VALUE = "chromacut_by_value"
IMAGE = "chromacut_image"
"""The metadata keys of applied labels: whether each value is one followed object, and their image's id."""


def applied_layer(result: Result, indices: range, data: Any) -> Labels:
    """A layer for what `apply` gave."""
    picture = result.picture
    span = "" if len(indices) == len(picture.source) else f" {indices[0]}-{indices[-1]}"
    metadata = {BY_VALUE: result.by_value, IMAGE: str(picture.layer.unique_id)}
    name = f"labels{span} ({picture.layer.name})"
    return Labels(data, name=name, opacity=RESULT_OPACITY, metadata=metadata, **picture.placement())


def was_applied(layer: Layer, picture: Picture) -> bool:
    """Whether a layer holds labels that were applied to this picture."""
    return layer.metadata.get(IMAGE) == str(picture.layer.unique_id)


def apply(result: Result, indices: range, progress: Progress) -> Any:
    """Labels of the image's shape, 0 outside ``indices``; for a huge slide, a list of multiscale levels.

    Call it off the GUI thread.
    """
    source = result.picture.source
    if isinstance(result, ModelResult) and result.picture.is_reduced:
        return _pyramid(result, indices, progress)
    frames = result.frames(indices, progress)
    if not source.leading:
        return np.array(next(frames))
    labels = packed(source.leading + source.frame_shape, result.dtype)
    for done, (index, frame) in enumerate(zip(indices, frames, strict=True), start=1):
        labels[source.position(index)] = frame
        progress(done, len(indices))
    return labels


def _pyramid(result: ModelResult, indices: range, progress: Progress) -> list[Any]:
    source = result.model.source(result.picture.source)
    steps = pyramid_steps(source.frame_shape)
    shapes = [tuple(-(-size // step) for size in source.frame_shape) for step in steps]
    levels = [packed(source.leading + shape, result.dtype) for shape in shapes]
    for count, index in enumerate(indices):
        on_frame = result.model.on(source.frame(index))
        tiles = list(on_frame.frame.tiles())
        for done, tile in enumerate(tiles, start=1):
            labels = on_frame.labels(*tile)
            for step, level in zip(steps, levels, strict=True):
                window = (slice(part.start // step, -(-part.stop // step)) for part in tile)
                level[(*source.position(index), *window)] = labels[::step, ::step]
            progress(count * len(tiles) + done, len(indices) * len(tiles))
    return levels
