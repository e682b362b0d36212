"""Only the objects that were marked: cut out of a still, and followed through a video."""

from chromacut.tracking.still import cut_out
from chromacut.tracking.tracker import Tracker, track

__all__ = ["Tracker", "cut_out", "track"]
