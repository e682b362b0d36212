"""The Segment dock: the whole job, from opening an image to saving its labels."""

from chromacut.napari.docks.segment.dock import SegmentDock

__all__ = ["SegmentDock"]
