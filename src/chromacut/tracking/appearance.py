"""What an object looks like beside its surroundings: on its marked frame, and lately."""

from typing import NamedTuple

import numpy as np

from chromacut.kernels.motion import pack
from chromacut.tracking.colors import Binned, Coding, color_axes, log_ratio, texture_axis
from chromacut.tracking.cutting import Cues

# Bins along each colour axis: alone, beside texture, and beside the place within the object.
COLOR_BINS, LOOK_BINS, LAYOUT_BINS = 24, 16, 8
# Bins of place along each axis, and how many of them span a standard deviation of the object's extent.
PLACES, PLACES_PER_SPREAD = 7, 1.2
# Histograms are blurred by this many bins, and have this share of a uniform one added.
SIGMA, FLOOR = 0.55, 0.1
# How quickly the recent model follows each new frame.
RATE = 0.1


class View(NamedTuple):
    """A window's cells in the forms that the cues need."""

    planes: np.ndarray
    picture: np.ndarray
    colors: Binned
    looks: Binned

    @classmethod
    def of(cls, planes: np.ndarray) -> "View":
        """From coded planes."""
        picture = pack(planes)
        looks = Binned.of(texture_axis(picture), *color_axes(planes, LOOK_BINS))
        return cls(planes, picture, Binned.of(*color_axes(planes, COLOR_BINS)), looks)

    def layout(self, share: np.ndarray) -> Binned:
        """Coarse colour, with the place relative to an object that covers ``share`` of each cell."""
        rows, columns = _places(share.sum(axis=1)), _places(share.sum(axis=0))
        return Binned.of(*color_axes(self.planes, LAYOUT_BINS), (rows[:, None], PLACES), (columns, PLACES))


def _places(profile: np.ndarray) -> np.ndarray:
    steps, weights = np.arange(len(profile)), profile / (profile.sum() + 1e-6)
    offsets = steps - weights @ steps
    return PLACES_PER_SPREAD * offsets / (np.sqrt(weights @ offsets**2) + 1) + PLACES / 2


def mean_color(rgb: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The mean of RGB cells, weighted by ``share``."""
    return (rgb * share).sum(axis=(1, 2)) / share.sum()


class Appearance:
    """Colour models of an object and its surroundings. Against drift, the marked frame's never change."""

    def __init__(self, rgb: np.ndarray, share: np.ndarray) -> None:
        self.coding = Coding.suiting(rgb)
        view = View.of(self.coding.encode(rgb))
        self.mean = mean_color(rgb, share)
        self.marked = view.colors.histograms(share, 1 - share, SIGMA)
        self._colors = log_ratio(self.marked, FLOOR)
        self._looks = log_ratio(view.looks.histograms(share, 1 - share, SIGMA), FLOOR)
        self._recent = view.layout(share).histograms(share, 1 - share, SIGMA)

    def colors_of(self, rgb: np.ndarray, gains: np.ndarray) -> Binned:
        """RGB cells in the bins of `marked`."""
        return Binned.of(*color_axes(self.coding.encode(rgb, gains), COLOR_BINS))

    def cues(self, view: View, layout: Binned) -> Cues:
        """How much likelier each cell is to be object than background, by each model."""
        return {
            "marked colors": self._colors.take(view.colors.bins),
            "marked looks": self._looks.take(view.looks.bins),
            "recent layout": log_ratio(self._recent, FLOOR).take(layout.bins),
        }

    def renew(self, layout: Binned, share: np.ndarray) -> None:
        """Learn from one more frame."""
        self._recent += RATE * (layout.histograms(share, 1 - share, SIGMA) - self._recent)
