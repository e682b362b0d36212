"""The Fuzzy model dock."""

from chromacut.napari.docks.fuzzy.dock import FuzzyDock

__all__ = ["FuzzyDock"]
