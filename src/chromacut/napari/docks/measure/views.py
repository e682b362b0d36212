"""A measurement as layers: each object in its own colour, tracks, and a ring round one object."""

from importlib import import_module
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Labels, Points, Tracks

from chromacut.io.labels import packed
from chromacut.measuring import instance_labels, tracks_data
from chromacut.napari import layers
from chromacut.napari.docks.measure.measuring import Measurement
from chromacut.napari.jobs import Progress

# napari takes a layer of this many track points in a blink, and freezes for seconds over a million.
MOST_TRACK_POINTS = 20_000
OBJECTS, RING = "objects", "chosen object"
"""The roles of these layers."""
# The ring is this much wider than the object, and at least this share of the image wide.
RING_MARGIN, LEAST_RING = 1.15, 0.04
# Every ring's line is this share of the least ring's width.
RING_LINE = 0.12


def instances(measurement: Measurement, progress: Progress) -> Any:
    """Labels in which each object has its id. Held compressed, so that later edits cannot reach them."""
    subject, frames = measurement.subject, measurement.frames
    lazy = instance_labels(subject.labels, measurement.objects, by_value=subject.by_value)
    if not subject.leading:
        return lazy
    labels = packed(lazy.shape, lazy.dtype)
    for done, frame in enumerate(frames, start=1):
        labels[np.unravel_index(frame, subject.leading)] = lazy.plane(frame)
        progress(done, len(frames))
    return labels


def instance_layer(measurement: Measurement, data: Any) -> Labels:
    """A layer for what `instances` gave."""
    layer = measurement.subject.layer
    return Labels(data, name=f"objects ({layer.name})", **layers.placement(layer))


def tracks(measurement: Measurement) -> tuple[np.ndarray, int]:
    """The points of the largest objects' tracks, and how many objects had to be left out."""
    import_module("scipy.spatial")  # or napari would, on the GUI thread
    table = measurement.objects
    sizes = table.groupby("id")["area"].agg(["sum", "size"]).sort_values("sum", ascending=False)
    count = max(1, int(np.searchsorted(sizes["size"].cumsum(), MOST_TRACK_POINTS, side="right")))
    rows = table.loc[table["id"].isin(sizes.index[:count])]
    return tracks_data(rows, measurement.subject.scale), len(sizes) - count


def tracks_layer(measurement: Measurement, data: np.ndarray) -> Tracks:
    """A layer for what `tracks` gave."""
    layer = measurement.subject.layer
    return Tracks(data, name=f"tracks ({layer.name})", blending="translucent", **layers.placement(layer))


def ring_object(viewer: ViewerModel, measurement: Measurement, place: int) -> None:
    """Draw a ring round the object in a row of the table, in place of the last ring."""
    subject, table = measurement.subject, measurement.objects
    frame, top, left, bottom, right = (
        table[name].iat[place] for name in ("frame", "top", "left", "bottom", "right")
    )
    center = np.divide([top + bottom, left + right], subject.scale) / 2 - 0.5
    width = np.hypot(*np.divide([bottom - top, right - left], subject.scale))
    least = LEAST_RING * max(subject.labels.shape[-2:])
    size = max(RING_MARGIN * width, least)
    ring = next((layer for layer in viewer.layers if layer.metadata.get(layers.ROLE) == RING), None)
    if ring is not None and ring.ndim != subject.layer.ndim:
        with layers.keeping_selection(viewer):
            viewer.layers.remove(ring)
    if ring is None or ring not in viewer.layers:
        looks = {"face_color": "transparent", "border_color": "yellow"}
        ring = Points(ndim=subject.layer.ndim, name=RING, **looks, **layers.placement(subject.layer))
        layers.add_own(viewer, ring, RING)
    for name, value in layers.placement(subject.layer).items():
        setattr(ring, name, value)
    ring.data = [(*np.unravel_index(frame, subject.leading), *center)]
    ring.size, ring.border_width = size, RING_LINE * least / size
    ring.selected_data, ring.visible = set(), True
