"""Anything that is computed from each frame of a source, as a lazy dask array."""

import secrets
from collections.abc import Callable
from typing import Any

import numpy as np

from chromacut.images.frame import TILE, Frame
from chromacut.images.source import Source

Windows = Callable[[slice, slice], np.ndarray]


def lazy_map(
    source: Source,
    on_frame: Callable[[Frame], Windows],
    dtype: np.typing.DTypeLike,
    channels: tuple[int, ...] = (),
) -> Any:
    """An array (..., H, W, *channels) of ``on_frame(frame)(rows, cols)``, a chunk to a frame or a tile."""
    import dask.array as da
    from dask.array.core import normalize_chunks

    shape = (*source.leading, *source.frame_shape, *channels)
    tile = (TILE, TILE) if source.tiled else source.frame_shape
    return da.map_blocks(
        _Block(source, on_frame, tile),
        chunks=normalize_chunks((*(1 for _ in source.leading), *tile, *channels), shape),
        meta=np.empty((0,) * len(shape), dtype),
        # napari's cache is global, and would serve another model's results under a name used before.
        name=f"chromacut-{secrets.token_hex(16)}",
    )


class _Block:
    """Computes one chunk."""

    def __init__(self, source: Source, on_frame: Callable[[Frame], Windows], tile: tuple[int, int]) -> None:
        self._source, self._on_frame, self._tile = source, on_frame, tile
        self._slides: dict[tuple[int, ...], Windows] = {}

    def __call__(self, block_id: tuple[int, ...]) -> np.ndarray:
        axes = len(self._source.leading)
        position = block_id[:axes]
        windows = self._slides.get(position)
        if windows is None:
            frame = self._source.frame(position)
            windows = self._on_frame(frame)
            if frame.tiled:
                # Adapting to a slide reads all of it, so its tiles share that.
                self._slides[position] = windows
        rows, cols = (
            slice(i * size, (i + 1) * size) for i, size in zip(block_id[axes:], self._tile, strict=False)
        )
        return windows(rows, cols)[(None,) * axes]
