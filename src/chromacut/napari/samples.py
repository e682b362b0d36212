"""File > Open Sample."""

import numpy as np

from chromacut import samples
from chromacut.napari.reader import VIDEO_AXES, LayerData


def photograph() -> list[LayerData]:
    """A portrait."""
    return [(samples.photograph()[0], {"name": "astronaut", "rgb": True}, "image")]


def tissue() -> list[LayerData]:
    """A stained section."""
    return [(samples.tissue()[0], {"name": "tissue", "rgb": True}, "image")]


def clip() -> list[LayerData]:
    """Two moving balls in changing light."""
    return [clip_layer(samples.clip()[0])]


def clip_layer(video: np.ndarray) -> LayerData:
    """The clip's frames as a layer."""
    return video, {"name": "balls", "rgb": True, "axis_labels": VIDEO_AXES}, "image"
