"""The default model."""

from chromacut.segmenters.auto.model import AutoSegmenter

__all__ = ["AutoSegmenter"]
