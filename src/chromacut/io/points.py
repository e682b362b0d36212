"""Points as napari saves them in CSV: columns ``index``, ``axis-0``, ``axis-1``, ..., then the features."""

import csv
import math
import re
from itertools import count
from pathlib import Path
from unicodedata import normalize

import numpy as np

from chromacut.errors import ChromacutError

CLASS_COLUMNS = ("class", "classes", "label", "labels")
FIRST_CLASS = 2
DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")
REMEDY = "Save the Points layer from napari as CSV again."


def read_points(path: Path, background: int, names: dict[int, str]) -> tuple[np.ndarray, np.ndarray]:
    """(N, axes) coordinates and (N,) classes.

    Classes are in the column with a name like "class", or else in the only feature. A name that is not
    yet in ``names`` is added there, with the least free value. With no feature, every point is of class 2.
    """
    columns = _read_columns(path)
    axes = [name for name in (f"axis-{axis}" for axis in range(len(columns))) if name in columns]
    if "shape-type" in columns:
        raise ChromacutError(
            f"{path.name} holds shapes, which lose their classes in CSV. Convert them to labels."
        )
    if len(axes) < 2:
        raise ChromacutError(
            f"The first line of {path.name} should be like index,axis-0,axis-1,class. {REMEDY}"
        )
    points = np.array([[_number(path, *cell) for cell in columns[axis].items()] for axis in axes]).T
    for cell in columns.get("index", {}).items():
        _number(path, *cell)  # a row of totals is no point
    features = [name for name in columns if name not in (*axes, "index", "")]
    chosen = [name for name in features if name in CLASS_COLUMNS] or features
    if len(chosen) > 1:
        raise ChromacutError(
            f'The classes in {path.name} could be {" or ".join(chosen)}. Name one column "class".'
        )
    if not chosen:
        return points, np.full(len(points), FIRST_CLASS)
    return points, _classes(path, columns[chosen[0]], background, names)


def _read_columns(path: Path) -> dict[str, dict[int, str]]:
    """Cells by column name and line number."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            # A spreadsheet saves with the separator of its locale, and the header holds no other.
            separator = max(",;\t", key=file.readline().count)
            file.seek(0)
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
            lines = [(reader.line_num, [normalize("NFKC", cell).strip() for cell in row]) for row in reader]
    except (UnicodeError, csv.Error):
        raise ChromacutError(f"{path.name} is not CSV in UTF-8. {REMEDY}") from None
    if separator != ",":
        lines = [(line, [DECIMAL_COMMA.sub(r"\1.\2", cell) for cell in row]) for line, row in lines]
    rows = {line: row for line, row in lines if any(row)}
    if len(rows) < 2:
        raise ChromacutError(f"{path.name} holds no points. {REMEDY}")
    names = [name.casefold() for name in rows.pop(min(rows))]
    for line, row in rows.items():
        if "axis-0" in names and len(row) != len(names):
            raise ChromacutError(
                f"Line {line} of {path.name} has {len(row)} cells, not {len(names)}. {REMEDY}"
            )
    return {
        name: {line: "".join(row[place : place + 1]) for line, row in rows.items()}
        for place, name in enumerate(names)
    }


def _number(path: Path, line: int, cell: str) -> float:
    try:
        if math.isfinite(float(cell)):
            return float(cell)
    except ValueError:
        pass
    raise ChromacutError(
        f"Line {line} of {path.name} has {cell!r} where a number like 12.5 belongs. {REMEDY}"
    )


def _classes(path: Path, cells: dict[int, str], background: int, names: dict[int, str]) -> np.ndarray:
    if any(re.fullmatch(r"[\d\s.,'+-]*|nan", cell) for cell in cells.values()):
        return np.array([_number(path, *cell) for cell in cells.items()])
    values = {name.casefold(): value for value, name in names.items()} | {"background": background}
    for cell in cells.values():
        if cell.casefold() not in values:
            value = next(free for free in count(FIRST_CLASS) if free not in values.values())
            values[cell.casefold()], names[value] = value, cell
    return np.array([values[cell.casefold()] for cell in cells.values()])
