"""The tables of objects and of totals, written as frames arrive."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.io.tables import Text, append_rows
from chromacut.kernels.objects import AREA, CLASS
from chromacut.measuring.table import Rows, class_name, frame_times, pixel_size

AddRows = Callable[[int, Any], None]


class Tables:
    """Two CSV files, either of which may be None, that take the rows of one input after another."""

    def __init__(
        self,
        table: BinaryIO | None,
        totals: BinaryIO | None,
        class_names: Mapping[int, str],
        by_value: bool,
        scale: Any,
    ) -> None:
        self._table, self._totals = table, totals
        self._names, self._by_value, self._scale = class_names, by_value, pixel_size(scale)

    @contextmanager
    def of(self, source: Source, name: str, classes: Iterable[int] = ()) -> Iterator[AddRows]:
        """Yield a function that adds a frame, by its number and objects. A bad input leaves no rows.

        The totals list ``classes``, and any other class from the frame on which it first appears.
        """
        rows = Rows(source.leading, frame_times(source, None, len(source)), self._scale, self._by_value, True)
        listed = {int(value) for value in (*classes, *self._names) if value}
        paths = getattr(source.data, "paths", None)

        def add(number: int, sums: Any) -> None:
            file = f"{name}/{paths[number].name}" if paths else name
            if self._table:
                self._append(self._table, file, rows.columns(number, sums))
            if self._totals:
                listed.update(np.unique(sums[:, CLASS]).astype(int).tolist())
                totals = _totals(sums, np.array(sorted(listed)), rows.scale)
                self._append(self._totals, file, {"frame": number, "time": rows.times[number], **totals})

        starts = {file: file.tell() for file in (self._table, self._totals) if file}
        try:
            yield add
            for file in starts:
                file.flush()
        except ChromacutError:
            for file, start in starts.items():
                file.seek(start)
                file.truncate()
            raise

    def _append(self, table: BinaryIO, file: str, columns: dict[str, Any]) -> None:
        items = [("file", Text(0, [file])), *columns.items()]
        if self._names:
            values, codes = np.unique(columns["class"], return_inverse=True)
            names = Text(codes, [class_name(self._names, value) for value in values.tolist()])
            items.insert(list(columns).index("class") + 2, ("class_name", names))
        append_rows(table, dict(items), len(columns["class"]))


def _totals(sums: np.ndarray, classes: np.ndarray, scale: tuple[float, float]) -> dict[str, np.ndarray]:
    places = np.searchsorted(classes, sums[:, CLASS])
    area = np.bincount(places, sums[:, AREA], len(classes)) * scale[0] * scale[1]
    return {"class": classes, "count": np.bincount(places, minlength=len(classes)), "area": area}
