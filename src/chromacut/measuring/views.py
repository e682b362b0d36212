"""The table of objects seen in other ways: as totals, as labels and as tracks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.io.lazy import LazyStack, label_planes
from chromacut.kernels.components import paint
from chromacut.measuring.objects import number_objects
from chromacut.measuring.table import pixel_size

if TYPE_CHECKING:
    import pandas as pd


def class_totals(
    table: "pd.DataFrame", frames: Sequence[int] | None = None, times: Any = None
) -> "pd.DataFrame":
    """The number of objects and their area, for each frame and class.

    Parameters
    ----------
    table : DataFrame
        From `measure`.
    frames : sequence of int, optional
        The frames to list. By default those with any object.
    times : (T,) float, optional
        The times of all frames of the stack, which the table lacks for frames with no object.

    Returns
    -------
    DataFrame
        ``frame, time, class, count, area``, with zeros where a class is absent.
    """
    import pandas as pd

    listed = np.unique(table["frame"]) if frames is None else frames
    grid = pd.MultiIndex.from_product([listed, np.unique(table["class"])], names=["frame", "class"])
    totals = table.groupby(["frame", "class"])["area"].agg(count="size", area="sum")
    totals = totals.reindex(grid, fill_value=0).reset_index()
    known = table.groupby("frame")["time"].first() if times is None else pd.Series(times)
    totals.insert(1, "time", totals["frame"].map(known))
    if "class_name" in table:
        totals.insert(3, "class_name", totals["class"].map(table.groupby("class")["class_name"].first()))
    return totals


def tracks_data(table: "pd.DataFrame", scale: Any = None) -> np.ndarray:
    """(N, 4) ``id, frame, y, x`` for napari's Tracks layer; in pixels, if ``scale`` is the table's own."""
    rows = table.sort_values(["id", "frame"])[["id", "frame", "centroid_y", "centroid_x"]]
    return rows.to_numpy(float) / (1, 1, *pixel_size(scale))


def instance_labels(labels: Any, table: "pd.DataFrame", *, by_value: bool = False) -> Any:
    """Uint32 labels in which each object has its ``id``: lazy for a stack.

    ``table`` is what `measure` gave for these labels, with no row dropped. Frames that it lacks are empty.
    """
    instances = _Instances(labels, table, by_value)
    return instances if len(labels.shape) > 2 else instances.plane(0)


class _Instances(LazyStack):
    def __init__(self, labels: Any, table: "pd.DataFrame", by_value: bool) -> None:
        self.shape, self.dtype = tuple(labels.shape), np.dtype(np.uint32)
        self._labels, self._by_value = labels, by_value
        table = table.sort_index()
        self._frames, self._ids = table["frame"].to_numpy(), table["id"].to_numpy()

    def _frame(self, number: int) -> np.ndarray:
        count = int(np.prod(self.shape[1:-2]))
        planes = [self.plane(number * count + inner) for inner in range(count)]
        return planes[0].reshape(self.shape[1:]) if count == 1 else np.reshape(planes, self.shape[1:])

    def plane(self, number: int) -> np.ndarray:
        out = np.zeros(self.shape[-2:], self.dtype)
        ids = self._ids[slice(*np.searchsorted(self._frames, [number, number + 1]))]
        if len(ids):
            runs, objects, count = number_objects(
                next(label_planes(self._labels, range(number, number + 1)))[:]
            )
            if not self._by_value and count != len(ids):
                raise ChromacutError(
                    f"The labels of frame {number} are not those in the table. Measure again."
                )
            paint(out, runs, runs.value if self._by_value else ids[objects])
        return out
