"""The charts of an injection. All of this runs off the GUI thread."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chromacut.color.injection import NO_VECTOR, Injection, chroma, fisher_ratio, hardest_pair, hue_saturation
from chromacut.injection import find_injection
from chromacut.napari.widgets.charts import GREEN, ORANGE, Chart, Dots, Line, Mark, class_dots
from chromacut.seeds import Seeds

# Injection throws the saturation of nearly black pixels far out, which would squeeze all others together.
SHOWN_PERCENTILE, FARTHEST = 98, 1.25
# The planes always reach this far round grey, from which angles are measured.
NEAR_GREY = 0.03
PLANE_AXES = ("S cos H (redder)", "S sin H (greener)")


class Separation(NamedTuple):
    """An injection, and what it does to the seeds.

    Attributes
    ----------
    found : Injection
    pair : (int, int)
        The classes that it separates.
    ratios : (2, 2) array
        Their FR_H and FR_S, before and after.
    before, after, betas : Chart
    """

    found: Injection
    pair: tuple[int, int]
    ratios: np.ndarray
    before: Chart
    after: Chart
    betas: Chart


def separate(seeds: Seeds, hue_weight: float, names: Mapping[int, str]) -> Separation:
    """Find the injection for some seeds, and chart it."""
    seeds = seeds.complete()
    found = find_injection(seeds, hue_weight=hue_weight)
    classes = [seeds.colors[seeds.classes == value] for value in seeds.values]
    first, second = hardest_pair(classes)
    vectors = NO_VECTOR, found.vector
    pair = int(seeds.values[first]), int(seeds.values[second])
    before, after = _planes(seeds, vectors, pair, names)
    ratios = np.array([fisher_ratio(classes[first], classes[second], vector) for vector in vectors])
    return Separation(found, pair, ratios, before, after, _betas(found))


def _planes(
    seeds: Seeds, vectors: Sequence[np.ndarray], pair: tuple[int, int], names: Mapping[int, str]
) -> list[Chart]:
    """The HS plane with each vector added, on one scale that suits the pair, and the angle between them."""
    polar = [hue_saturation(seeds.colors, vector) for vector in vectors]
    planes = np.array([(radius * [np.cos(hue), np.sin(hue)]).T for hue, radius in polar])
    shown = [100 - SHOWN_PERCENTILE, SHOWN_PERCENTILE]
    ends = [np.percentile(plane[seeds.classes == value], shown, axis=0) for plane in planes for value in pair]
    corners = np.concatenate([*ends, [(-NEAR_GREY, -NEAR_GREY), (NEAR_GREY, NEAR_GREY)]]).clip(
        -FARTHEST, FARTHEST
    )
    x, y = zip(corners.min(axis=0).tolist(), corners.max(axis=0).tolist(), strict=True)
    charts = []
    for plane, vector in zip(planes, vectors, strict=True):
        c1, c2, _ = chroma(
            np.array([seeds.colors[seeds.classes == value].mean(axis=0) for value in pair]), vector
        )
        first, second = np.abs(corners).max() * np.exp(1j * np.arctan2(c2, c1))
        rays = Line([first.real, 0, second.real], [first.imag, 0, second.imag], dashed=True)
        charts.append(
            Chart(*PLANE_AXES, [*class_dots(plane, seeds.classes, names), rays], (x, y), true_angles=True)
        )
    return charts


def _betas(found: Injection) -> Chart:
    marks: list[Mark] = []
    for side, color in ((1, GREEN), (-1, ORANGE)):
        tried = np.sign(found.thetas) == side
        if np.isfinite(found.betas[tried]).any():
            thetas, betas = np.abs(found.thetas[tried]), found.betas[tried]
            # An allowed angle between two forbidden ones would make no line.
            marks += [Line(thetas, betas, color, f"Side {side:+d}"), Dots(thetas, betas, color, size=4)]
    name = "Chosen" if found.vector.any() else "No injection"
    marks.append(Dots([found.angle], [found.beta], None, name, size=10, symbol="d"))
    return Chart("θ: angle between the classes (degrees)", "β: separation", marks)
