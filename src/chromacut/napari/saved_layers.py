"""One seed layer as the saved-work file holds it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
from napari.layers import Labels, Layer, Points, Shapes
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt

from chromacut.archive import expect, expect_array
from chromacut.limits import MAX_LABEL_VALUE, MAX_RESULT_BYTES
from chromacut.napari import layers
from chromacut.napari.arrays import blank_labels
from chromacut.napari.picture import Picture
from chromacut.napari.seed_layers import SeedLayer
from chromacut.napari.state import State
from chromacut.napari.strokes import Position, marked_planes
from chromacut.napari.tools import color_by_class, new_tool_layer
from chromacut.seeds.raster import SHAPE_TYPES

KINDS = {"labels": Labels, "points": Points, "shapes": Shapes}
READING = ("value", "column", "complete", "frame", "is_tool")
Arrays = dict[str, np.ndarray]


class SavedLayer(BaseModel):
    """A layer's entry in the header. ``matrix`` takes its array coordinates to the image's."""

    kind: Literal["labels", "points", "shapes"]
    name: str
    matrix: list[list[FiniteFloat]]
    value: int | None = Field(ge=0, le=MAX_LABEL_VALUE)
    column: str | None
    complete: bool
    frame: NonNegativeInt
    is_tool: bool
    shape: tuple[PositiveInt, ...] = ()
    entries: list[int | str] = []
    shape_types: list[Literal[*SHAPE_TYPES]] = []  # type: ignore[valid-type]
    edge_widths: list[FiniteFloat] = []

    def unpack(self, array: Callable[[str], np.ndarray]) -> Any:
        """The layer's data, from its arrays in the file."""
        ndim = len(self.matrix) - 1
        expect(ndim >= 2 and np.linalg.det(self.matrix) != 0, "matrix")
        if self.kind == "labels":
            expect(len(self.shape) == ndim, "shape")
            return _unpack_labels(self.shape, array)
        vertices = array("vertices")
        expect_array(vertices, np.float64, None, ndim)
        data = vertices if self.kind == "points" else np.split(vertices, np.cumsum(array("sizes")))[:-1]
        expect(self.column is None or len(self.entries) == len(data), "classes")
        expect(self.kind == "points" or len(data) == len(self.shape_types) == len(self.edge_widths), "shapes")
        return data


def capture_layer(seeds: SeedLayer, picture: Picture) -> tuple[SavedLayer, Callable[[], Arrays]]:
    """A layer's entry, and a function that gives its arrays, which may take a while."""
    layer = seeds.layer
    facts = {name: getattr(seeds, name) for name in READING}
    facts["kind"] = next(name for name, kind in KINDS.items() if isinstance(layer, kind))
    facts["matrix"] = (np.linalg.inv(_image_to_world(picture, layer.ndim)) @ layers.to_world(layer)).tolist()
    if isinstance(layer, Labels):
        data = layers.finest(layer)
        saved = SavedLayer(name=layer.name, shape=data.shape, **facts)
        return saved, partial(_pack_labels, data, set(seeds.touched))
    if seeds.column in layer.features:
        facts["entries"] = [e if type(e) is int else str(e) for e in layer.features[seeds.column].tolist()]
    else:
        facts["column"] = None
    arrays = {"vertices": np.vstack([np.empty((0, layer.ndim)), *layer.data])}
    if isinstance(layer, Shapes):
        arrays["sizes"] = np.array([len(shape) for shape in layer.data], np.int64)
        facts |= {"shape_types": layer.shape_type, "edge_widths": list(map(float, layer.edge_width))}
    return SavedLayer(name=layer.name, **facts), arrays.copy


def restore_layer(state: State, saved: SavedLayer, data: Any) -> None:
    """Add a saved layer to the viewer, over the present image, and train on it."""
    assert state.picture is not None
    layer = _empty_layer(saved, data, state.picture)
    if isinstance(layer, Shapes) and data:
        layer.add(data, shape_type=saved.shape_types, edge_width=saved.edge_widths)
    elif not isinstance(layer, Shapes):
        layer.data = data
    if saved.column and saved.entries:
        layer.features = {saved.column: saved.entries}
        color_by_class(layer)
    layer.name = saved.name
    layers.add_own(state.viewer, layer, "seeds")
    state.marks.add(layer, **{name: getattr(saved, name) for name in READING})


def _empty_layer(saved: SavedLayer, data: Any, picture: Picture) -> Layer:
    kind, ndim = KINDS[saved.kind], len(saved.matrix) - 1
    affine = _image_to_world(picture, ndim) @ saved.matrix
    if saved.is_tool:
        layer = new_tool_layer(kind, picture)
        if layer.ndim == ndim and np.allclose(layers.to_world(layer), affine):
            return layer
    if kind is Labels:
        return Labels(data, affine=affine)
    return kind(ndim=ndim, affine=affine, features={saved.column: []} if saved.column else None)


def _image_to_world(picture: Picture, ndim: int) -> np.ndarray:
    """The image's matrix for the last ``ndim`` axes of the world."""
    shared = min(ndim, picture.layer.ndim) + 1
    matrix = np.eye(ndim + 1)
    matrix[-shared:, -shared:] = layers.to_world(picture.layer)[-shared:, -shared:]
    return matrix


def _pack_labels(data: Any, touched: set[Position]) -> Arrays:
    """The marked planes, one after another, as runs of equal values."""
    positions = marked_planes(data, touched)
    values, lengths, counts = [np.empty(0, data.dtype)], [np.empty(0, np.int64)], []
    for position in positions:
        flat = np.asarray(data[position]).reshape(-1)
        starts = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1])
        values.append(flat[starts])
        lengths.append(np.diff(starts, append=len(flat)))
        counts.append(len(starts))
    return {
        "planes": np.array(positions, np.int64).reshape(len(positions), data.ndim - 2),
        "runs": np.array(counts, np.int64),
        "values": np.concatenate(values),
        "lengths": np.concatenate(lengths),
    }


def _unpack_labels(shape: tuple[int, ...], array: Callable[[str], np.ndarray]) -> Any:
    planes, ends, values, lengths = (
        array("planes"),
        np.cumsum(array("runs")),
        array("values"),
        array("lengths"),
    )
    pixels = math.prod(shape[-2:])
    expect(
        values.dtype.kind in "iu" and max(1, len(planes)) * pixels * values.itemsize <= MAX_RESULT_BYTES,
        "size",
    )
    expect(np.all((lengths > 0) & (lengths <= pixels)), "runs")
    data = blank_labels(shape[:-2], shape[-2:], values.dtype)
    for position, plane, runs in zip(planes, np.split(values, ends), np.split(lengths, ends), strict=False):
        expect(runs.sum() == pixels, "runs")
        data[tuple(position.tolist())] = np.repeat(plane, runs).reshape(shape[-2:])
    return data
