"""Blanco et al.'s classifier: Gaussians in the hue-saturation plane, after colour injection."""

from collections import deque
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from chromacut.archive import expect, expect_array
from chromacut.color import injection
from chromacut.color.clusters import cluster
from chromacut.color.gaussians import Gaussians
from chromacut.color.spaces import valid_colors
from chromacut.images import Frame
from chromacut.ranking import spread_sample
from chromacut.seeds import Seeds
from chromacut.segmenters import settings
from chromacut.segmenters.base import Segmenter
from chromacut.segmenters.table import WIDEST_SHIFT, ColorTable, evaluate_cells, widest_shift

BACKGROUND_COMPONENTS = 5
# An object's prior, against that of the whole background.
OBJECT_PRIOR = 0.35
# No component is widened by more than this share of the distance between the nearest classes.
GAP_SHARE = 0.15
SEEDS_PER_CLASS = 2000
SEEDS_PER_COMPONENT = 200
FRAME_PIXELS = 2048
SEARCHED_SEEDS = 64
# A frame with fewer seeds than this of either class keeps the trained vector.
LEAST_SEEDS = 12


class InjectionSettings(settings.Settings):
    """The settings of `InjectionSegmenter`."""

    inject: bool = Field(
        True, title="Inject", description="Add the vector that separates the classes. Turn it off to compare."
    )
    hue_weight: float = Field(
        injection.HUE_WEIGHT,
        ge=0,
        le=1,
        title="Hue weight",
        description="How much hue counts against saturation in the search for the vector.",
    )


class InjectionSegmenter(Segmenter):
    """The likeliest class wins, among one Gaussian for each object and several for the background.

    The vector is found again for each frame, from that frame's own pixels.

    Parameters
    ----------
    inject : bool
        False gives the same classifier without injection.
    hue_weight : float
        The paper's k.

    Examples
    --------
    >>> import chromacut as cc
    >>> image, strokes = cc.samples.photograph()
    >>> model = InjectionSegmenter().fit(cc.Seeds.from_labels(image, strokes))
    >>> np.unique(model.predict(image)).tolist()
    [0, 2]
    """

    method = "injection"
    Settings = InjectionSettings

    @property
    def vector_(self) -> np.ndarray:
        """The vector found from the seeds."""
        return self.learned_["vector"]

    def frame_vector(self, image: Any) -> np.ndarray:
        """The vector that one frame is segmented with."""
        return self._adapt(self._frame(image, None)).gaussians.vector

    def _learn(self, seeds: Seeds) -> dict[str, np.ndarray]:
        chosen = spread_sample(seeds.indices, SEEDS_PER_CLASS)
        colors, indices = seeds.colors[chosen], seeds.indices[chosen]
        classes = [colors[indices == index] for index in range(len(seeds.values))]
        learned = _components(classes)
        classes = list(map(_thinned, classes))
        pair = injection.hardest_pair(classes)
        vector = self._search(classes[pair[0]], classes[pair[1]])
        gaussians = _gaussians(learned, learned["colors"], vector).weighted(learned["priors"])
        return learned | {
            "intensities": _core_intensities(learned, seeds),
            "pair": np.array(pair, np.int64),
            "vector": vector,
            "shift": np.array(widest_shift(partial(_owners, gaussians, learned["owners"]), colors, indices)),
        }

    def _search(self, objects: np.ndarray, background: np.ndarray) -> np.ndarray:
        if not self.settings.inject:
            return np.zeros(3)
        return injection.search(objects, background, self.settings.hue_weight).vector

    def _check(self) -> None:
        owners, starts, pair = (self.learned_[name] for name in ("owners", "starts", "pair"))
        expect_array(owners, np.uint8, None)
        expect_array(starts, np.int64, len(owners) + 1)
        expect_array(pair, np.int64, 2)
        expect_array(self.learned_["colors"], np.float32, starts[-1], 3)
        expect_array(self.learned_["intensities"], np.float32, len(owners))
        expect_array(self.learned_["priors"], np.float64, len(owners))
        expect_array(self.vector_, np.float64, 3)
        expect(starts[0] == 0 and np.all(np.diff(starts) > 0), "components")
        expect(np.all(self.learned_["priors"] > 0) and float(self.learned_["noise"]) > 0, "widths")
        expect(np.array_equal(np.unique(owners), np.arange(len(self.classes_))), "classes")
        expect(np.all((pair >= 0) & (pair < len(self.classes_))), "pair")
        expect(0 <= int(self.learned_["shift"]) <= WIDEST_SHIFT, "shift")

    @cached_property
    def _plain(self) -> Gaussians:
        """The components with no injection. They find a frame's seeds, as dimming leaves them in place."""
        return _gaussians(self.learned_, self.learned_["colors"], injection.NO_VECTOR)

    def _adapt(self, frame: Frame) -> "_Likeliest":
        learned = self.learned_
        owners, starts = learned["owners"], learned["starts"]
        cores = self._plain.cores(valid_colors(frame.sample(FRAME_PIXELS)), owners > 0)
        pair = [np.concatenate(list(compress(cores, owners == index))) for index in learned["pair"]]
        enough = min(map(len, pair)) >= LEAST_SEEDS
        vector = self._search(*(_thinned(core, SEARCHED_SEEDS) for core in pair)) if enough else self.vector_
        # Refitting to the frame's seeds themselves would shrink each component to its core.
        gains = list(map(_gain, cores, learned["intensities"]))
        colors = learned["colors"] * np.repeat(gains, np.diff(starts))[:, None]
        gaussians = _gaussians(learned, colors, vector).weighted(learned["priors"])
        return _Likeliest(gaussians, owners, int(learned["shift"]), self._tables)

    @cached_property
    def _tables(self) -> deque[ColorTable]:
        """The last table in use. It only tells the next frame which cells to evaluate first."""
        return deque(maxlen=1)


class _Likeliest(NamedTuple):
    """One frame's Gaussians, and the class that owns each."""

    gaussians: Gaussians
    owners: np.ndarray
    shift: int
    tables: deque[ColorTable]
    halo: int = 0

    def classify(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        indices = partial(_owners, self.gaussians, self.owners)
        table = self.tables[0].like(indices) if self.tables else ColorTable(indices, self.shift)
        found = table.apply(rgb)
        self.tables.append(table)
        return found

    def scores(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        return evaluate_cells(self._posteriors, rgb, self.shift)

    def _posteriors(self, colors: np.ndarray) -> np.ndarray:
        densities = self.gaussians.log_densities(colors)
        best = np.stack(
            [densities[self.owners == index].max(axis=0) for index in range(self.owners.max() + 1)]
        )
        odds = np.exp(best - best.max(axis=0))
        return odds / odds.sum(axis=0)


def _owners(gaussians: Gaussians, owners: np.ndarray, colors: np.ndarray) -> np.ndarray:
    return owners.take(gaussians.likeliest(colors))


def _components(classes: list[np.ndarray]) -> dict[str, np.ndarray]:
    """Each component's colours (a stretch between two ``starts``), owning class and prior."""
    members = cluster(classes[0], BACKGROUND_COMPONENTS)
    shares = np.bincount(members) / len(members)
    background = [classes[0][members == number] for number in range(len(shares))]
    parts = list(map(_thinned, background + classes[1:]))
    owners = np.append(np.zeros(len(shares)), range(1, len(classes))).astype(np.uint8)
    means = np.array([part.mean(axis=0, dtype=float) for part in parts])
    gap = np.linalg.norm(means[:, None] - means, axis=2)[owners[:, None] != owners].min()
    return {
        "noise": np.array(max(GAP_SHARE * gap, 1e-5)),
        "colors": np.concatenate(parts),
        "starts": np.cumsum([0, *map(len, parts)], dtype=np.int64),
        "owners": owners,
        "priors": np.append(shares, np.full(len(classes) - 1, OBJECT_PRIOR)),
    }


def _gaussians(components: dict[str, np.ndarray], colors: np.ndarray, vector: np.ndarray) -> Gaussians:
    return Gaussians.fit(colors, components["starts"], vector, float(components["noise"]))


def _core_intensities(components: dict[str, np.ndarray], seeds: Seeds) -> np.ndarray:
    """How bright each component's truncated seeds are in the training scenes."""
    colors, starts = components["colors"], components["starts"]
    scenes = [valid_colors(record.anonymous().scene)[:: len(seeds.records)] for record in seeds.records]
    plain = _gaussians(components, colors, injection.NO_VECTOR)
    pairs = zip(
        plain.cores(np.concatenate(scenes), components["owners"] > 0),
        np.split(colors, starts[1:-1]),
        strict=True,
    )
    return np.array([(core if len(core) else marked).mean() for core, marked in pairs])


def _thinned(colors: np.ndarray, most: int = SEEDS_PER_COMPONENT) -> np.ndarray:
    return colors[:: -(-len(colors) // most) or 1]


def _gain(core: np.ndarray, usual: float) -> float:
    """How much brighter than ``usual`` a component's seeds are: nearer to 1 the fewer they are."""
    intensity = (core.sum() / 3 + LEAST_SEEDS * usual) / (len(core) + LEAST_SEEDS)
    return float((intensity + 1 / 255) / (usual + 1 / 255))
