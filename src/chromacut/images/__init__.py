"""Images and stacks as people have them, seen as frames of RGB pixels."""

from chromacut.images.frame import ALL, DEEP_WHITE, TILE, Frame, Pixels, to_colors
from chromacut.images.source import Source, as_frame, as_source

__all__ = ["ALL", "DEEP_WHITE", "TILE", "Frame", "Pixels", "Source", "as_frame", "as_source", "to_colors"]
