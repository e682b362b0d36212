"""The table of objects: a row for each object in each frame."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Frame, Source, as_source
from chromacut.images.layout import plain_array
from chromacut.io.lazy import Progress, label_planes, source_frames
from chromacut.kernels.objects import CLASS
from chromacut.measuring.linking import Linker
from chromacut.measuring.objects import color_columns, find_objects, shape_columns
from chromacut.pipeline import map_ahead

if TYPE_CHECKING:
    import pandas as pd


def measure(
    labels: Any,
    image: Any = None,
    times: Any = None,
    scale: Any = None,
    *,
    frames: range | None = None,
    class_names: Mapping[int, str] | None = None,
    by_value: bool = False,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """Measure every object in every frame. An object is a connected patch of one label value.

    Parameters
    ----------
    labels : array-like or iterator
        (..., H, W) integers, 0 for background, which may be lazy; or the labels of each of ``frames`` in
        turn, as `track` yields them.
    image : array-like, optional
        The image or stack that was labelled, for mean colours.
    times : (T,) float, optional
        Each frame's time. By default a video's own, or else the frame's number.
    scale : float or (float, float), optional
        A pixel's height and width.
    frames : range, optional
        The frames to measure.
    class_names : mapping, optional
        Names by label value, for a ``class_name`` column.
    by_value : bool
        Take all pixels of one value as one object with that value as its identity, as suits `track`.
    progress : callable, optional
        Called with the frames done and their total. Raise an exception from it to cancel.

    Returns
    -------
    DataFrame
        ``frame, time, class, id, area, centroid_y, centroid_x, top, left, bottom, right, orientation,
        major_axis, minor_axis`` and, with an image, ``red, green, blue``.

    Examples
    --------
    >>> labels = np.zeros((2, 9, 9), np.uint8)
    >>> labels[0, :2, :3] = labels[1, 1:3, 1:4] = 2
    >>> measure(labels)[["frame", "id", "area", "centroid_x"]].values.tolist()
    [[0.0, 1.0, 6.0, 1.0], [1.0, 1.0, 6.0, 2.0]]
    """
    source = None if image is None else as_source(image)
    if source is None or not isinstance(labels, Iterator):
        labels = plain_array(list(labels) if isinstance(labels, Iterator) else labels)
        check_labels(labels, source)
    leading = tuple(labels.shape[:-2]) if source is None else source.leading
    count = math.prod(leading)
    frames = checked_frames(frames, count)
    rows = Rows(leading, frame_times(source, times, count), scale, by_value, source is not None)
    pixels: Iterable[Frame | None] = repeat(None) if source is None else source_frames(source, frames)
    pairs = zip(each_plane(labels, source, frames), pixels, strict=False)
    with closing(map_ahead(lambda pair: find_objects(*pair, by_value), pairs)) as objects:
        return tabulate(objects, rows, frames, class_names, progress)


def tabulate(
    objects: Iterable[np.ndarray],
    rows: "Rows",
    frames: range,
    class_names: Mapping[int, str] | None,
    progress: Progress | None,
) -> "pd.DataFrame":
    """The table, from what `find_objects` gives for each of ``frames``."""
    import pandas as pd

    parts = []
    for number, sums in zip(frames, objects, strict=True):
        parts.append(rows.columns(number, sums))
        if progress:
            progress(len(parts), len(frames))
    table = pd.DataFrame(
        {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    )
    if class_names:
        names = {value: class_name(class_names, value) for value in table["class"].unique()}
        table.insert(3, "class_name", table["class"].map(names))
    return table


class Rows:
    """Turns the objects of successive frames into columns of the table."""

    def __init__(
        self, leading: tuple[int, ...], times: np.ndarray, scale: Any, by_value: bool, colors: bool
    ) -> None:
        self.times, self.scale = times, pixel_size(scale)
        self._by_value, self._colors = by_value, colors
        # With several leading axes, the step from the end of the last one back to its start is no motion.
        self._run_length = leading[-1] if leading else 1
        self._run, self._linker = 0, Linker()

    def columns(self, number: int, sums: np.ndarray) -> dict[str, np.ndarray]:
        """The rows of one frame, from `find_objects`."""
        if number // self._run_length != self._run:
            self._run = number // self._run_length
            self._linker.forget()
        classes = sums[:, CLASS].astype(np.int64)
        return {
            "frame": np.full(len(sums), number),
            "time": np.full(len(sums), self.times[number]),
            "class": classes,
            "id": classes if self._by_value else self._linker.link(sums),
            **shape_columns(sums, self.scale),
            **(color_columns(sums) if self._colors else {}),
        }


def class_name(names: Mapping[int, str], value: int) -> str:
    """A class's name, or a plain one."""
    return names.get(value) or f"Class {value}"


def check_labels(labels: Any, source: Source | None) -> None:
    """Refuse labels that are empty or do not lie over their image."""
    shape = tuple(labels.shape)
    if len(shape) < 2 or 0 in shape:
        raise ChromacutError(f"Labels of shape {shape} are not a picture. Pass (H, W) or (T, H, W) labels.")
    if source is not None and (shape[-2:] != source.frame_shape or math.prod(shape[:-2]) != len(source)):
        raise ChromacutError(
            f"The labels have shape {shape}, but the image has shape {source.leading + source.frame_shape}. "
            "Use the image that these labels were made from."
        )


def each_plane(labels: Any, source: Source | None, frames: range) -> Iterator[Any]:
    """The 2-D labels of ``frames``, from an array of all frames or an iterable of just those."""
    planes = label_planes(labels, frames) if hasattr(labels, "shape") else iter(labels)
    for number in frames:
        plane = next(planes, None)
        if plane is None or (source and tuple(plane.shape) != source.frame_shape):
            raise ChromacutError(f"There are no labels of the image's shape for frame {number}.")
        yield plane


def checked_frames(frames: range | slice | None, count: int) -> range:
    """Some of ``count`` frames, in order; all by default. A slice is cut to fit, as in Python."""
    chosen = frames if isinstance(frames, range) else range(count)[frames or slice(None)]
    if not chosen or chosen.step < 0 or chosen[0] < 0 or chosen[-1] >= count:
        raise ChromacutError(
            f"The frames asked for are not among 0 to {count - 1}. Give a rising range of those."
        )
    return chosen


def frame_times(source: Source | None, times: Any, count: int) -> np.ndarray:
    """Each frame's time: as given, or a video's own, or else its number."""
    times = getattr(getattr(source, "data", None), "times", range(count)) if times is None else times
    if np.shape(times) != (count,):
        raise ChromacutError(f"There are {count} frames but {np.size(times)} times. Give one for each frame.")
    return np.asarray(times, float)


def pixel_size(scale: Any) -> tuple[float, float]:
    """A pixel's height and width, from None, a number, or a layer's scale."""
    sizes = np.atleast_1d(np.asarray(1 if scale is None else scale, float))[-2:]
    if sizes.ndim != 1 or not sizes.size or not np.all(np.isfinite(sizes) & (sizes > 0)):
        raise ChromacutError(f"A scale of {scale} is impossible. Give a pixel's height and width, above 0.")
    return float(sizes[0]), float(sizes[-1])
