"""What every model shares: fitting, refining, applying to any image, and saving."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from chromacut.archive import File
from chromacut.errors import ChromacutError
from chromacut.images import Frame, Source, as_frame, as_source
from chromacut.limits import check_result_size
from chromacut.seeds import Seeds
from chromacut.segmenters import model_file, trust
from chromacut.segmenters import settings as common
from chromacut.segmenters.result import Classifier, FrameResult

# A class whose colours vary by fewer 8-bit levels than this would lose by being rounded to them.
NARROW_CLASS = 3


class Segmenter(ABC):
    """A colour model. Once fitted it never changes, so it is safe in threads, caches and clusters.

    Attributes
    ----------
    settings : pydantic model
        The keywords of the constructor. ``Settings.model_fields`` describes them.
    classes_ : array
        The label values of results, 0 (background) first.
    seeds_ : Seeds
        What the model was fitted to, without positions.
    learned_ : dict of arrays
        All that fitting found.
    """

    method: ClassVar[str]
    Settings: ClassVar[type[common.Settings]] = common.Settings
    settings: Any
    classes_: np.ndarray
    seeds_: Seeds
    learned_: dict[str, np.ndarray]

    def __init__(self, **settings: Any) -> None:
        self.settings = self.Settings.checked(settings)

    @abstractmethod
    def _learn(self, seeds: Seeds) -> dict[str, np.ndarray]:
        """Learn from seeds that have background and at least one object class."""

    @abstractmethod
    def _adapt(self, frame: Frame) -> Classifier:
        """The classifier for one frame, from that frame's samples alone."""

    @abstractmethod
    def _check(self) -> None:
        """Raise ValueError or KeyError unless ``learned_``, read from a file, is safe to give to kernels."""

    def fit(self, seeds: Seeds) -> Self:
        """Learn from ``seeds``, and return this model."""
        if hasattr(self, "learned_"):
            raise ChromacutError(
                "This model is fitted already and never changes. Use refine, or a new model."
            )
        if not isinstance(seeds, Seeds):
            raise ChromacutError("A model is fitted to seeds: pass Seeds.from_labels(image, strokes).")
        complete = seeds.complete()
        return self._restore(complete.values, seeds, self._learn(complete))

    def refine(self, seeds: Seeds) -> Self:
        """A new model, fitted to this one's seeds and to ``seeds``."""
        return type(self)(**dict(self.settings)).fit(self._fitted().seeds_ + seeds)

    def with_settings(self, **changes: Any) -> Self:
        """A new model with other settings, fitted again if they bear on what it learns."""
        model = type(self)(**{**dict(self.settings), **changes})
        if not hasattr(self, "learned_"):
            return model
        own = changes.keys() - common.Settings.model_fields.keys()
        if any(getattr(model.settings, name) != getattr(self.settings, name) for name in own):
            return model.fit(self.seeds_)
        same = copy.copy(self)
        same.settings = model.settings
        return same

    def predict(self, image: Any, *, white_level: float | None = None) -> np.ndarray:
        """Labels (..., H, W) for an image or a stack: 0 for background, and each class's own value."""
        return self._whole(FrameResult.labels, image, white_level, (), self._fitted().classes_.dtype)

    def scores(self, image: Any, *, white_level: float | None = None) -> np.ndarray:
        """Float32 (..., classes, H, W) in 0..1, in the order of ``classes_``, so background first."""
        return self._whole(FrameResult.scores, image, white_level, self._fitted().classes_.shape, np.float32)

    def uncertainty(self, image: Any, *, white_level: float | None = None) -> np.ndarray:
        """Float32 (..., H, W) in 0..1. Another stroke helps most where it is high."""
        return self._whole(FrameResult.uncertainty, image, white_level, (), np.float32)

    def fit_quality(self, image: Any, *, white_level: float | None = None) -> float:
        """The share of one frame whose colours the training frames had: 1 is a good fit, 0 none."""
        return trust.familiar_share(self._familiar, self._as_trained(self._frame(image, white_level)))

    def confusions(self) -> list[tuple[int, int]]:
        """Pairs of classes (0 is background) whose seeds cannot be told apart by colour."""
        return trust.confusions(self._fitted().seeds_)

    def source(self, image: Any, white_level: float | None = None) -> Source:
        """``image`` as this model reads it: at the training white level, if it has the training dtype."""
        return as_source(image, white_level).trained_at(self._white_levels)

    def on(self, image: Any) -> FrameResult:
        """The result on one frame, from which any window can be had."""
        frame = self._frame(image, None)
        return FrameResult(frame, self._fitted()._adapt(frame), self.classes_, self.settings, self.deep)

    def save(self, file: File, *, overwrite: bool = False) -> None:
        """Write a model file. An existing file is replaced only with ``overwrite``."""
        settings = self._fitted().settings.model_dump(mode="json")
        contents = model_file.Contents(self.method, settings, self.classes_, self.seeds_, self.learned_)
        model_file.write(file, contents, overwrite)

    @cached_property
    def deep(self) -> bool:
        """Whether the model reads 12 bits a channel rather than 8."""
        seeds = self._fitted().seeds_
        if all(record.dtype == "uint8" for record in seeds.records):
            return False
        levels = seeds.colors * 255
        finer = np.abs(levels - levels.round()).max() > 0.01
        spreads = (levels[seeds.classes == value].std(axis=0).max() for value in seeds.values)
        return bool(finer and min(spreads) < NARROW_CLASS)

    def _as_trained(self, frame: Frame) -> np.ndarray:
        """A sample of the frame, corrected for its light if the model does that."""
        return frame.sample(trust.SAMPLE_PIXELS)

    @cached_property
    def _familiar(self) -> np.ndarray:
        return trust.familiar_cells(self._fitted().seeds_)

    @cached_property
    def _white_levels(self) -> dict[str, float]:
        pairs = {(record.dtype, record.white_level) for record in self._fitted().seeds_.records}
        dtypes = [dtype for dtype, _ in pairs]
        return {dtype: level for dtype, level in pairs if dtypes.count(dtype) == 1}

    def _restore(self, classes: np.ndarray, seeds: Seeds, learned: dict[str, np.ndarray]) -> Self:
        """Become a fitted model."""
        self.classes_ = np.asarray(classes).astype(np.min_scalar_type(int(np.max(classes))))
        self.seeds_ = Seeds(tuple(record.anonymous() for record in seeds.records))
        self.learned_ = learned
        return self

    def _fitted(self) -> Self:
        if not hasattr(self, "learned_"):
            raise ChromacutError("This model has learned nothing yet. Call fit(seeds) first.")
        return self

    def _frame(self, image: Any, white_level: float | None) -> Frame:
        return image if isinstance(image, Frame) else as_frame(self.source(image, white_level))

    def _whole(
        self,
        compute: Callable[..., np.ndarray],
        image: Any,
        white_level: float | None,
        planes: tuple[int, ...],
        dtype: np.typing.DTypeLike,
    ) -> np.ndarray:
        """Assemble ``compute`` over every tile of every frame."""
        if isinstance(image, Frame):
            return compute(self.on(image))
        source = self.source(image, white_level)
        shape = (*source.leading, *planes, *source.frame_shape)
        check_result_size(shape, dtype, "chromacut.segment_stack")
        out = None
        for position in np.ndindex(source.leading):
            frame = source.frame(position)
            result = self.on(frame)
            if not position and not frame.tiled:
                return compute(result)
            out = np.empty(shape, dtype) if out is None else out
            for tile in frame.tiles():
                out[*position, ..., *tile] = compute(result, *tile)
        return np.asarray(out)

    def __getstate__(self) -> dict[str, Any]:
        """Leave caches behind when a model travels to a worker."""
        kept = ("settings", "classes_", "seeds_", "learned_")
        return {name: value for name, value in vars(self).items() if name in kept}

    def __repr__(self) -> str:
        changed = self.settings.model_dump(exclude_defaults=True)
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in changed.items())})"
