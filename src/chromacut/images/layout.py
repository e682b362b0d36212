"""Find the array inside what a user passes, and its channel axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chromacut.errors import ChromacutError

CHANNEL_NAMES = {"c", "ch", "channel", "channels", "band", "bands", "rgb", "rgba", "color", "colour"}


def plain_array(data: Any) -> Any:
    """Something with a shape, a dtype and NumPy's slicing, as lazy as ``data`` is."""
    if hasattr(data, "getbands"):
        # A Pillow image, which may hold palette indices or CMYK.
        return np.asarray(data.convert("RGBA") if data.mode in ("P", "PA", "CMYK", "YCbCr") else data)
    if isinstance(data, Sequence) and len(data) and hasattr(data[0], "shape"):
        return _join(data)
    return data if hasattr(data, "shape") and hasattr(data, "dtype") else np.asarray(data)


def _join(arrays: Sequence) -> Any:
    """The finest level of a multiscale image, or a stack of equal frames or channels."""
    sizes = [np.prod(array.shape) for array in arrays]
    if hasattr(arrays, "shapes") or (len(arrays) > 1 and all(np.diff(sizes) < 0)):
        return arrays[0]
    if len({array.shape for array in arrays}) > 1:
        raise ChromacutError("The images in this list differ in size. Pass them one at a time.")
    if all(isinstance(array, np.ndarray) for array in arrays):
        return np.stack(arrays)
    import dask.array as da

    return da.stack([da.asarray(array) for array in arrays])


def find_channel_axis(data: Any, given: int | None) -> int:
    """The axis of ``data`` that holds red, green, blue and perhaps alpha."""
    shape = tuple(data.shape)
    named = [
        axis for axis, name in enumerate(getattr(data, "dims", ())) if str(name).lower() in CHANNEL_NAMES
    ]
    axis = named[0] if given is None and named else given
    if axis is None:
        return _guess_channel_axis(shape)
    if len(shape) < 3 or not -len(shape) <= axis < len(shape) or shape[axis] not in (3, 4):
        raise ChromacutError(
            f"Axis {axis} of an image of shape {shape} does not hold 3 or 4 channels. "
            "Pick out three channels, and name their axis."
        )
    return axis % len(shape)


def _guess_channel_axis(shape: tuple[int, ...]) -> int:
    if len(shape) >= 3 and shape[-1] in (3, 4):
        return len(shape) - 1
    candidates = [axis for axis, size in enumerate(shape[:-2]) if size in (3, 4)]
    if not candidates:
        raise ChromacutError(
            f"This image, of shape {shape}, is grey or has no axis of three colour channels. "
            "chromacut segments by colour: give it the RGB image, or combine three channels into one."
        )
    if len(candidates) > 1 or shape[candidates[0]] == 4:
        # A fourth channel ahead of the pixels is as likely a fourth stain as it is transparency.
        raise ChromacutError(
            f"It is not clear which axis of an image of shape {shape} holds red, green and blue. "
            "Put the three colours on the last axis, or pass chromacut.Source(image, channel_axis=...)."
        )
    return candidates[0]
