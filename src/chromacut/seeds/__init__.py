"""The samples that a user marks, from labels, points, shapes or a mixture model."""

from chromacut.seeds.collection import Seeds
from chromacut.seeds.record import Record

__all__ = ["Record", "Seeds"]
