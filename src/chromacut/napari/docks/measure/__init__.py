"""The Measure dock."""

from chromacut.napari.docks.measure.dock import MeasureDock

__all__ = ["MeasureDock"]
