"""The charts of one class of a fuzzy model. All of this runs off the GUI thread."""

from typing import NamedTuple

import numpy as np

from chromacut.napari.widgets.charts import (
    GREEN,
    MOST_DOTS,
    ORANGE,
    VIOLET,
    Chart,
    Dots,
    Heat,
    Line,
    Mark,
    Span,
    outline,
    thinned,
)
from chromacut.napari.widgets.spaces import axis_label
from chromacut.segmenters.fuzzy import FuzzySegmenter

LUMINANCES = np.linspace(0, 1, 101)
# The maps show the colours with this much truth or enough for the cut, and this share of their extent more.
TYPICAL, SURROUNDINGS = 0.1, 0.5
COLORS = (GREEN, ORANGE)
THRESHOLDS = ("Least truth", "Most falsity")
# Which of truth and falsity each variant cuts.
CUT = {"adaptive": (0, 1), "fixed": (0, 1), "truth": (0,), "falsity": (1,)}


class Maps(NamedTuple):
    """The two maps. With three axes they are a slice, at this ``step`` and ``place`` on the third."""

    truth: Chart
    falsity: Chart
    step: int | None = None
    place: str = ""


def membership_maps(
    model: FuzzySegmenter, index: int, light: tuple[float, float], axes: tuple[int, ...], step: int | None
) -> Maps:
    """The maps of the object class at ``index``, with the cuts for a frame of this L and D.

    With no ``step``, a space of three axes is sliced where the class is most at home.
    """
    bins, memberships, place = model.bins_, np.stack([model.truth_[index], model.falsity_[index]]), ""
    if len(bins.shape) == 3:
        (depth,) = {0, 1, 2} - set(axes)
        step = int(memberships[0].sum(axis=axes).argmax()) if step is None else step
        memberships = memberships.take(step, axis=1 + depth)
        place = f"{axis_label(bins.space, depth)} {bins.low[depth] + (step + 0.5) * bins.width[depth]:.2f}"
    spans = [(float(bins.low[a]), float(bins.low[a] + bins.shape[a] * bins.width[a])) for a in axes]
    labels = [axis_label(bins.space, axis) for axis in axes]
    cuts = model.thresholds(*light)[index].astype(np.float32)
    accepted = (memberships[0] >= cuts[0]) & (memberships[1] < cuts[1])
    draw = _curve if len(axes) == 1 else _map
    truth, falsity = (
        draw(values, cut if side in CUT[model.settings.variant] else None, accepted, side, spans, labels)
        for side, (values, cut) in enumerate(zip(memberships, cuts, strict=True))
    )
    if len(axes) == 2 and model.settings.variant != "falsity":
        typical = model.truth_[index] >= min(cuts[0], TYPICAL, model.truth_[index].max())
        x, y = (_near(typical, axis, span) for axis, span in zip(axes, spans, strict=True))
        truth, falsity = (chart._replace(spans=(x, y)) for chart in (truth, falsity))
    return Maps(truth, falsity, step if place else None, place)


def _near(typical: np.ndarray, axis: int, span: Span) -> Span:
    """The part of an axis round the class, whose cuts would be lost in a map of all seeds."""
    steps = np.nonzero(typical)[axis]
    first, last = steps.min(), steps.max()
    margin = max(SURROUNDINGS * (last - first), 2)
    low, high = np.interp([first - margin, last + 1 + margin], [0, typical.shape[axis]], span).tolist()
    return low, high


def _map(
    values: np.ndarray,
    cut: float | None,
    accepted: np.ndarray,
    side: int,
    spans: list[Span],
    labels: list[str],
) -> Chart:
    x, y = spans
    # Cuts are mostly near 0, where the root spreads the shades out.
    marks: list[Mark] = [Heat(np.sqrt(values).clip(0, 1), x, y, COLORS[side])]
    if cut is not None:
        marks.append(Line(*outline(values >= cut, x, y), None, f"Cut {cut:.2g}"))
    marks.append(Line(*outline(accepted, x, y), VIOLET, "Kept", dashed=True))
    return Chart(labels[0], labels[1], marks, (x, y))


def _curve(
    values: np.ndarray,
    cut: float | None,
    accepted: np.ndarray,
    side: int,
    spans: list[Span],
    labels: list[str],
) -> Chart:
    (x,) = spans
    steps = np.linspace(*x, len(values) + 1).repeat(2)[1:-1]
    marks: list[Mark] = [Line(steps, values.repeat(2), COLORS[side])]
    if cut is not None:
        marks.append(Line(x, [cut, cut], None, f"Cut {cut:.2g}"))
    marks.append(Line(steps, np.where(accepted, 1.0, np.nan).repeat(2), VIOLET, "Kept"))
    return Chart(labels[0], "Membership", marks, (x, (0, 1.02)))


def thresholds_chart(model: FuzzySegmenter, index: int, light: tuple[float, float]) -> Chart:
    """A class's thresholds against L at this frame's D, and those of the training frames at their own."""
    sides = CUT[model.settings.variant]
    curves = np.array([model.thresholds(luminance, light[1])[index] for luminance in LUMINANCES])
    trained = thinned(np.array([record.luminance for record in model.seeds_.records]), MOST_DOTS // 10)
    theirs = np.array([model.thresholds(*figures)[index] for figures in trained])[:, sides]
    here = model.thresholds(*light)[index, sides]
    marks: list[Mark] = [Line(LUMINANCES, curves[:, side], COLORS[side], THRESHOLDS[side]) for side in sides]
    marks += [
        Dots(trained[:, 0].repeat(len(sides)), theirs.ravel(), (0.5, 0.5, 0.5), "Training", size=5),
        Dots([light[0]] * len(sides), here, None, "This frame", size=10, symbol="d"),
    ]
    top = 1.15 * max(curves[:, sides].max(), theirs.max())
    return Chart("Mean luminance of the frame", "Threshold", marks, ((0, 1), (0, top)))


def is_level(chart: Chart) -> bool:
    """Whether the thresholds of a `thresholds_chart` are the same at every luminance."""
    return not any(np.ptp(mark.y) for mark in chart.marks if isinstance(mark, Line))
