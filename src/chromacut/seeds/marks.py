"""From the marked positions on a frame to its record."""

import math
from typing import NamedTuple

import numpy as np

from chromacut.color.spaces import luminance_figures, valid_colors
from chromacut.errors import ChromacutError
from chromacut.images import Frame, Source
from chromacut.kernels.components import pieces
from chromacut.limits import MAX_CLASSES, MAX_LABEL_VALUE, check_limit
from chromacut.seeds.record import FOLDS, LUMINANCE_PIXELS, SCENE_PIXELS, Record
from chromacut.seeds.surroundings import surroundings_of

MARKS_PER_CLASS = 4096
# When marks are thinned, a stroke counts as at least this share of its class, so that a dab survives.
LEAST_STROKE_SHARE = 0.02
# Strokes are told apart on a grid this many cells across.
STROKE_GRID = 256
FOLD_BLOCK = 24


class Marks(NamedTuple):
    """Pixels (N, 2), their classes (N,), and how many marked pixels each stands for (N,)."""

    positions: np.ndarray
    classes: np.ndarray
    weights: np.ndarray


def join(parts: list[Marks]) -> Marks:
    """Several sets of marks on one frame as one."""
    return Marks(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def to_classes(values: np.typing.ArrayLike, background: int) -> np.ndarray:
    """Marked label values as results have them, with 0 for ``background``."""
    numbers = np.asarray(values)
    if numbers.dtype.kind not in "buif" or np.any(numbers < 0) or np.any(numbers != np.round(numbers)):
        raise ChromacutError(
            "Classes must be whole numbers from 0 up: 1 for background and 2 upward for objects. "
            "Check that these are labels, not an image or names."
        )
    check_limit(int(numbers.max(initial=0)), MAX_LABEL_VALUE, "as a label value", "Use smaller values.")
    return np.where(numbers == background, 0, numbers).astype(np.int32)


def check_class_count(values: np.ndarray) -> None:
    """Refuse too many distinct ``values``."""
    remedy = "Give objects of one kind the same value. A mask saved as JPEG has stray values: save it as PNG."
    check_limit(int(np.count_nonzero(values)), MAX_CLASSES, "classes", remedy)


def make_record(source: Source, index: int | tuple[int, ...], marks: Marks) -> Record:
    """The record of one frame. Marks on transparent or NaN pixels are left out."""
    frame = source.frame(index)
    rng = np.random.default_rng(0)
    values = np.unique(marks.classes)
    check_class_count(values)
    kept, strokes, folds = [], [], []
    for number, value in enumerate(values):
        members = np.flatnonzero(marks.classes == value)
        ids = _stroke_numbers(marks.positions[members], marks.weights[members], frame.shape)
        chosen = _thin(ids, marks.weights[members], rng)
        kept.append(members[chosen])
        strokes.append(ids[chosen] + number * STROKE_GRID**2)
        folds.append(_folds(marks.positions[kept[-1]], rng))
    chosen = np.concatenate(kept)
    colors = _colors_at(frame, marks.positions[chosen])
    # Sorted by colour within a stroke: reading order would give the picture away in a model file.
    order = np.lexsort((colors @ [4096.0**2, 4096.0, 1.0], np.concatenate(strokes)))
    order = order[~np.isnan(colors[order, 0])]
    colors, classes, positions = colors[order], marks.classes[chosen][order], marks.positions[chosen][order]
    surroundings, cell = surroundings_of(frame, positions, colors, classes)
    return Record(
        colors=colors,
        classes=classes,
        strokes=np.unique(np.concatenate(strokes)[order], return_inverse=True)[1].astype(np.int32),
        folds=np.concatenate(folds)[order].astype(np.uint8),
        surroundings=surroundings,
        cell=cell,
        positions=positions.astype(np.int32),
        scene=frame.sample(SCENE_PIXELS),
        shape=frame.shape,
        luminance=frame_luminance(frame),
        dtype=source.dtype.name,
        white_level=source.white_level,
    )


def frame_luminance(frame: Frame) -> tuple[float, float]:
    """A frame's L and D, from the same sample in training and in use."""
    return luminance_figures(valid_colors(frame.sample(LUMINANCE_PIXELS)))


def _stroke_numbers(positions: np.ndarray, weights: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    # Marks that were thinned lie apart, and must still touch on the grid.
    rows, cols = positions.T // math.ceil(max(max(shape) / STROKE_GRID, 3 * math.sqrt(weights.max() - 1)))
    grid = np.zeros((rows.max() + 1, cols.max() + 1), bool)
    grid[rows, cols] = True
    return pieces(grid)[0][rows, cols]


def _thin(strokes: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Indices of at most `MARKS_PER_CLASS` marks, by priority sampling."""
    if len(strokes) <= MARKS_PER_CLASS:
        return np.arange(len(strokes))
    sizes = np.bincount(strokes, weights)
    # The specks of a complete mask share their boost, or they would outweigh everything else.
    share = min(LEAST_STROKE_SHARE, 0.5 / len(sizes))
    boost = np.maximum(1, share * sizes.sum() / sizes[strokes])
    priority = rng.random(len(strokes)) / (weights * boost)
    return np.sort(np.argpartition(priority, MARKS_PER_CLASS)[:MARKS_PER_CLASS])


def _folds(positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal square blocks out to the folds; smaller blocks where the marks lie in only one."""
    for size in (FOLD_BLOCK, FOLD_BLOCK // 4, 1):
        rows, cols = positions.T.astype(np.int64) // size
        blocks, members = np.unique(rows << 32 | cols, return_inverse=True)
        if len(blocks) > 1:
            break
    return rng.permutation(len(blocks))[members] % FOLDS


def _colors_at(frame: Frame, positions: np.ndarray) -> np.ndarray:
    """The colours of (N, 2) pixels, read a tile at a time if the frame is tiled."""
    colors = np.empty((len(positions), 3), np.float32)
    for inside in frame.by_tile(positions):
        places = positions[inside]
        low, high = places.min(axis=0), places.max(axis=0) + 1
        colors[inside] = frame.colors(frame.stored(*map(slice, low, high))[tuple((places - low).T)][None])[0]
    return colors
