"""The Colour space dock: which space separates the seeds best, and how they lie in it."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image

from chromacut.color.histograms import Bins
from chromacut.color.spaces import SPACES, convert
from chromacut.napari.docks.companion import CompanionDock, MethodSwitch, training_seeds
from chromacut.napari.docks.derived import DerivedLayers
from chromacut.napari.widgets.charts import Chart, class_dots, class_histograms
from chromacut.napari.widgets.controls import button, row
from chromacut.napari.widgets.plot import Plot
from chromacut.napari.widgets.spaces import MEANINGS, AxesChoice, axis_label
from chromacut.napari.widgets.table import Column, Table
from chromacut.ranking import SEEDS_PER_CLASS, rank_color_spaces, spread_sample
from chromacut.seeds import Seeds
from chromacut.seeds.record import Record

HISTOGRAM_BINS = 48
SCORE_TIP = "How well the fuzzy model finds seeds that it was not shown (IoU). 1 is perfect."
SEPARABILITY_TIP = (
    "Fang and Tan's measure: the distance between the classes over their spread. It depends on each "
    "space's units, so the score is the better guide."
)


class _View(NamedTuple):
    ranking: Any
    space: str
    chart: Chart


class ColorSpaceDock(CompanionDock):
    """See the colour spaces ranked and the seeds plotted in each, and click one to use it."""

    def __init__(self, napari_viewer: ViewerModel) -> None:
        super().__init__(napari_viewer)
        self._view: _View | None = None
        self._rank = lru_cache(1)(_rank)
        self._derived = DerivedLayers(self, self.state, self.feedback)
        self.switch = MethodSwitch(self.state, "fuzzy", "this space")
        self.table = Table("The spaces, best first. Click one to segment with it.", len(SPACES))
        self.table.chosen.connect(self._choose)
        tip = "The colours that you marked. Classes that lie apart are easy to tell apart."
        self.plot = Plot("Seeds", tip, self.feedback, 200)
        self.axes = AxesChoice(self.refresh)
        self._axes_row = row("Show", self.axes)
        self.channels_button = button(
            "Add channels as layers", "Add a grey layer for each axis of this space.", self._add_channels
        )
        buttons = row(self.switch, self.channels_button)
        self.state.recipe_changed.connect(self.refresh)
        self._lay_out(self.table, buttons, self.plot, self._axes_row, growing=[self.plot])
        self._show(None)

    def _update(self) -> None:
        if self._lacks_seeds("Paint on the object in the Segment dock, and the spaces are ranked here."):
            self._show(None)
            return
        records, settings = training_seeds(self.state).records, self.switch.settings
        names, rank = self.state.classes.names, self._rank
        axes = {space: self.axes.axes_for(space) for space in SPACES}

        def work() -> _View:
            seeds, ranking = rank(records, settings.smoothing)
            space = ranking["space"].iloc[0] if settings.space == "auto" else settings.space
            return _View(ranking, space, seeds_chart(seeds, space, axes[space], names))

        self._worker.submit(work, self._show)

    def _show(self, view: _View | None) -> None:
        earlier, self._view = self._view, view
        self.channels_button.setEnabled(view is not None)
        self.switch.setEnabled(view is not None or self.switch.in_use)
        self._axes_row.setVisible(view is not None and len(SPACES[view.space].axes) == 3)
        self.plot.title.setText(f"Seeds in {view.space}" if view else "Seeds")
        self.plot.draw(view.chart if view else None)
        if view is None:
            self.table.show_columns(_columns({"space": list(SPACES)}))
            return
        if earlier is None or earlier.ranking is not view.ranking:
            self.table.show_columns(_columns(view.ranking))
        self.table.selectRow(list(view.ranking["space"]).index(view.space))
        self.axes.show_space(view.space)
        self.status.say(self._advice(view))

    def _advice(self, view: _View) -> str:
        best = view.ranking["space"].iloc[0]
        if self.switch.in_use:
            place = "which ranks first" if view.space == best else f"though {best} ranks first"
            return (
                f"The result now comes from the fuzzy model in {view.space}, {place}. Click a row to compare."
            )
        return f"{best} ranks first. Click a row to segment in that space, with the fuzzy model."

    def _choose(self, place: int) -> None:
        if self._view is not None:
            self.switch.use(space=self._view.ranking["space"].iloc[place])

    def _add_channels(self) -> None:
        assert self._view is not None
        space = self._view.space
        message = f"Added the channels of {space}. Use the eyes in the layer list to see each in turn."
        for axis, name in enumerate(SPACES[space].axes):
            self._derived.add(f"{space} channel {name}", partial(_channel, space, axis), _grey_layer, message)


def seeds_chart(seeds: Seeds, space: str, axes: tuple[int, ...], names: Mapping[int, str]) -> Chart:
    """Complete seeds on two axes of a space, or their histograms on one."""
    chosen = spread_sample(seeds.indices, SEEDS_PER_CLASS)
    colors, classes = seeds.colors[chosen], seeds.classes[chosen]
    bins = Bins.spanning(space, colors, seeds.indices[chosen])
    points, labels = bins.coordinates(colors)[:, axes], [axis_label(space, axis) for axis in axes]
    if len(axes) == 2:
        return Chart(labels[0], labels[1], class_dots(points, classes, names))
    edges = bins.low[0] + np.linspace(0, bins.width[0] * bins.size, HISTOGRAM_BINS + 1)
    return Chart(labels[0], "% of the class", class_histograms(points, classes, names, edges, percent=True))


def _rank(records: tuple[Record, ...], smoothing: float) -> tuple[Seeds, Any]:
    seeds = Seeds(records).complete()
    return seeds, rank_color_spaces(seeds, smoothing=smoothing)


def _columns(ranking: Any) -> dict[str, Column]:
    spaces = list(ranking["space"])
    blank = [""] * len(spaces)
    return {
        "Space": Column(spaces),
        "What it compares": Column([MEANINGS[space] for space in spaces]),
        "Score": Column(list(ranking.get("score", blank)), SCORE_TIP),
        "Separability": Column(list(ranking.get("separability", blank)), SEPARABILITY_TIP, ",.1f"),
    }


def _channel(space: str, axis: int, colors: np.ndarray) -> np.ndarray:
    return convert(colors, space)[:, axis]


def _grey_layer(first: np.ndarray, data: Any, **keywords: Any) -> Image:
    """A layer whose contrast suits its first frame, of which a sample is enough."""
    sample = first.reshape(-1)[:: first.size // 10_000 | 1]
    low, high = np.percentile(sample, [0.5, 99.5]).tolist()
    return Image(data, rgb=False, contrast_limits=(low, max(high, low + 1e-3)), **keywords)
