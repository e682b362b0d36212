"""Array-likes for layers that must not hold a whole stack."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from chromacut.io.lazy import LazyStack, full_key


class LazyFrames(LazyStack):
    """Frames on any number of leading axes, made when they are asked for.

    Parameters
    ----------
    read
        Gives a frame from its number, which counts through all leading axes.
    leading, frame_shape
        The shapes of the leading axes and of one frame.
    dtype
        The frames' type.
    """

    def __init__(
        self,
        read: Callable[[int], np.ndarray],
        leading: tuple[int, ...],
        frame_shape: tuple[int, ...],
        dtype: DTypeLike,
    ) -> None:
        self.read = read
        self.leading, self.frame_shape = leading, frame_shape
        self.shape = (*leading, *frame_shape)
        self.dtype = np.dtype(dtype)

    def __getitem__(self, key: Any) -> np.ndarray:
        return super().__getitem__(key) if self.leading else self.read(0)[key]

    def _frame(self, number: int) -> Any:
        if len(self.leading) <= 1:
            return self.read(number) if self.leading else self[number]
        inner = self.leading[1:]
        first = number * math.prod(inner)
        return LazyFrames(lambda index: self.read(first + index), inner, self.frame_shape, self.dtype)


class PaintedFrames(LazyFrames):
    """A stack of labels to paint on, in which only painted frames take memory.

    Attributes
    ----------
    edits : dict
        How many times each painted frame has been written to.
    """

    def __init__(self, leading: tuple[int, ...], frame_shape: tuple[int, ...], dtype: DTypeLike) -> None:
        super().__init__(self._read, leading, frame_shape, dtype)
        self.edits: dict[int, int] = {}
        self._planes: dict[int, np.ndarray] = {}

    def __setitem__(self, key: Any, values: Any) -> None:
        parts = full_key(key, self.ndim)
        numbers = np.arange(math.prod(self.leading)).reshape(self.leading)[tuple(parts[: len(self.leading)])]
        within = parts[len(self.leading) :]
        if all(isinstance(part, np.ndarray) for part in within):
            # Single pixels, as napari's brush lists them before version 0.10.
            numbers, values, *within = np.broadcast_arrays(numbers, values, *within)
            for number in np.unique(numbers):
                here = numbers == number
                self._write(int(number), [axis[here] for axis in within], values[here])
            return
        shape = numbers.shape + np.broadcast_to(0, self.frame_shape)[tuple(within)].shape
        for place, number in np.ndenumerate(numbers):
            self._write(int(number), within, np.broadcast_to(values, shape)[place])

    def _read(self, number: int) -> np.ndarray:
        return self._planes[number] if number in self._planes else np.zeros(self.frame_shape, self.dtype)

    def _write(self, number: int, within: list[Any], values: np.ndarray) -> None:
        self._planes.setdefault(number, self._read(number))[tuple(within)] = values
        self.edits[number] = self.edits.get(number, 0) + 1


def blank_labels(leading: tuple[int, ...], frame_shape: tuple[int, ...], dtype: DTypeLike = np.uint8) -> Any:
    """Empty labels to paint on, which cost nothing however long the stack."""
    return PaintedFrames(leading, frame_shape, dtype) if leading else np.zeros(frame_shape, dtype)
