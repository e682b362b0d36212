"""A measurement as a chart, and as the columns of a table."""

from typing import Any

import numpy as np

from chromacut.napari.classes import class_color
from chromacut.napari.docks.measure.measuring import Measurement
from chromacut.napari.docks.measure.subject import Subject
from chromacut.napari.widgets.charts import (
    MOST_STEPS,
    RED,
    Chart,
    Color,
    Dots,
    Line,
    Mark,
    class_histograms,
    class_look,
    envelope,
)
from chromacut.napari.widgets.table import Column

QUANTITIES = {
    "Area of each class": ("totals", "area"),
    "Number of objects": ("totals", "count"),
    "Area of the largest objects": ("objects", "area"),
    "x of the largest objects": ("objects", "centroid_x"),
    "y of the largest objects": ("objects", "centroid_y"),
}
"""What can be plotted over time: the table, and its column."""

MOST_CURVES = 12
MOST_OBJECTS = 6
HISTOGRAM_BINS = 30
# A curve of no more frames than this gets a dot on each, or a lone frame would not show.
FEW_FRAMES = 12

# Each column's heading, the attribute of `Subject` that holds its unit, and its tooltip.
_COLUMNS = {
    "frame": ("Frame", "", "Counted from 0."),
    "time": ("Time", "time_unit", "Since the first frame."),
    "class_name": ("Class", "", "The name of the class."),
    "id": ("Id", "", "An object keeps its id from frame to frame."),
    "count": ("Objects", "", "How many objects the class has."),
    "area": ("Area", "area_unit", "The area that the pixels cover."),
    "centroid_y": ("y", "length_unit", "The centre, down from the top."),
    "centroid_x": ("x", "length_unit", "The centre, from the left."),
    "major_axis": ("Length", "length_unit", "The long axis of the ellipse that matches the object."),
    "minor_axis": ("Width", "length_unit", "The short axis of that ellipse."),
    "orientation": ("Tilt (rad)", "", "The angle of the long axis, anticlockwise from upright."),
    **{
        side: (side.title(), "length_unit", "A side of the box.")
        for side in ("top", "left", "bottom", "right")
    },
    **{name: (name.title(), "", "The mean, in the image's values.") for name in ("red", "green", "blue")},
    "class": ("Label", "", "The value in the labels."),
}


def heading(subject: Subject, name: str) -> str:
    """A column's name for people, with its unit."""
    title, unit, _ = _COLUMNS[name]
    return f"{title} ({getattr(subject, unit)})" if getattr(subject, unit, "") else title


def table_columns(subject: Subject, table: Any) -> dict[str, Column]:
    """The columns worth showing, the most telling first. Nothing is copied."""
    needless = {"frame", "time"} if len(subject.times) == 1 else set() if subject.time_unit else {"time"}
    order = (
        list(_COLUMNS)
        if "class_name" in table
        else sorted(_COLUMNS, key=lambda name: name not in ("frame", "time", "class"))
    )
    return {
        heading(subject, name): Column(table[name].array, _COLUMNS[name][2], _style(subject, name))
        for name in order
        if name in table and name not in needless
    }


def _style(subject: Subject, name: str) -> str:
    """As many decimals as one pixel needs."""
    unit = _COLUMNS[name][1]
    if unit not in ("area_unit", "length_unit"):
        return ",.2f"
    step = np.prod(subject.scale) if unit == "area_unit" else min(subject.scale) / 10
    return f",.{max(0, int(np.ceil(-np.log10(step) - 1e-9)))}f"


def chart_of(measurement: Measurement, quantity: str) -> Chart:
    """One of `QUANTITIES` over time or, for a still, the sizes of the objects. Call it off the GUI thread."""
    subject = measurement.subject
    if len(subject.times) == 1:
        return _sizes(measurement)
    kind, name = QUANTITIES[quantity]
    table = getattr(measurement, kind)
    times = subject.times[measurement.frames.start : measurement.frames.stop]
    marks: list[Mark] = []
    for rows, color, label in _largest(subject, table, "class" if kind == "totals" else "id"):
        values = np.full(len(times), np.nan)
        values[rows["frame"].to_numpy() - measurement.frames.start] = rows[name]
        marks.append(Line(*envelope(times, values), color, label))
        marks += [Dots(rows["time"], rows[name], color, size=5)] if len(rows) <= FEW_FRAMES else []
    marks += _poor_frames(measurement)
    x_label = heading(subject, "time" if subject.time_unit else "frame")
    top = max((np.nanmax(mark.y) for mark in marks), default=0) or 1
    spans = (times[0], max(times[-1], times[0] + 1e-3)), (0, 1.05 * top)
    return Chart(x_label, heading(subject, name), marks, spans)


def _largest(subject: Subject, table: Any, key: str) -> list[tuple[Any, Color, str]]:
    """The rows, colour and name of the classes or objects that cover most, in order of their numbers."""
    areas = table.groupby(key)["area"].sum().nlargest(MOST_CURVES if key == "class" else MOST_OBJECTS)
    curves = []
    for number in sorted(areas.index.tolist()):
        rows = table.loc[table[key] == number]
        color, name = class_look(rows["class"].iloc[0], subject.names)
        # An object has its colour in the layer of objects.
        curves.append(
            (rows, color, name) if key == "class" else (rows, class_color(number), f"{name}, id {number}")
        )
    return curves


def _poor_frames(measurement: Measurement) -> list[Mark]:
    if not len(measurement.poor):
        return []
    steps = (measurement.poor - measurement.frames.start) * (MOST_STEPS // 2) // len(measurement.frames)
    times = measurement.subject.times[measurement.poor[np.unique(steps, return_index=True)[1]]]
    return [Dots(times, np.zeros(len(times)), RED, "Fits the model badly", size=9, symbol="t1")]


def _sizes(measurement: Measurement) -> Chart:
    subject, table = measurement.subject, measurement.objects
    label = f"{heading(subject, 'area')} of an object"
    if table.empty:
        return Chart(label, "Objects", [], ((0, 1), (0, 1)))
    sizes, classes, names = np.log10(table["area"].to_numpy()), table["class"].to_numpy(), subject.names
    if len(measurement.totals) > MOST_CURVES:
        classes, names = np.full(len(sizes), 2), {2: "All labels"}
    edges = np.linspace(sizes.min() - 0.2, sizes.max() + 0.2, HISTOGRAM_BINS + 1)
    return Chart(
        label, "Objects", class_histograms(sizes, classes, names, edges, percent=False), x_is_log=True
    )
