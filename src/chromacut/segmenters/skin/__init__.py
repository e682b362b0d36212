"""The built-in skin model."""

from chromacut.segmenters.skin.model import SKIN, SkinSegmenter

__all__ = ["SKIN", "SkinSegmenter"]
