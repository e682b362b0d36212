"""Readers of video, images and labels; writers of labels, tables and overlays."""

from chromacut.io.conversion import MATRICES
from chromacut.io.images import read_image, read_levels
from chromacut.io.labels import write_labels
from chromacut.io.lazy import LazyStack
from chromacut.io.marks import read_labels, read_seeds
from chromacut.io.paths import IMAGE_SUFFIXES, LABEL_SUFFIXES, VIDEO_SUFFIXES
from chromacut.io.tables import write_table
from chromacut.io.video import Video, read_video

__all__ = [
    "IMAGE_SUFFIXES",
    "LABEL_SUFFIXES",
    "MATRICES",
    "VIDEO_SUFFIXES",
    "LazyStack",
    "Video",
    "read_image",
    "read_labels",
    "read_levels",
    "read_seeds",
    "read_video",
    "write_labels",
    "write_table",
]
