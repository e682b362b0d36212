"""Find a colour injection from seeds, and apply one to an image."""

from functools import partial
from typing import Any

import numpy as np

from chromacut.color.injection import HUE_WEIGHT, Injection, hardest_pair, search
from chromacut.errors import ChromacutError
from chromacut.images import ALL, Frame, as_source
from chromacut.images.lazy import lazy_map
from chromacut.limits import MAX_RESULT_BYTES
from chromacut.seeds import Seeds


def find_injection(seeds: Seeds, *, hue_weight: float = HUE_WEIGHT) -> Injection:
    """The RGB vector that best pulls object and background apart in hue and saturation.

    With several classes, it is found for the two that are hardest to tell apart.

    Parameters
    ----------
    hue_weight : float
        The paper's k, from 0 to 1: how much hue counts against saturation.

    Examples
    --------
    >>> import chromacut as cc
    >>> found = find_injection(Seeds.from_labels(*cc.samples.photograph()))
    >>> found.fisher_after >= found.fisher_before
    True
    """
    if not 0 <= hue_weight <= 1:
        raise ChromacutError(f"A hue_weight of {hue_weight} is impossible. Give one from 0 to 1.")
    return search(*separated_classes(seeds), hue_weight)


def separated_classes(seeds: Seeds) -> tuple[np.ndarray, np.ndarray]:
    """The colours of the two classes that `find_injection` separates: the object, then the background."""
    seeds = seeds.complete()
    classes = [seeds.colors[seeds.classes == value] for value in seeds.values]
    first, second = hardest_pair(classes)
    return classes[first], classes[second]


def inject(
    image: Any, vector: np.typing.ArrayLike, *, clip: bool = False, white_level: float | None = None
) -> Any:
    """Add an RGB ``vector`` to every pixel of an image or a stack.

    Returns
    -------
    float32 array, shape (..., H, W, 3)
        White is 1, and transparent pixels are NaN. Values may leave 0..1 unless ``clip``, which is for
        display. It is a lazy dask array for a slide, and for a stack that is not a NumPy array.
    """
    source, shift = as_source(image, white_level), np.asarray(vector, np.float32)
    if shift.shape != (3,):
        raise ChromacutError(f"The vector has shape {shift.shape}. Give three numbers: red, green and blue.")

    if not source.leading and not (frame := source.frame()).tiled:
        return _injected(frame, shift, clip, ALL, ALL)
    lazy = lazy_map(source, lambda frame: partial(_injected, frame, shift, clip), np.float32, (3,))
    held = isinstance(source.data, np.ndarray) and lazy.nbytes <= MAX_RESULT_BYTES
    return lazy.compute() if source.leading and held else lazy


def _injected(frame: Frame, vector: np.ndarray, clip: bool, rows: slice, cols: slice) -> np.ndarray:
    colors = frame.colors(frame.stored(rows, cols))
    # Whole rows at a time: NumPy is slow over an axis of three.
    colors.reshape(len(colors), -1)[:] += np.tile(vector, colors.shape[1])
    return np.clip(colors, 0, 1, out=colors) if clip else colors
