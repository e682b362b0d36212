"""From marks and settings to a result, redoing only what has changed. This runs off the GUI thread."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.limits import MAX_SEED_FRAMES, check_limit
from chromacut.napari.classes import name_of
from chromacut.napari.picture import MAX_LIVE_PIXELS, Picture
from chromacut.napari.results import CutOutResult, ModelResult, Result, TrackResult
from chromacut.napari.strokes import Patch, Snapshot, Strokes, compose
from chromacut.seeds import Seeds
from chromacut.segmenters import METHODS
from chromacut.segmenters.base import Segmenter
from chromacut.segmenters.settings import Settings

T = TypeVar("T")
COMMON = frozenset(Settings.model_fields)
"""The settings that every method has, and that need no new fit."""


@dataclass(frozen=True)
class Recipe:
    """Everything but the marks that decides the result.

    Attributes
    ----------
    method : str
        A name in `METHODS`, or the method of ``start``.
    settings : dict
        Those that differ from the method's defaults.
    start : Segmenter or None
        A loaded model, which the marks refine.
    extra : dict of Seeds
        Further training seeds, by where they came from.
    only_marked : bool
        Whether to find only the objects that were marked.
    """

    method: str = "auto"
    settings: Mapping[str, Any] = field(default_factory=dict)
    start: Segmenter | None = None
    extra: Mapping[str, Seeds] = field(default_factory=dict)
    only_marked: bool = False

    @property
    def segmenter(self) -> type[Segmenter]:
        """The method's class."""
        return METHODS[self.method] if self.method in METHODS or not self.start else type(self.start)

    @property
    def own_settings(self) -> dict[str, Any]:
        """The settings that bear on what is learned."""
        return {name: value for name, value in self.settings.items() if name not in COMMON}


class Trained(NamedTuple):
    """The seeds, the marked frames, the result if there is one, and the pairs of classes that look alike."""

    seeds: Seeds = Seeds()
    frames: tuple[int, ...] = ()
    result: Result | None = None
    confusions: tuple[tuple[int, int], ...] = ()


class Trainer:
    """Trains on one picture again and again. Use it from one thread."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._memory: dict[str, tuple[Any, Any]] = {}
        self._frame_seeds: dict[Hashable, Seeds] = {}
        self._following: TrackResult | None = None

    def train(self, snapshots: Iterable[Snapshot], recipe: Recipe, names: Mapping[int, str]) -> Trained:
        """The same object as last time if nothing that matters has changed."""
        patches = _by_frame(snapshots)
        marked, frames = self._marked_seeds(patches), tuple(patches)
        if recipe.only_marked:
            return self._once(
                "marked", marked.records, lambda: Trained(marked, frames, self._marked(patches, marked))
            )
        self._memory.pop("marked", None)
        seeds = sum(recipe.extra.values(), marked)
        if not recipe.start and not seeds.values.any():
            return Trained(seeds, frames)
        learning = (seeds.records, recipe.method, recipe.own_settings, recipe.start)
        fitted = self._once("fitted", learning, lambda: _fit(recipe, seeds))
        common = {name: value for name, value in recipe.settings.items() if name in COMMON}
        common["class_names"] = {v: name_of(v, names) for v in fitted.classes_[1:].tolist()}
        return self._once(
            "trained", (fitted, common), lambda: self._by_model(fitted, Trained(seeds, frames), common)
        )

    def _once(self, step: str, inputs: Any, compute: Callable[[], T]) -> T:
        if step not in self._memory or self._memory[step][0] != inputs:
            self._memory[step] = inputs, compute()
        return self._memory[step][1]

    def _marked_seeds(self, patches: dict[int, list[Patch]]) -> Seeds:
        keys = {(frame, *(patch.key for patch in group)): frame for frame, group in patches.items()}
        known = self._frame_seeds
        self._frame_seeds = {
            key: known[key] if key in known else self._read(frame, patches[frame])
            for key, frame in keys.items()
        }
        return Seeds(tuple(record for seeds in self._frame_seeds.values() for record in seeds.records))

    def _read(self, frame: int, patches: list[Patch]) -> Seeds:
        source = self._picture.working
        labels, background = compose(patches, source.frame_shape)
        return Seeds.from_labels(source, {frame: labels}, background=background)

    def _by_model(self, fitted: Segmenter, marks: Trained, common: dict[str, Any]) -> Trained:
        model = fitted.with_settings(**{**dict(Settings()), **common})
        return marks._replace(result=ModelResult(self._picture, model), confusions=tuple(model.confusions()))

    def _marked(self, patches: dict[int, list[Patch]], seeds: Seeds) -> Result | None:
        from chromacut.tracking import Tracker, cut_out

        picture, source = self._picture, self._picture.source
        if picture.is_reduced or len(source.leading) > 1:
            raise ChromacutError(
                f"Marked objects are found in images of up to {MAX_LIVE_PIXELS // 10**6} megapixels, with "
                "one slider at most. Crop the image, or untick Only the objects I marked."
            )
        if not seeds.values.any():
            return None
        planes, background = _one_background({f: compose(p, source.frame_shape) for f, p in patches.items()})
        if not source.leading:
            return CutOutResult(picture, cut_out(source, planes[0], background=background))
        tracker = self._once("tracker", background, lambda: Tracker(source, background=background))
        if self._following:
            self._following.outdated = True
        tracker.mark(planes)
        self._following = TrackResult(picture, tracker)
        return self._following


@cache
def warm_up() -> None:
    """Load the default method's libraries and kernels, while the user is still drawing a first stroke."""
    image = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    model = Recipe().segmenter().fit(Seeds.from_points(image, [(8, 8)]))
    model.predict(image)


def _by_frame(snapshots: Iterable[Snapshot]) -> dict[int, list[Patch]]:
    patches = defaultdict(list)
    for snapshot in snapshots:
        for patch in snapshot.patches():
            patches[patch.frame].append(patch)
    check_limit(len(patches), MAX_SEED_FRAMES, "marked frames", "Train on fewer frames.")
    return dict(sorted(patches.items()))


def _fit(recipe: Recipe, seeds: Seeds) -> Segmenter:
    start, blank = recipe.start, recipe.segmenter(**recipe.own_settings)
    if start is None or start.method != recipe.method:
        return blank.fit(start.seeds_ + seeds if start else seeds)
    start = start.with_settings(**dict(blank.settings))
    return start.refine(seeds) if len(seeds) else start


def _one_background(frames: dict[int, Strokes]) -> tuple[dict[int, np.ndarray], int]:
    """The frames' planes with one value for background, although some are complete masks and some not."""
    first, *others = {background for _, background in frames.values()}
    if not others:
        return {frame: labels for frame, (labels, _) in frames.items()}, first
    spare = np.uint32(max(int(labels.max()) for labels, _ in frames.values()) + 1)
    return {f: np.where(labels == value, spare, labels) for f, (labels, value) in frames.items()}, int(spare)
