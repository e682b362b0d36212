"""Stacks whose frames are made when they are asked for."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Frame, Source
from chromacut.images.frame import is_slide

# napari's 3-D button asks for a whole stack, and rolling its axes for a line of every frame.
# Ten seconds of 1080p are within this limit; an hour would take 670 GB.
MAX_BYTES_AT_ONCE = 2 << 30

# Called with the steps done and their total. An exception from it cancels the work.
Progress = Callable[[int, int], None]


def check_read_size(size: int) -> None:
    """Refuse to decode too many bytes in one go."""
    if size > MAX_BYTES_AT_ONCE:
        raise ChromacutError(
            f"Reading all this at once would decode {size / 1e9:,.1f} GB. "
            "Take a part, or loop over the frames; in napari, keep to the 2-D view of frames."
        )


def full_key(key: Any, ndim: int) -> list[Any]:
    """An index with no ellipsis, and a part for each axis."""
    parts = list(key) if isinstance(key, tuple) else [key]
    gap = next((place for place, part in enumerate(parts) if part is Ellipsis), len(parts))
    named = sum(part is not None and part is not Ellipsis for part in parts)
    parts[gap : gap + 1] = [slice(None)] * (ndim - named)
    return parts


class LazyStack:
    """A read-only array-like whose first axis counts frames.

    A subclass sets ``shape`` and ``dtype``, and gives ``_frame(number)``.
    """

    shape: tuple[int, ...]
    dtype: np.dtype

    def _frame(self, number: int) -> np.ndarray:
        raise NotImplementedError

    def frames(self, numbers: range) -> Iterator[np.ndarray]:
        """Yield the frames with these numbers, in the way that suits one pass."""
        return (self._frame(number) for number in numbers)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        return self.frames(range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: Any) -> np.ndarray:
        first, *rest = full_key(key, self.ndim)
        if isinstance(first, slice):
            return self._gather(range(len(self))[first], tuple(rest))
        if np.ndim(first) == 0:
            return self._frame(range(len(self))[operator.index(first)])[tuple(rest)]
        numbers, places = np.unique(np.arange(len(self))[first], return_inverse=True)
        return self._gather(numbers.tolist(), ())[(places, *rest)]

    def _gather(self, numbers: range | list[int], within: tuple[Any, ...]) -> np.ndarray:
        check_read_size(len(numbers) * math.prod(self.shape[1:]) * self.dtype.itemsize)
        part = np.broadcast_to(self.dtype.type(0), self.shape[1:])[within]
        result = np.empty((len(numbers), *np.shape(part)), self.dtype)
        for place, number in enumerate(numbers):
            result[place] = self._frame(number)[within]
        return result

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.shape} {self.dtype}>"


def source_frames(source: Source, numbers: range) -> Iterator[Frame]:
    """The frames of a source, read in the way that suits one pass."""
    if not isinstance(source.data, LazyStack) or len(source.leading) != 1 or source.channel_axis != 3:
        return (source.frame(number) for number in numbers)
    return (Source(pixels, source.white_level, 2).frame() for pixels in source.data.frames(numbers))


def label_planes(labels: Any, numbers: range) -> Iterator[Any]:
    """The 2-D labels with these numbers, counted over all leading axes. Those of a slide stay lazy."""
    leading = tuple(labels.shape[:-2])
    if isinstance(labels, LazyStack) and len(leading) == 1:
        return labels.frames(numbers)
    planes = (Plane(labels, tuple(map(int, np.unravel_index(number, leading)))) for number in numbers)
    return planes if is_slide(labels.shape) else (plane[:] for plane in planes)


class Plane:
    """The last two axes of an array-like at one position, of which only what is indexed is read."""

    def __init__(self, stack: Any, position: tuple[int, ...]) -> None:
        self._stack, self._position = stack, position
        self.shape, self.dtype = tuple(stack.shape[-2:]), stack.dtype

    def __getitem__(self, key: Any) -> np.ndarray:
        return np.asarray(self._stack[*self._position, *full_key(key, 2)])
