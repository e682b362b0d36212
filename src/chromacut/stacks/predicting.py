"""A model's labels for many frames: on demand, or in one pass."""

from collections.abc import Callable, Generator
from typing import Any

from chromacut.images import Frame
from chromacut.images.lazy import lazy_map
from chromacut.io.labels import packed
from chromacut.io.lazy import source_frames
from chromacut.measuring.table import checked_frames
from chromacut.pipeline import map_ahead
from chromacut.segmenters.base import Segmenter


def segment_stack(model: Segmenter, image: Any) -> Any:
    """Lazy labels for a video, a stack or a slide.

    Parameters
    ----------
    model : Segmenter
        A fitted model.
    image : array-like
        (..., H, W, 3), or any other form that `Source` takes.

    Returns
    -------
    dask array
        (..., H, W), with a chunk for each frame, or for each tile of a slide. Only what is asked for
        is computed, and it equals that part of ``model.predict(image)``.
    """
    return lazy_map(model.source(image), lambda frame: model.on(frame).labels, model.classes_.dtype)


def predict_frames(model: Segmenter, image: Any, frames: range | None = None) -> Generator[Any, None, None]:
    """Yield the labels of each frame in order, decoding and predicting a little ahead on other threads."""
    source = model.source(image)
    pixels = source_frames(source, checked_frames(frames, len(source)))
    return map_ahead(lambda frame: predict_frame(model, frame), pixels)


def predict_frame(model: Segmenter, frame: Frame, on_tile: Callable[[], None] = lambda: None) -> Any:
    """One frame's labels. Those of a slide are a Zarr array, compressed in memory."""
    if not frame.tiled:
        return model.predict(frame)
    labels, result = packed(frame.shape, model.classes_.dtype), model.on(frame)
    for tile, values in map_ahead(lambda tile: (tile, result.labels(*tile)), frame.tiles()):
        labels[tile] = values
        on_tile()
    return labels
