"""Seeds from one colour, by the Gaussian mixture, and its chart. All of this runs off the GUI thread."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from chromacut.color.spaces import valid_colors
from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.napari.classes import BACKGROUND
from chromacut.napari.docks.injection.charts import PLANE_AXES
from chromacut.napari.widgets.charts import MOST_DOTS, Chart, Line, Mark, dots_at, thinned
from chromacut.seeds import Seeds
from chromacut.seeds.marks import Marks

if TYPE_CHECKING:
    from chromacut.seeds.mixture import Classes

# A component is drawn as the ellipse this many standard deviations out.
DEVIATIONS = 2
_ANGLES = np.linspace(0, 2 * np.pi, 49)


class Suggestion(NamedTuple):
    """What one colour leads to.

    Attributes
    ----------
    color : (3,) array
    classes : Classes
    seeds : Seeds
    chart : Chart
    means : dict
        The mean colour of each component that has pixels.
    """

    color: np.ndarray
    classes: "Classes"
    seeds: Seeds
    chart: Chart
    means: dict[int, tuple[float, ...]]


def color_at(source: Source, index: int, pixel: np.ndarray) -> np.ndarray:
    """The colour of a pixel: the median of its neighbours, so that noise does not decide."""
    frame = source.frame(index)
    colors = valid_colors(frame.colors(frame.stored(*(slice(max(at - 1, 0), at + 2) for at in pixel))))
    if not len(colors):
        raise ChromacutError("The image is transparent there. Pick again, on the object.")
    return np.median(colors, axis=0)


def suggest(source: Source, index: int, color: np.ndarray, value: int, marked: Seeds) -> Suggestion:
    """Seeds of the class ``value`` and of the background, which leaves out other ``marked`` classes."""
    from chromacut.seeds.mixture import find_classes

    classes = find_classes(source.frame(index).stored(), color, white_level=source.white_level)
    record = classes.record
    others = [marked.colors[marked.classes == other] for other in marked.values if other != BACKGROUND]
    taken = [np.bincount(classes.components(colors)).argmax() for colors in others]
    kept = (record.classes != BACKGROUND) | ~np.isin(classes.components(record.colors), taken)
    values = np.where(record.classes == BACKGROUND, BACKGROUND, value).astype(np.int32)
    marks = Marks(record.positions[kept], values[kept], np.ones(kept.sum()))
    scene = valid_colors(record.scene)
    members = classes.components(scene)
    means = {int(n): tuple(scene[members == n].mean(axis=0).tolist()) for n in np.unique(members)}
    chart = _chart(classes, thinned(scene, MOST_DOTS), means, color)
    return Suggestion(color, classes, Seeds.from_marks(source, [(index, marks)]), chart, means)


def _chart(
    classes: "Classes", colors: np.ndarray, means: dict[int, tuple[float, ...]], picked: np.ndarray
) -> Chart:
    from chromacut.seeds.mixture import disc

    points, members, mixture = disc(colors), classes.components(colors), classes.mixture
    roles = {classes.nearest: "object", classes.rival: "closest background"}
    circle = DEVIATIONS * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    marks: list[Mark] = []
    for number, mean in means.items():
        name = f"{mixture.weights_[number]:.0%} {roles.get(number, '')}".strip()
        marks.append(dots_at(points[members == number], mean, name))
    for number, mean in means.items():
        x, y = mixture.means_[number, :, None] + np.linalg.cholesky(mixture.covariances_[number]) @ circle
        marks.append(Line(x, y, None if number in roles else mean, dashed=number != classes.nearest))
    marks.append(dots_at(disc(picked[None]), None, "your colour")._replace(size=10, symbol="d"))
    return Chart(*PLANE_AXES, marks, true_angles=True)
