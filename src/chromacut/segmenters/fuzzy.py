"""Fang and Tan's fuzzy colour distribution model."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Literal

import numpy as np
from pydantic import Field

from chromacut import fuzzy, ranking
from chromacut.archive import expect, expect_array
from chromacut.color.histograms import Bins
from chromacut.color.spaces import SPACES
from chromacut.images import Frame
from chromacut.seeds import Seeds
from chromacut.seeds.marks import frame_luminance
from chromacut.segmenters import settings
from chromacut.segmenters.base import Segmenter
from chromacut.segmenters.table import WIDEST_SHIFT, ColorTable, evaluate_cells, widest_shift

# With fewer training images than this, darker and brighter copies stand in for other lights.
MANY_IMAGES = 16
GAINS = (1, 0.5, 0.7, 1.4)
SEEDS_PER_IMAGE = 500
# Frames in like light have the same thresholds, and share a table.
TABLES_KEPT = 8


class FuzzySettings(settings.Settings):
    """The settings of `FuzzySegmenter`."""

    space: Literal["auto", *SPACES] = Field(  # type: ignore[valid-type]
        "auto", title="Colour space", description="Where colours are compared. auto takes the best ranked."
    )
    variant: fuzzy.Variant = Field(
        "adaptive",
        title="Variant",
        description="Cut both memberships, with thresholds that follow the light (adaptive) or do not "
        "(fixed); or cut only the truth or the falsity membership.",
    )
    smoothing: float = Field(
        1.0,
        ge=0,
        le=10,
        title="Smoothing",
        description="How far a marked colour spreads to similar ones. 0 is the paper's model.",
    )


class FuzzySegmenter(Segmenter):
    """A colour is object where its truth membership is high and its falsity membership low.

    Parameters
    ----------
    space : str
        RGB, RG, rg, HS, H, S, I, KL, CbCr, Lab or ab; or "auto" for the best ranked.
    variant : {"adaptive", "fixed", "truth", "falsity"}
        The paper's four variants.
    smoothing : float
        Scales the histograms' blur. 0 is the paper's model.

    Examples
    --------
    >>> import chromacut as cc
    >>> image, strokes = cc.samples.photograph()
    >>> model = FuzzySegmenter(space="rg").fit(cc.Seeds.from_labels(image, strokes))
    >>> np.unique(model.predict(image)).tolist()
    [0, 2]
    """

    method = "fuzzy"
    Settings = FuzzySettings

    @cached_property
    def bins_(self) -> Bins:
        """The histograms' grid."""
        learned = self.learned_
        return Bins(str(learned["space"]), learned["low"], learned["width"], float(learned["hue"]))

    @property
    def space_(self) -> str:
        """The space in use."""
        return self.bins_.space

    @property
    def truth_(self) -> np.ndarray:
        """Truth memberships, (object classes, *bins)."""
        return self.learned_["truth"][:, :-1].reshape(-1, *self.bins_.shape)

    @property
    def falsity_(self) -> np.ndarray:
        """Falsity memberships, (object classes, *bins)."""
        return self.learned_["falsity"][:, :-1].reshape(-1, *self.bins_.shape)

    def thresholds(self, luminance: float, ratio: float) -> np.ndarray:
        """alpha_t and alpha_f, (object classes, 2), for a frame with this L and D."""
        cuts = fuzzy.threshold(self.learned_["thresholds"], luminance, ratio)
        return fuzzy.LEVELS[fuzzy.nearest_levels(cuts)] if self.settings.variant == "adaptive" else cuts

    def _learn(self, seeds: Seeds) -> dict[str, np.ndarray]:
        space, smoothing = self.settings.space, self.settings.smoothing
        if space == "auto":
            space = next(iter(ranking.space_scores(seeds, smoothing)))
        bins = Bins.spanning(space, seeds.colors, seeds.indices)
        counts = bins.histograms(bins.cells(seeds.colors), seeds.indices, len(seeds.values))
        truth, falsity = (
            np.array([fuzzy.memberships(density[0]) for density in side], np.float32)
            for side in fuzzy.densities(counts[:, None], smoothing)
        )
        surfaces = ranking.held_out_surfaces(bins, seeds.colors, seeds.indices, seeds.folds, smoothing)
        cuts = [fuzzy.fixed_cuts(surface, self.settings.variant) for surface in surfaces]
        if self.settings.variant == "adaptive":
            thresholds = _adaptive_thresholds(seeds, bins, truth, falsity, cuts)
        else:
            thresholds = [fuzzy.fixed_parameters(pair) for pair in cuts]
        shift = widest_shift(
            _Cuts(bins, truth, falsity, WIDEST_SHIFT, cuts).indices, seeds.colors, seeds.indices
        )
        learned = {
            **bins._asdict(),
            "truth": truth,
            "falsity": falsity,
            "thresholds": thresholds,
            "shift": shift,
        }
        return {name: np.asarray(value) for name, value in learned.items()}

    def _check(self) -> None:
        objects, axes = len(self.classes_) - 1, len(SPACES[self.space_].axes)
        for name in ("low", "width"):
            expect_array(self.learned_[name], np.float32, axes)
        for name in ("truth", "falsity"):
            expect_array(self.learned_[name], np.float32, objects, self.bins_.size + 1)
        expect_array(self.learned_["thresholds"], np.float64, objects, 2, 7)
        expect(np.all(self.bins_.width > 0) and np.all(self.learned_["thresholds"][..., 4::2] > 0), "widths")
        expect(0 <= int(self.learned_["shift"]) <= WIDEST_SHIFT, "shift")

    @cached_property
    def _cut(self) -> Callable[[tuple], "_Cuts"]:
        truth, falsity, shift = (self.learned_[name] for name in ("truth", "falsity", "shift"))
        return lru_cache(TABLES_KEPT)(partial(_Cuts, self.bins_, truth, falsity, int(shift)))

    def _adapt(self, frame: Frame) -> "_Cuts":
        return self._cut(tuple(self.thresholds(*frame_luminance(frame)).flat))


class _Cuts:
    """The memberships with one set of thresholds."""

    halo = 0

    def __init__(
        self, bins: Bins, truth: np.ndarray, falsity: np.ndarray, shift: int, cuts: np.typing.ArrayLike
    ) -> None:
        self._bins, self._shift = bins, shift
        self._model = truth, falsity, np.array(cuts, np.float32).reshape(-1, 2)
        palette = fuzzy.classify(*self._model)
        # Not a method, or the table would refer to its owner and be freed only by the garbage collector.
        self.indices = lambda colors: palette.take(bins.cells(colors))
        self._table = ColorTable(self.indices, shift)

    def classify(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        return self._table.apply(rgb)

    def scores(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        scores = fuzzy.scores(*self._model)
        return evaluate_cells(lambda colors: scores.take(self._bins.cells(colors), axis=1), rgb, self._shift)


def _adaptive_thresholds(
    seeds: Seeds, bins: Bins, truth: np.ndarray, falsity: np.ndarray, cuts: list[tuple[float, float]]
) -> list[np.ndarray]:
    """Eq. 5's parameters for each object class, from the training images that show it."""
    gains = GAINS if len(seeds.records) < MANY_IMAGES else GAINS[:1]
    images = []
    for record in seeds.records:
        indices = np.searchsorted(seeds.values, record.classes)
        chosen = ranking.spread_sample(indices, SEEDS_PER_IMAGE)
        for gain in gains:
            cells = bins.cells(np.minimum(record.colors[chosen] * np.float32(gain), 1))
            images.append((cells, indices[chosen], (gain * record.luminance[0], record.luminance[1])))
    usual = np.mean([record.luminance for record in seeds.records], axis=0)
    parameters = []
    for index, (t, f, pair) in enumerate(zip(truth, falsity, cuts, strict=True), start=1):
        shown = [(cells, indices == index, figures) for cells, indices, figures in images if index in indices]
        surfaces = [
            fuzzy.iou_surface(t[cells], f[cells], mine, ranking.OBJECT_SHARE) for cells, mine, _ in shown
        ]
        figures = np.array([figures for _, _, figures in shown])
        parameters.append(fuzzy.adaptive_parameters(pair, np.array(surfaces), figures, usual))
    return parameters
