"""Open videos and images as layers, lazily where they are large."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari
import numpy as np
from napari.components import ViewerModel
from napari.layers import Image

from chromacut.images.frame import TILE, is_slide
from chromacut.io import VIDEO_SUFFIXES
from chromacut.napari.flat_view import flatten, keep_flat
from chromacut.napari.picture import MATRIX, PATH, pyramid_steps

LayerData = tuple[Any, dict[str, Any], str]
VIDEO_AXES = ("frame", "y", "x")


def get_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    """napari's hook: a reader for one video file."""
    return _read_for_viewer if isinstance(path, str) and path.lower().endswith(VIDEO_SUFFIXES) else None


def _read_for_viewer(path: str) -> list[LayerData]:
    layer_data = read_layer_data(Path(path))
    if (viewer := napari.current_viewer()) is not None:
        _prepare(viewer)
    return [layer_data]


def read_layer_data(path: Path, matrix: str | None = None) -> LayerData:
    """An image, a video or a folder of frames, as napari's layer data. It may take a second or two."""
    from chromacut.io import read_levels

    levels = read_levels(path, matrix=matrix)
    rgb = levels[0].ndim > 2 and levels[0].shape[-1] in (3, 4)
    if rgb and len(levels) == 1 and is_slide(levels[0].shape[:-1]):
        levels += _reduced_copies(levels[0])
    keywords = {"name": path.stem, "rgb": rgb, "metadata": {PATH: str(path.absolute()), MATRIX: matrix}}
    if rgb and levels[0].ndim == 4:
        keywords["axis_labels"] = VIDEO_AXES
    if rgb and levels[0].dtype != np.uint8:
        from chromacut.images import Source

        # napari would scan a lazy stack for its range, or show 12-bit values as nearly black.
        keywords["contrast_limits"] = (0, Source(levels[-1]).white_level)
    return levels if len(levels) > 1 else levels[0], keywords, "image"


def _reduced_copies(slide: Any) -> list[Any]:
    """A pyramid for a slide that has none, which napari would load whole. A lone one's top is read now."""
    import dask.array as da

    chunks = (1,) * (slide.ndim - 3) + (TILE, TILE, -1)
    whole = da.from_array(
        slide, chunks, name=False, asarray=True, meta=np.empty((0,) * slide.ndim, slide.dtype)
    )
    steps = pyramid_steps(slide.shape[-3:-1])[1:]
    copies = [whole[..., ::step, ::step, :] for step in steps]
    return [*copies[:-1], slide[:: steps[-1], :: steps[-1]]] if slide.ndim == 3 else copies


def add_layer_data(viewer: ViewerModel, layer_data: LayerData) -> Image:
    """Add what `read_layer_data` gave, and show the whole of its first frame."""
    data, keywords, _ = layer_data
    _prepare(viewer)
    layer = viewer.add_image(data, **keywords)
    viewer.dims.set_point(range(viewer.dims.ndim - 2), [0] * (viewer.dims.ndim - 2))
    viewer.reset_view()
    return layer


def _prepare(viewer: ViewerModel) -> None:
    flatten(viewer)
    keep_flat(viewer)
