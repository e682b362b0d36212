"""File > Open Sample."""

from chromacut import samples
from chromacut.napari.reader import LayerData


def photograph() -> list[LayerData]:
    """A portrait."""
    return [(samples.photograph()[0], {"name": "astronaut", "rgb": True}, "image")]


def tissue() -> list[LayerData]:
    """A stained section."""
    return [(samples.tissue()[0], {"name": "tissue", "rgb": True}, "image")]


def clip() -> list[LayerData]:
    """Two moving balls in changing light."""
    return [(samples.clip()[0], {"name": "balls", "rgb": True}, "image")]
