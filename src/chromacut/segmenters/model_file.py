"""What a model file holds, and under which names."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from chromacut.archive import File, Format, expect, expect_array
from chromacut.grid import LARGEST_CELL
from chromacut.limits import MAX_CLASSES, MAX_LABEL_VALUE, MAX_SEED_FRAMES
from chromacut.seeds import Record, Seeds
from chromacut.seeds.surroundings import FEATURES

FORMAT = Format("model", 1)
_ARRAYS = [field.name for field in fields(Record) if field.type is np.ndarray]
_FACTS: dict[str, Any] = {field.name: field.type for field in fields(Record) if field.name not in _ARRAYS}


class Contents(NamedTuple):
    """All that affects a model's results, and the seeds that let it be refined."""

    method: str
    settings: dict[str, Any]
    classes: np.ndarray
    seeds: Seeds
    learned: dict[str, np.ndarray]


def write(file: File, contents: Contents, overwrite: bool) -> None:
    """Write a model file."""
    records = contents.seeds.records
    header = {
        "method": contents.method,
        "settings": contents.settings,
        "classes": contents.classes.tolist(),
        "learned": sorted(contents.learned),
        "records": [{name: getattr(record, name) for name in _FACTS} for record in records],
    }
    arrays = {f"learned/{name}": np.asarray(contents.learned[name]) for name in sorted(contents.learned)}
    for number, record in enumerate(records):
        arrays |= {f"seeds/{number}/{name}": getattr(record, name) for name in _ARRAYS}
    FORMAT.write(file, header, arrays, overwrite)


def parse(header: dict[str, Any], array: Callable[[str], np.ndarray]) -> Contents:
    """The contents of a file that ``FORMAT.read`` has opened."""
    classes = np.array(header["classes"], np.int64)
    expect(2 <= len(classes) <= MAX_CLASSES + 1 and classes[-1] <= MAX_LABEL_VALUE, "classes")
    expect(classes.ndim == 1 and classes[0] == 0 and all(np.diff(classes) > 0), "classes")
    expect(len(header["records"]) <= MAX_SEED_FRAMES, "number of frames")
    learned = {name: array(f"learned/{name}") for name in dict.fromkeys(header["learned"])}
    records = [
        _record(facts, {name: array(f"seeds/{number}/{name}") for name in _ARRAYS})
        for number, facts in enumerate(header["records"])
    ]
    return Contents(header["method"], header["settings"], classes, Seeds(tuple(records)), learned)


def _record(facts: dict[str, Any], arrays: dict[str, Any]) -> Record:
    record = Record(
        **arrays, **{n: TypeAdapter(kind).validate_python(facts[n]) for n, kind in _FACTS.items()}
    )
    count = len(record.colors)
    expect_array(record.colors, np.float32, count, 3)
    expect_array(record.classes, np.int32, count)
    expect_array(record.strokes, np.int32, count)
    expect_array(record.folds, np.uint8, count)
    expect_array(record.surroundings, np.float16, None, FEATURES)
    expect(len(record.surroundings) <= count, "surroundings")
    expect_array(np.nan_to_num(record.scene), np.float32, None, None, 3)
    for colors in (record.colors, record.scene):
        expect(not np.any((colors < 0) | (colors > 1)), "colours")
    expect(min(record.cell, *record.shape) > 0 and record.cell <= LARGEST_CELL, "size")
    expect(record.white_level > 0 and np.all((record.strokes >= 0) & (record.strokes < count)), "seeds")
    return record
