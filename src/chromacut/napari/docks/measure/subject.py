"""What is measured: the live result or a Labels layer, with its image and its units."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from napari.layers import Image, Labels

from chromacut.images import Source
from chromacut.napari import layers
from chromacut.napari.applying import BY_VALUE
from chromacut.napari.classes import BACKGROUND
from chromacut.napari.picture import Picture
from chromacut.napari.results import Result
from chromacut.napari.state import State
from chromacut.segmenters.base import Segmenter


@dataclass(frozen=True, eq=False)
class Subject:
    """All that a worker needs to measure some labels.

    Attributes
    ----------
    layer : Image or Labels
        Where the labels lie: their own layer, or the image of the live result.
    result : Result or None
        The live result, if that is what is measured.
    labels : array-like
    source : Source or None
        The image, if it lies under the labels pixel for pixel.
    model : Segmenter or None
        The model by which each frame's fit is judged.
    names : dict
    by_value : bool
    scale : (float, float)
    times : (T,) array
    length_unit, area_unit, time_unit : str
        The last is empty if time is counted in frames.
    """

    layer: Image | Labels
    result: Result | None
    labels: Any
    source: Source | None
    model: Segmenter | None
    names: dict[int, str]
    by_value: bool
    scale: tuple[float, float]
    times: np.ndarray
    length_unit: str
    area_unit: str
    time_unit: str

    @property
    def leading(self) -> tuple[int, ...]:
        """The shape of the axes that count frames."""
        return tuple(self.labels.shape[:-2])

    def is_like(self, other: "Subject") -> bool:
        """Whether both would give the same table, unless the labels were painted on in between."""
        facts = ("result", "names", "by_value", "scale", "area_unit", "time_unit")
        same = all(getattr(self, fact) == getattr(other, fact) for fact in facts)
        return same and self.labels is other.labels and np.array_equal(self.times, other.times)


def subject_of(state: State, chosen: Labels | None, by_value: bool) -> Subject | None:
    """A Labels layer, or with None the live result if there is one."""
    result = state.result if chosen is None else None
    source: Source | None
    if result is not None:
        layer, labels, source = result.picture.layer, result.labels, result.picture.source
    elif chosen is not None:
        layer, labels, source = chosen, layers.finest(chosen), _image_under(chosen, state.picture)
    else:
        return None
    # The values of a stranger's labels have nothing to do with the classes in the Segment dock.
    is_ours = result is not None or BY_VALUE in layer.metadata
    names = {value: name for value, name in state.classes.names.items() if is_ours and value != BACKGROUND}
    times, time_unit = _times(layer, source, tuple(labels.shape[:-2]))
    down, across = layer.units[-2:]
    return Subject(
        layer=layer,
        result=result,
        labels=labels,
        source=source,
        model=state.model if is_ours and source is not None and len(source) > 1 else None,
        names=names,
        by_value=by_value,
        scale=(abs(float(layer.scale[-2])), abs(float(layer.scale[-1]))),
        times=times,
        length_unit=" or ".join(dict.fromkeys(map(_symbol, (down, across)))),
        area_unit=_symbol(down * across),
        time_unit=time_unit,
    )


def _image_under(layer: Labels, picture: Picture | None) -> Source | None:
    if picture is None or layers.finest(layer).shape != picture.source.leading + picture.source.frame_shape:
        return None
    matrix = picture.mapping(layer, working=False).matrix
    return picture.source if np.allclose(matrix, np.eye(*matrix.shape), atol=1e-6) else None


def _times(layer: Image | Labels, source: Source | None, leading: tuple[int, ...]) -> tuple[np.ndarray, str]:
    """A video's own times, or else the layer's along its one slider, or else the frames' numbers."""
    own = getattr(getattr(source, "data", None), "times", None)
    if own is not None:
        return np.asarray(own, float), "s"
    numbers = np.arange(math.prod(leading), dtype=float)
    if len(leading) == 1 and _symbol(layer.units[0]) != "px":
        return numbers * abs(layer.scale[0]), _symbol(layer.units[0])
    return numbers, ""


def _symbol(unit: Any) -> str:
    return f"{unit:~P}".replace("pixel", "px") or "px"
