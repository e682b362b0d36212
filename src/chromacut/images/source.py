"""An image or a stack, with its axes and its white level settled once."""

import copy
import math
from collections.abc import Mapping
from functools import cached_property, partial
from os import PathLike
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images.frame import ALL, Frame, is_slide
from chromacut.images.layout import find_channel_axis, plain_array
from chromacut.limits import MAX_FRAME_PIXELS, check_limit

# Filters and resampling leave floats somewhat above white.
FLOAT_OVERSHOOT = 2
# The white level of a long stack is read from this many frames, evenly spread.
PROBED_FRAMES = 16
PROBED_PIXELS = 2**14


class Source:
    """A colour image or stack of any array type, read lazily.

    Parameters
    ----------
    data : array-like
        Shape (..., H, W, 3 or 4) or (..., 3, H, W); NumPy, dask, zarr, xarray or a video; or a list of
        multiscale levels, of frames or of three channels.
    white_level : float, optional
        The value of full white. By default the least of 1 (floats only), 255, 4095 and 65535 that
        holds the data.
    channel_axis : int, optional
        Needed only where the shape leaves it open.

    Examples
    --------
    >>> source = Source(np.zeros((5, 3, 40, 60), np.uint8))
    >>> source.leading, source.frame_shape, source.white_level
    ((5,), (40, 60), 255.0)
    """

    def __init__(self, data: Any, white_level: float | None = None, channel_axis: int | None = None) -> None:
        if isinstance(data, str | PathLike):
            raise ChromacutError(
                f"Expected an image, not the name {data}. Open it with chromacut.read_image."
            )
        self.data = plain_array(data)
        self.dtype = np.dtype(self.data.dtype)
        self.channel_axis = find_channel_axis(self.data, channel_axis)
        *leading, height, width = (int(n) for i, n in enumerate(self.data.shape) if i != self.channel_axis)
        self.leading, self.frame_shape = tuple(leading), (height, width)
        if self.dtype.kind not in "uif" or 0 in self.data.shape:
            raise ChromacutError(
                f"An array of {self.dtype} with shape {self.data.shape} holds no colours. "
                "Pass an image of integers or floats."
            )
        check_limit(height * width, MAX_FRAME_PIXELS, "pixels in a frame", "Crop or shrink the image.")
        self._given = _checked(
            getattr(self.data, "white_level", None) if white_level is None else white_level
        )
        self._trained: float | None = None

    @property
    def tiled(self) -> bool:
        """Whether frames are too large to hold, and are worked on in tiles."""
        return is_slide(self.frame_shape)

    def __len__(self) -> int:
        return math.prod(self.leading)

    @cached_property
    def white_level(self) -> float:
        """The value of full white, the same for every frame."""
        if self._given is not None:
            return self._given
        if self.dtype.itemsize == 1:
            return 255.0
        slack = FLOAT_OVERSHOOT if self.dtype.kind == "f" else 1
        levels = [1.0, 255.0, 4095.0, 65535.0][self.dtype.kind != "f" :]
        peak = float(self._probe.max(initial=0, where=np.isfinite(self._probe)))
        if self._trained is not None and peak <= self._trained * slack:
            return self._trained
        for level in levels:
            if peak <= level * slack:
                return level - _padding(self._probe, level)
        raise ChromacutError(
            f"The image's values reach {peak:g}, so it is not clear which value is white. "
            "Give that value as white_level."
        )

    @cached_property
    def _probe(self) -> np.ndarray:
        """The values on a sparse grid: a full pass would cost more than segmenting does."""
        grid = slice(None, None, max(1, math.isqrt(math.prod(self.frame_shape) // PROBED_PIXELS)))
        indices = np.unique(np.linspace(0, len(self) - 1, PROBED_FRAMES).round().astype(int))
        return np.concatenate([self._fetch(self.position(i), grid, grid)[..., :3].flatten() for i in indices])

    def trained_at(self, white_levels: Mapping[str, float]) -> "Source":
        """This source, read with a model's white level for its dtype, unless its values exceed that."""
        if self._given is not None or self.dtype.itemsize == 1 or self.dtype.name not in white_levels:
            return self
        if self._trained == white_levels[self.dtype.name]:
            return self
        _ = self._probe  # Read here, so that every model's copy shares it.
        source = copy.copy(self)
        source._trained = white_levels[self.dtype.name]
        source.__dict__.pop("white_level", None)
        return source

    def position(self, index: int | tuple[int, ...]) -> tuple[int, ...]:
        """A frame's indices on the leading axes, from those or from its number."""
        if isinstance(index, tuple):
            if len(index) == len(self.leading) and all(
                0 <= i < n for i, n in zip(index, self.leading, strict=True)
            ):
                return tuple(int(i) for i in index)
        elif 0 <= index < len(self):
            return tuple(int(i) for i in np.unravel_index(index, self.leading))
        raise ChromacutError(f"There is no frame {index}: the image has {len(self)}, counted from 0.")

    def frame(self, index: int | tuple[int, ...] = 0) -> Frame:
        """The frame with this number, or with these indices on the leading axes."""
        return Frame(partial(self._fetch, self.position(index)), self.frame_shape, self.white_level)

    def _fetch(self, position: tuple[int, ...], rows: slice, cols: slice) -> np.ndarray:
        key: list[int | slice] = [*position, rows, cols]
        key.insert(self.channel_axis, ALL)
        values = np.asarray(self.data[tuple(key)])
        axis = max(0, self.channel_axis - len(position))
        return values if axis == 2 else np.moveaxis(values, axis, 2)


def _padding(values: np.ndarray, level: float) -> int:
    """How far short of ``level`` white falls if these are 8-bit values that were shifted up to its depth."""
    spare = int(level) >> 8
    return spare if values.dtype.kind != "f" and not np.bitwise_or.reduce(values) & spare else 0


def _checked(white_level: float | None) -> float | None:
    if white_level is not None and not 0 < white_level < math.inf:
        raise ChromacutError(f"A white level of {white_level} is impossible. Give a number above 0.")
    return None if white_level is None else float(white_level)


def as_source(image: Any, white_level: float | None = None) -> Source:
    """``image`` as a `Source`, which it may be already."""
    if not isinstance(image, Source):
        return Source(image, white_level)
    return image if white_level is None else Source(image.data, white_level, image.channel_axis)


def as_frame(image: Any, white_level: float | None = None) -> Frame:
    """A single image as a `Frame`, which it may be already."""
    if isinstance(image, Frame):
        return image
    source = as_source(image, white_level)
    if len(source) > 1:
        raise ChromacutError(f"Expected one image, not a stack of {len(source)} frames. Pick one frame.")
    return source.frame()
