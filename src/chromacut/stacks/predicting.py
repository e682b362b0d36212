"""A model's labels for many frames: on demand, or in one pass."""

import uuid
from collections.abc import Callable, Generator
from threading import Lock
from typing import Any

import numpy as np

from chromacut.images import TILE, Frame, Source
from chromacut.images.frame import WHOLE_PIXELS
from chromacut.io.lazy import source_frames
from chromacut.measuring.objects import BAND_ROWS
from chromacut.measuring.table import checked_frames
from chromacut.pipeline import map_ahead
from chromacut.segmenters.base import Segmenter
from chromacut.segmenters.result import FrameResult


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
    import dask.array as da

    source = model.source(image)
    size = (TILE, TILE) if is_slide(source) else source.frame_shape
    chunks = da.core.normalize_chunks((1,) * len(source.leading) + size, source.leading + source.frame_shape)
    meta = np.empty((0,) * len(chunks), model.classes_.dtype)
    # napari's cache is keyed by the name, and would serve an earlier model's labels if it came again.
    return da.map_blocks(
        _Chunks(model, source), chunks=chunks, meta=meta, name=f"chromacut-{uuid.uuid4().hex}"
    )


class _Chunks:
    """Computes the chunks of `segment_stack`. A slide's tiles share one adaptation to it."""

    def __init__(self, model: Segmenter, source: Source) -> None:
        self._model, self._source = model, source
        self._lock = Lock()
        self._results: dict[tuple[int, ...], FrameResult] = {}

    def __call__(self, block_id: tuple[int, ...] = ()) -> np.ndarray:
        position = tuple(block_id[:-2])
        if is_slide(self._source):
            with self._lock:
                if position not in self._results:
                    self._results[position] = self._model.on(self._source.frame(position))
            labels = self._results[position].labels(*(slice(i * TILE, (i + 1) * TILE) for i in block_id[-2:]))
        else:
            labels = self._model.predict(self._source.frame(position))
        return labels[(None,) * len(position)]

    def __dask_tokenize__(self) -> str:
        """Or dask would pickle and hash the image."""
        return str(id(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Chunks, (self._model, self._source)


def is_slide(source: Source) -> bool:
    """Whether frames are too large to hold, and are worked on in tiles."""
    return source.frame_shape[0] * source.frame_shape[1] > WHOLE_PIXELS


def predict_frames(model: Segmenter, image: Any, frames: range | None = None) -> Generator[Any, None, None]:
    """Yield the labels of each frame in order, decoding and predicting a little ahead on other threads."""
    source = model.source(image)
    pixels = source_frames(source, checked_frames(frames, len(source)))
    return map_ahead(lambda frame: predict_frame(model, frame), pixels)


def predict_frame(model: Segmenter, frame: Frame, on_tile: Callable[[], None] = lambda: None) -> Any:
    """One frame's labels. Those of a slide are a Zarr array, compressed in memory."""
    if not frame.tiled:
        return model.predict(frame)
    import zarr

    labels = zarr.create_array({}, shape=frame.shape, chunks=(BAND_ROWS, TILE), dtype=model.classes_.dtype)
    result = model.on(frame)
    for tile, values in map_ahead(lambda tile: (tile, result.labels(*tile)), frame.tiles()):
        labels[tile] = values
        on_tile()
    return labels
