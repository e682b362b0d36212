"""Measure the objects in labels, and follow them from frame to frame."""

from chromacut.measuring.table import measure
from chromacut.measuring.views import class_totals, instance_labels, tracks_data

__all__ = ["class_totals", "instance_labels", "measure", "tracks_data"]
