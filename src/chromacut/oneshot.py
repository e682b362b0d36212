"""From strokes to labels in one call."""

from typing import Any

import numpy as np

from chromacut.images import as_source
from chromacut.limits import check_result_size
from chromacut.seeds import Seeds
from chromacut.segmenters import METHODS


def segment(
    image: Any,
    strokes: Any,
    *,
    only_marked: bool = False,
    background: int = 1,
    white_level: float | None = None,
) -> np.ndarray:
    """Fit the default model to ``strokes`` and label ``image``.

    Parameters
    ----------
    image : array-like, shape (..., H, W, 3)
        An image or a stack, in any form that `Source` takes.
    strokes : array-like, shape (..., H, W), or dict of frame to (H, W)
        0 is unmarked, 1 is background and 2 upward are classes.
    only_marked : bool
        Find only the objects that were marked, not their look-alikes. In a stack they are followed.
    background : int
        The background's value in ``strokes``: 0 for a complete mask.
    white_level : float, optional
        The value of full white.

    Returns
    -------
    array, shape (..., H, W)
        0 for background, and each class's own value.

    Examples
    --------
    >>> import chromacut as cc
    >>> image, strokes = cc.samples.photograph()
    >>> np.unique(segment(image, strokes)).tolist()
    [0, 2]
    """
    source = as_source(image, white_level)
    if not only_marked:
        return (
            METHODS["auto"]().fit(Seeds.from_labels(source, strokes, background=background)).predict(source)
        )
    from chromacut import tracking

    if not source.leading:
        return tracking.cut_out(source, strokes, background=background)
    check_result_size((*source.leading, *source.frame_shape), np.uint8, "chromacut.track")
    frames = list(tracking.track(source, strokes, background=background))
    return np.stack(frames).reshape(*source.leading, *source.frame_shape)
