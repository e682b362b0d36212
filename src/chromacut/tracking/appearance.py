"""What an object looks like beside its surroundings: on its marked frame, and lately."""

from typing import NamedTuple

import numpy as np

from chromacut.kernels.motion import pack
from chromacut.tracking.colors import Binned, Coding, color_axes, log_ratio, texture_axis

P = dict(rate=0.1, floor=0.1, sigma=0.55, n=24, pn=8, rate0=0.0, wid=1.2)
PLACES = 7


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
        looks = Binned.of(texture_axis(picture), *color_axes(planes, 16))
        return cls(planes, picture, Binned.of(*color_axes(planes, P["n"])), looks)

    def layout(self, share: np.ndarray) -> Binned:
        """Coarse colour, with the place relative to an object that covers ``share`` of each cell."""
        rows, columns = _places(share.sum(axis=1)), _places(share.sum(axis=0))
        return Binned.of(*color_axes(self.planes, P["pn"]), (rows[:, None], PLACES), (columns, PLACES))


def _places(profile: np.ndarray) -> np.ndarray:
    steps, weights = np.arange(len(profile)), profile / (profile.sum() + 1e-6)
    offsets = steps - weights @ steps
    return P["wid"] * offsets / (np.sqrt(weights @ offsets**2) + 1) + PLACES / 2


def mean_color(rgb: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The mean of RGB cells, weighted by ``share``."""
    return (rgb * share).sum(axis=(1, 2)) / share.sum()


class Appearance:
    """Colour models of an object and its surroundings. Those of the marked frame never change, against drift."""

    def __init__(self, rgb: np.ndarray, share: np.ndarray) -> None:
        self.coding = Coding.suiting(rgb)
        view = View.of(self.coding.encode(rgb))
        self.mean = mean_color(rgb, share)
        self.marked = view.colors.histograms(share, 1 - share, P["sigma"])
        self._colors = log_ratio(self.marked, P["floor"])
        self._looks = log_ratio(view.looks.histograms(share, 1 - share, P["sigma"]), P["floor"])
        self._recent = view.layout(share).histograms(share, 1 - share, P["sigma"])

    def colors_of(self, rgb: np.ndarray, gains: np.ndarray) -> Binned:
        """RGB cells in the bins of `marked`."""
        return Binned.of(*color_axes(self.coding.encode(rgb, gains), P["n"]))

    def cues(self, view: View, layout: Binned) -> dict[str, np.ndarray]:
        """How much likelier each cell is to be object than background, by each model."""
        return {
            "marked colors": self._colors.take(view.colors.bins),
            "marked looks": self._looks.take(view.looks.bins),
            "recent layout": log_ratio(self._recent, P["floor"]).take(layout.bins),
        }

    def renew(self, layout: Binned, share: np.ndarray) -> None:
        """Learn from one more frame."""
        self._recent += P["rate"] * (layout.histograms(share, 1 - share, P["sigma"]) - self._recent)
