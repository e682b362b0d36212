"""The built-in skin model: it needs no seeds, and seeds correct it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from chromacut.archive import expect, expect_array
from chromacut.errors import ChromacutError
from chromacut.images import Frame
from chromacut.seeds import Seeds
from chromacut.seeds.marks import check_class_count
from chromacut.segmenters import load_model
from chromacut.segmenters.base import Segmenter
from chromacut.segmenters.skin import colors, corrections, network
from chromacut.segmenters.skin.classifier import Rule, SkinClassifier

SKIN = 2
LAYERS = [f"layer{number}" for number in range(len(network.LAYER_SHAPES))]
# What training gave, as against what seeds add.
TRAINED = [*LAYERS, "colors", "sources"]


class SkinSegmenter(Segmenter):
    """Finds human skin, as class 2, by its colour and its surroundings. Get it from ``load_model("skin")``.

    `refine` takes seeds of skin (2), of background (1) or of further classes, alone or together.

    Examples
    --------
    >>> import chromacut as cc
    >>> image, _ = cc.samples.photograph()
    >>> model = cc.load_model("skin")
    >>> int(model.predict(image)[130, 200])
    2
    >>> model.refine(cc.Seeds.from_points(image, [(300, 100)], 3)).classes_.tolist()
    [0, 2, 3]
    """

    method = "skin"
    # Skin is never so even that 8 bits lose anything, and the colour grid is coarser than that.
    deep = False

    @classmethod
    def from_weights(cls, layers: Sequence[np.ndarray], codes: np.ndarray, sources: str) -> Self:
        """A model from a trained network, the stored form of its colour histograms, and its credits."""
        trained = dict(zip(TRAINED, [*layers, codes, np.asarray(sources)], strict=True))
        return cls(class_names={SKIN: "skin"})._corrected(trained, Seeds())

    @property
    def sources_(self) -> str:
        """Who collected and labelled the pictures that the model was trained on."""
        return str(self.learned_["sources"])

    def fit(self, seeds: Seeds) -> Self:
        """Become the built-in model corrected by ``seeds``, and return this model."""
        if hasattr(self, "learned_"):
            raise ChromacutError("This skin model is trained already. Use refine to correct it with seeds.")
        return self._corrected(load_model("skin").learned_, seeds)

    def refine(self, seeds: Seeds) -> Self:
        """A new model, corrected by this one's seeds and by ``seeds``."""
        return type(self)(**dict(self.settings))._corrected(self._fitted().learned_, self.seeds_ + seeds)

    def _corrected(self, trained: dict[str, np.ndarray], seeds: Seeds) -> Self:
        """Unlike other models this one knows both skin and background, so seeds need mark neither."""
        check_class_count(_classes(seeds))
        learned = {name: trained[name] for name in TRAINED} | self._learn(seeds)
        return self._restore(_classes(seeds), seeds, learned)

    def _learn(self, seeds: Seeds) -> dict[str, np.ndarray]:
        return corrections.learn(seeds, _classes(seeds)) if len(seeds) else {}

    def _check(self) -> None:
        learned = self.learned_
        for name, shape in zip(LAYERS, network.LAYER_SHAPES, strict=True):
            expect_array(learned[name], np.float32, *shape)
        expect_array(learned["colors"], np.uint8, 2, colors.CELLS)
        expect(learned["sources"].dtype.kind == "U", "sources")
        expect(np.array_equal(self.classes_, _classes(self.seeds_)), "classes")
        if len(self.seeds_):
            corrections.check(learned, len(self.classes_))

    @cached_property
    def _odds(self) -> np.ndarray:
        return colors.odds(self.learned_["colors"])

    @cached_property
    def _rule(self) -> Rule:
        marked = len(self.seeds_) > 0
        evidence = corrections.evidence(self.learned_) if marked else np.zeros((2, colors.CELLS), np.float32)
        return Rule(int(np.searchsorted(self.classes_, SKIN)), self._odds + colors.allowance(), evidence)

    def _adapt(self, frame: Frame) -> SkinClassifier:
        sample = np.fmax(frame.sample(network.SAMPLE_PIXELS), 0)[None]
        cells = network.features(sample, self._odds.take(colors.cells(sample)))
        planes = network.planes([self.learned_[name] for name in LAYERS], cells, [])[0]
        # The kernel counts each channel in cells of the colour grid.
        planes[..., 3] += colors.FIRST * planes[..., :3].sum(axis=-1)
        planes[..., :3] *= colors.WIDTH
        return SkinClassifier(self._rule, planes, frame.sample_step(network.SAMPLE_PIXELS))


def _classes(seeds: Seeds) -> np.ndarray:
    return np.union1d([0, SKIN], seeds.values)
