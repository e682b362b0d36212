"""The colour spaces in plain words, and the choice of two of a space's axes."""

from collections.abc import Callable
from itertools import combinations

from chromacut.color.spaces import SPACES
from chromacut.napari.widgets.controls import Choice

MEANINGS = {
    "RGB": "Red, green and blue",
    "RG": "Red and green",
    "rg": "Shares of red and green",
    "HS": "Hue and saturation",
    "H": "Hue",
    "S": "Saturation",
    "I": "Orange against blue",
    "KL": "Intensity and contrasts",
    "CbCr": "Blueness and redness",
    "Lab": "Lightness and colour",
    "ab": "Lab without lightness",
}
_AXES = {
    "R": "red",
    "G": "green",
    "B": "blue",
    "r": "share of red",
    "g": "share of green",
    "H": "hue, in turns",
    "S": "saturation",
    "I": "blue to orange",
    "I1": "intensity",
    "I2": "blue to red",
    "I3": "purple to green",
    "Cb": "blueness",
    "Cr": "redness",
    "L": "lightness",
    "a": "green to red",
    "b": "blue to yellow",
}


def axis_label(space: str, axis: int) -> str:
    """The name of a space's axis, with its meaning."""
    name = SPACES[space].axes[axis]
    return f"{name} ({_AXES[name]})"


class AxesChoice(Choice):
    """Which two axes of a space are plotted."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__("A space of three axes is shown two at a time.", lambda _: chosen())

    def axes_for(self, space: str) -> tuple[int, ...]:
        """The axes to plot of a space: the chosen pair if it has three, and otherwise all."""
        count = len(SPACES[space].axes)
        return (self.value or (1, 2)) if count == 3 else tuple(range(count))

    def show_space(self, space: str) -> None:
        """Offer this space's pairs of axes. Those without lightness, which comes first, are the default."""
        names = SPACES[space].axes
        pairs = list(combinations(range(3), 2))[::-1] if len(names) == 3 else []
        options = [(f"{names[y]} against {names[x]}", (x, y)) for x, y in pairs]
        if [name for name, _ in options] != [self.itemText(index) for index in range(self.count())]:
            self.offer(options, self.value)
