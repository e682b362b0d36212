"""Grow strokes into the objects that they lie on, in one window."""

import math

import numpy as np

from chromacut.kernels.components import pieces
from chromacut.kernels.evidence import contrasts, geodesic
from chromacut.kernels.motion import pack
from chromacut.tracking.colors import Binned, Coding, blur, color_axes, log_densities, log_ratio, texture_axis
from chromacut.tracking.cutting import STEP_LENGTHS, Cues, cut, link_strengths, weigh
from chromacut.tracking.regions import mask_box, touching

# What each cue adds to the log odds of object, fitted by logistic regression to labelled photographs.
WEIGHTS = {
    "prior": -4.69,
    "thoroughness": -1.71,
    "stroke length": 1.29,
    "reach": 0.91,
    "centrality": 0.18,
    "edges from the strokes": -1.29,
    "edges from the background": 1.23,
    "stroke uniformity": -0.39,
    "stroke colors": 0.15,
    "other colors on the way": -0.6,
    "object colors": 0.21,
    "background colors": -0.37,
    "changes on the way": -0.88,
    "background on the way": -0.77,
}
# Each cut teaches the colours for the next.
CUTS = 3
# What a step across flat colour costs, beside one across an average edge.
FLAT_COST = 0.05
# Shading changes intensity within an object, so its edges count for less than those of colour.
SHADING = 0.4
# The window's rim is probably background: it counts as a stroke that is this much farther away.
RIM_DOUBT = 1.5
# Added to each histogram, as a share of a uniform one.
FLOOR = 0.3


class Scene:
    """A window's cells, prepared for growing strokes in. Distances are in diagonals of the window."""

    def __init__(self, rgb: np.ndarray) -> None:
        planes = Coding.suiting(rgb).encode(rgb)
        self._diagonal = math.hypot(*planes.shape[1:])
        self._lengths = np.ones((4, *planes.shape[1:]), np.float32) * STEP_LENGTHS / self._diagonal
        self._rim = np.ones(planes.shape[1:], bool)
        self._rim[2:-2, 2:-2] = False
        spread = _spread(planes)
        self._colors = Binned.of(*color_axes(spread, 32))
        self._looks = Binned.of(texture_axis(pack(planes)), *color_axes(spread, 16))
        self._links = link_strengths(planes, strength=20, sharpness=6, least=0.01)
        planes[0] *= SHADING
        edges = np.sqrt(contrasts(np.stack([blur(plane, 1) for plane in planes])))
        edges = np.maximum(edges - 0.8 * np.median(edges[:, ::3, ::3]), 0)  # the usual contrast is noise
        self._edges = edges / (self._diagonal * (edges.mean() + 1e-3)) + FLAT_COST * self._lengths

    def grow(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """The mask of what the cells ``inside`` mark. Those ``outside``, if any, are background."""
        rim = self._rim & ~inside
        examples = outside if outside.any() else rim
        to_strokes, to_background, to_rim = (
            geodesic(cells, self._edges) for cells in (inside, examples, rim)
        )
        cues = self._place_cues(inside) | self._stroke_cues(inside, examples)
        cues["edges from the strokes"] = _log(to_strokes)
        cues["edges from the background"] = _log(np.minimum(to_background, to_rim))
        # Strokes show few of the colours. The first guess at the rest comes from the cells that are
        # clearly nearer to one side.
        farness = to_strokes / (to_strokes + np.minimum(to_background, RIM_DOUBT * to_rim + 0.02) + 1e-4)
        ours, theirs = (1 - 2.5 * farness).clip(0, 1) ** 2, (2.5 * farness - 1.5).clip(0, 1)
        for _ in range(CUTS):
            cues |= self._region_cues(inside, ours, theirs, cues["stroke colors"])
            mask = touching(cut(weigh(cues, WEIGHTS), self._links, inside, outside), inside)
            ours, theirs = mask, ~mask
        return mask

    def share_out(self, mask: np.ndarray, strokes: list[np.ndarray]) -> np.ndarray:
        """Labels from 1 that give each cell of ``mask`` to the strokes with the easiest way to it."""
        if len(strokes) == 1:
            return mask.astype(np.uint8)
        everyone, barred, distances = np.any(strokes, axis=0), self._edges + ~mask, []
        for own in strokes:
            foreign = log_ratio(self._colors.histograms(everyone & ~own, own, 1), FLOOR).clip(0)
            distances.append(geodesic(own, barred + foreign.take(self._colors.bins) * self._lengths))
        return (np.argmin(distances, axis=0) + 1).astype(np.uint8) * mask

    def unlike(self, cells: np.ndarray) -> np.ndarray:
        """The cells that have, and lie beside, none of the colours of ``cells``."""
        density = log_densities(self._colors.histograms(cells, cells, 1.5), FLOOR)[0]
        return blur((density > 0).take(self._colors.bins), 2) < 0.01

    def _place_cues(self, inside: np.ndarray) -> Cues:
        """What the strokes say by their size and position, whatever the picture."""
        outline = np.count_nonzero(np.diff(inside, axis=0)) + np.count_nonzero(np.diff(inside, axis=1))
        total = outline / 2.6  # two sides, each a staircase
        length = (total / pieces(inside)[1] + 3) / self._diagonal
        return {
            "prior": 1.0,
            # An object scribbled all over reaches less far from its strokes than one with a single line.
            "thoroughness": max(0, math.log((total + 3) / (mask_box(inside).diagonal + 3))),
            "stroke length": math.log(length),
            "reach": np.log1p(geodesic(inside, self._lengths) / length),
            "centrality": _log(geodesic(self._rim, self._lengths) + 0.02),
        }

    def _stroke_cues(self, inside: np.ndarray, outside: np.ndarray) -> Cues:
        """What the marked colours say."""
        ours, theirs = log_densities(self._colors.histograms(inside, outside, 1), FLOOR)
        odds = (ours - theirs).take(self._colors.bins)
        return {
            # A stroke that keeps to one colour asks for a part, such as a hand, and not for the whole person.
            "stroke uniformity": float(ours.take(self._colors.bins[inside]).mean()),
            "stroke colors": odds,
            "other colors on the way": self._doubt_on_the_way(inside, _doubt(odds + 1)),
        }

    def _region_cues(
        self, inside: np.ndarray, ours: np.ndarray, theirs: np.ndarray, stroke_odds: np.ndarray | float
    ) -> Cues:
        """What colours and textures say, as learned from cells weighted by ``ours`` and ``theirs``."""
        densities = log_densities(self._looks.histograms(ours, theirs, 0.8), FLOOR)
        object_colors, background_colors = densities.take(self._looks.bins, axis=1)
        doubt = _doubt(object_colors - background_colors + 0.3 * stroke_odds)
        changes = np.sqrt(contrasts(doubt[None])) / 30 + FLAT_COST * self._lengths
        return {
            "object colors": object_colors,
            "background colors": background_colors,
            "changes on the way": _log(geodesic(inside, changes)),
            "background on the way": self._doubt_on_the_way(inside, doubt),
        }

    def _doubt_on_the_way(self, inside: np.ndarray, doubt: np.ndarray) -> np.ndarray:
        return _log(geodesic(inside, self._lengths * (doubt**2 + 0.01)))


def _spread(planes: np.ndarray) -> np.ndarray:
    """Each plane stretched over 0..255, so that bins are not wasted on colours that do not occur."""
    low, high = np.percentile(planes[:, ::2, ::2], [0.3, 99.7], axis=(1, 2), keepdims=True).astype(np.float32)
    return (planes - (low + high) / 2) * (256 / np.maximum(high - low, 32)) + 128


def _doubt(odds: np.ndarray) -> np.ndarray:
    """The chance of background round each cell, from the log odds of object."""
    return 1 / (1 + np.exp(blur(odds, 1)))


def _log(distance: np.ndarray) -> np.ndarray:
    return np.log(distance + 0.01)
