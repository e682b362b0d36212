"""`AutoSegmenter`: what it learns from seeds, and how it meets a frame."""

from functools import cached_property

import numpy as np

from chromacut.archive import expect, expect_array
from chromacut.color.spaces import valid_colors
from chromacut.images import Frame
from chromacut.kernels.decide import BINS
from chromacut.seeds import Seeds
from chromacut.seeds.surroundings import FEATURES
from chromacut.segmenters import trust
from chromacut.segmenters.auto import colors, detail, light
from chromacut.segmenters.auto.classifier import AutoClassifier, Tables
from chromacut.segmenters.auto.context import fit_context
from chromacut.segmenters.base import Segmenter

# However short, a stroke counts as this share of its class.
LEAST_STROKE_SHARE = 0.15


class AutoSegmenter(Segmenter):
    """The default model, which has nothing to tune.

    It weighs a pixel's colour together with its surroundings, smooths up to edges, and corrects each frame
    for a change of light.

    Examples
    --------
    >>> import chromacut as cc
    >>> image, strokes = cc.samples.photograph()
    >>> model = AutoSegmenter().fit(cc.Seeds.from_labels(image, strokes))
    >>> np.unique(model.predict(image)).tolist()
    [0, 2]
    """

    method = "auto"

    def _learn(self, seeds: Seeds) -> dict[str, np.ndarray]:
        indices, weights, levels = seeds.indices, _seed_weights(seeds), 255 * seeds.colors.T
        scene = np.concatenate([valid_colors(record.scene) for record in seeds.records])
        axes = colors.table_axes(levels, indices, weights)
        densities = colors.densities(colors.bins_of(levels, axes), indices, weights)
        scene_bins = colors.bins_of(255 * scene.T, axes)
        table = np.log(densities * colors.class_shares(densities, scene_bins)[:, None] ** colors.PRIOR_POWER)
        features = np.concatenate([record.surroundings for record in seeds.records])
        known = np.concatenate([np.arange(len(r.classes)) < len(r.surroundings) for r in seeds.records])
        histogram, median = light.describe_scenes(scene)
        return {
            "axes": axes,
            "table": table,
            "pixel_weight": np.array(detail.pixel_weight(seeds, table[:, scene_bins]), np.float32),
            "cell_scale": detail.cell_scale(seeds),
            "context": fit_context(features, indices[known], weights[known], len(seeds.values)),
            "scenes": histogram,
            "median": median,
        }

    def _check(self) -> None:
        count, learned = len(self.classes_), self.learned_
        expect_array(learned["axes"], np.float32, 3, 4)
        expect_array(learned["table"], np.float32, count, BINS**3)
        expect_array(learned["context"], np.float32, count, 1 + 2 * FEATURES)
        expect_array(learned["scenes"], np.float32, *(light.BINS,) * 3)
        expect_array(learned["median"], np.float32, 3)
        expect_array(learned["pixel_weight"], np.float32)
        expect_array(learned["cell_scale"], np.float64, 2)
        expect(0 < learned["cell_scale"][0] <= 1, "scale")
        expect(np.all((learned["scenes"] >= 0) & (learned["scenes"] <= 1)), "histogram")

    def _adapt(self, frame: Frame) -> AutoClassifier:
        size = detail.cell_size(self.learned_["cell_scale"], frame.shape)
        return AutoClassifier(self._tables, self._scenes.find_light(frame), size)

    def _as_trained(self, frame: Frame) -> np.ndarray:
        sample, step = super()._as_trained(frame), frame.sample_step(trust.SAMPLE_PIXELS)
        return self._scenes.find_light(frame).correct(np.moveaxis(sample, -1, 0).copy(), (0, 0), step).T

    @cached_property
    def _tables(self) -> Tables:
        return Tables.of(*(self.learned_[name] for name in ("axes", "table", "context", "pixel_weight")))

    @cached_property
    def _scenes(self) -> light.Scenes:
        return light.Scenes(self.learned_["scenes"], self.learned_["median"])


def _seed_weights(seeds: Seeds) -> np.ndarray:
    """Weights that sum to 1 in each class, and under which a short stroke is not drowned by long ones."""
    firsts = np.cumsum([0, *(len(record.strokes) for record in seeds.records)])
    strokes = np.concatenate(
        [record.strokes + first for record, first in zip(seeds.records, firsts, strict=False)]
    )
    indices = seeds.indices
    sizes = np.bincount(strokes)[strokes]
    least = np.minimum(LEAST_STROKE_SHARE, 1 / np.bincount(indices, 1 / sizes)) * np.bincount(indices)
    weights = np.maximum(1, least[indices] / sizes)
    return weights / np.bincount(indices, weights)[indices]
