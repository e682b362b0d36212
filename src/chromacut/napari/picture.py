"""The image being segmented, and the grid on which it is marked and previewed."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer

from chromacut.images import Source
from chromacut.napari import layers
from chromacut.napari.arrays import LazyFrames

# A larger frame could not follow each stroke, and would not fit some graphics cards as one texture.
MAX_LIVE_PIXELS = 2**25
REDUCED_PIXELS = 2**23
PATH = "chromacut_path"
MATRIX = "chromacut_matrix"
"""The metadata keys of the file that chromacut read a layer from, and of the colour matrix named for it."""


class Picture:
    """An RGB layer as chromacut reads it.

    Attributes
    ----------
    layer : napari.layers.Image
    source : Source
        Its pixels at full size.
    working : Source
        What is marked and previewed: ``source`` itself, or a reduced copy of a huge slide.
    factor : (2,) array
        How many rows and columns of ``source`` one of ``working`` spans.
    """

    def __init__(self, layer: Image, white_level: float | None = None) -> None:
        self.layer = layer
        self.given_white_level = white_level
        self.source = Source(layers.finest(layer), white_level, channel_axis=-1)
        self.working, self.factor = self.source, np.ones(2)
        if math.prod(self.source.frame_shape) > MAX_LIVE_PIXELS:
            levels = list(layer.data) if layer.multiscale else [layer.data]
            self.working, self.factor = _reduced(self.source, levels, white_level)

    @property
    def is_stack(self) -> bool:
        """Whether there is more than one frame."""
        return len(self.source) > 1

    @property
    def is_reduced(self) -> bool:
        """Whether the preview is coarser than the image."""
        return self.working is not self.source

    @property
    def path(self) -> Path | None:
        """The file that the image came from, if it is known."""
        name = self.own_path or self.layer.source.path
        return Path(name) if name else None

    @property
    def own_path(self) -> str | None:
        """The file, if chromacut read it: napari's reader does not turn a photograph upright."""
        return self.layer.metadata.get(PATH)

    def frame_in_view(self, viewer: ViewerModel) -> int:
        """The number of the frame in view, or of the nearest one."""
        return layers.frame_in_view(viewer, self.layer)

    def show_frame(self, viewer: ViewerModel, index: int) -> None:
        """Move the sliders to a frame."""
        layers.show_frame(viewer, self.layer, index)

    def placement(self, *, working: bool = False) -> dict[str, Any]:
        """Keywords that put a new layer exactly over the image, at full size or on the working grid."""
        keywords = layers.placement(self.layer)
        if working:
            grid = self._from_working()
            keywords["scale"] = self.layer.scale * np.diag(grid)[:-1]
            keywords["translate"] = self.layer.translate + layers.own_linear(self.layer) @ grid[:-1, -1]
        return keywords

    def lay_over(self, layer: Layer, *, working: bool = False) -> None:
        """Move a layer to its `placement`."""
        for name, value in self.placement(working=working).items():
            setattr(layer, name, value)

    def mapping(self, layer: Layer, frame: int = 0, *, working: bool = True) -> "LayerMap":
        """How ``layer`` lies on the image. Axes that it lacks are held at those of ``frame``."""
        shared = min(layer.ndim, self.layer.ndim)
        image_to_world = layers.to_world(self.layer)
        if working:
            image_to_world = image_to_world @ self._from_working()
        from_world = np.linalg.inv(image_to_world[-shared - 1 :, -shared - 1 :])
        matrix = np.zeros((self.layer.ndim, layer.ndim + 1))
        matrix[-shared:] = (from_world @ layers.to_world(layer)[-shared - 1 :])[:-1]
        matrix[:-shared, -1] = self.source.position(frame)[: self.layer.ndim - shared]
        source = self.working if working else self.source
        return LayerMap(matrix, source.leading, source.frame_shape)

    def _from_working(self) -> np.ndarray:
        matrix = np.diag([*np.ones(self.layer.ndim - 2), *self.factor, 1])
        matrix[-3:-1, -1] = (self.factor - 1) / 2
        return matrix


@dataclass(frozen=True, eq=False)
class LayerMap:
    """An affine map from a layer's array coordinates to an image's frames and pixels."""

    matrix: np.ndarray
    leading: tuple[int, ...]
    frame_shape: tuple[int, int]

    def pixels(self, coordinates: np.ndarray) -> np.ndarray:
        """The (N, 2) rows and columns of (N, ndim) coordinates."""
        return coordinates @ self.matrix[-2:, :-1].T + self.matrix[-2:, -1]

    def frames(self, coordinates: np.ndarray) -> np.ndarray:
        """The (N,) frame numbers of (N, ndim) coordinates, and -1 for those on no frame."""
        if not self.leading:
            return np.zeros(len(coordinates), int)
        positions = np.round(coordinates @ self.matrix[:-2, :-1].T + self.matrix[:-2, -1]).astype(int)
        inside = ((positions >= 0) & (positions < self.leading)).all(axis=1)
        return np.where(inside, np.ravel_multi_index(tuple(positions.T), self.leading, mode="clip"), -1)

    @property
    def linear(self) -> np.ndarray:
        """The 2 x 2 part that turns and stretches a plane."""
        return self.matrix[-2:, -3:-1]

    @property
    def is_aligned(self) -> bool:
        """Whether the layer's rows and columns are the image's own."""
        return np.allclose(self.matrix[-2:], np.eye(self.matrix.shape[1])[-3:-1], atol=1e-6)


def pyramid_steps(shape: tuple[int, ...]) -> list[int]:
    """1, 2, 4 and so on, until taking every so many pixels of a frame leaves few enough to show whole."""
    steps = [1]
    while math.prod(shape) > REDUCED_PIXELS * steps[-1] ** 2:
        steps.append(2 * steps[-1])
    return steps


def _reduced(source: Source, levels: list[Any], white_level: float | None) -> tuple[Source, np.ndarray]:
    """Every few pixels of the coarsest level that is fine enough, and the factor that this amounts to."""
    fine = [level for level in levels if math.prod(level.shape[-3:-1]) >= REDUCED_PIXELS / 4]
    level = Source(fine[-1] if fine[-1].shape[:-3] == source.leading else levels[0], channel_axis=-1)
    step = math.ceil(math.sqrt(math.prod(level.frame_shape) / REDUCED_PIXELS))
    grid = slice(step // 2, None, step)

    @lru_cache(maxsize=2)
    def read(index: int) -> np.ndarray:
        return np.ascontiguousarray(level.data[(*level.position(index), grid, grid)])

    shape = [len(range(size)[grid]) for size in level.frame_shape]
    frames = LazyFrames(read, source.leading, (*shape, level.data.shape[-1]), source.dtype)
    white_level = white_level or getattr(source.data, "white_level", None)
    return Source(frames, white_level, -1), step * np.divide(source.frame_shape, level.frame_shape)
