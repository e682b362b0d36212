"""Write tables as CSV in which text stays text."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from chromacut.files import check_suffix, new_file, writing
from chromacut.kernels.printing import print_rows

TABLE_SUFFIXES = (".csv",)
ROWS_AT_ONCE = 2**14
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
# What a spreadsheet would run as a formula, or turn into a number, a date, a truth value or an error.
NOT_READ_AS_TEXT = re.compile(
    rf"[\t\r'].*|\s*([=+\-@#].*|true\s*|false\s*|(?=.*\d)([\d\s.,:/%$€£()+-]|(?<=\d)[et]|[ap]m|{_MONTH})+)",
    re.IGNORECASE | re.DOTALL,
)


class Text(NamedTuple):
    """A column of text: ``choices[codes]``."""

    codes: Any
    choices: Sequence[str]


def write_table(path: str | PathLike[str], table: Any, *, overwrite: bool = False) -> None:
    """Save a DataFrame as CSV, whole or not at all.

    Text that a spreadsheet would take for a formula, a number or a date gets an apostrophe before it.
    """
    path = Path(path)
    check_suffix(path, TABLE_SUFFIXES)
    columns = {str(name): _column(table[name]) for name in table.columns}
    with writing(), new_file(path, overwrite) as hidden, hidden.open("wb") as file:
        append_rows(file, columns, len(table))


def _column(series: Any) -> Any:
    if series.dtype.kind in "iuf":
        return series.to_numpy(float)
    codes, choices = series.factorize()
    return Text(codes + 1, ["", *map(str, choices)])


def append_rows(file: BinaryIO, columns: Mapping[str, Any], count: int) -> None:
    """Add ``count`` rows, after a header if the file is empty. A column is numbers, one number, or `Text`."""
    if not file.tell():
        file.write(
            b",".join(name.encode() if name.isidentifier() else _cell(name) for name in columns) + b"\n"
        )
    cells: list[bytes] = []
    numbers = []
    for column in columns.values():
        numbers.append(np.add(column.codes, len(cells)) if isinstance(column, Text) else column)
        cells += map(_cell, column.choices) if isinstance(column, Text) else []
    is_text = np.array([isinstance(column, Text) for column in columns.values()])
    text, edges = np.frombuffer(b"".join(cells), np.uint8), np.cumsum([0, *map(len, cells)])
    for start in range(0, count, ROWS_AT_ONCE):
        values = np.empty((min(ROWS_AT_ONCE, count - start), len(numbers)), order="F")
        for place, column in enumerate(numbers):
            values[:, place] = column[start : start + ROWS_AT_ONCE] if np.ndim(column) else column
        file.write(print_rows(values, is_text, text, edges))


def _cell(text: str) -> bytes:
    guarded = "'" + text if NOT_READ_AS_TEXT.fullmatch(text) else text
    return ('"' + guarded.replace('"', '""') + '"').encode(errors="backslashreplace")
