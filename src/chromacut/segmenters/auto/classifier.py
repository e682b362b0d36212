"""The default model on one frame: cells vote, and each pixel adds its own colour's evidence."""

from typing import NamedTuple

import numpy as np

from chromacut import grid
from chromacut.kernels.decide import Evidence, add_context, decide, leaders, safe_leads, totals
from chromacut.kernels.threads import in_bands, read_only
from chromacut.seeds import surroundings
from chromacut.segmenters.auto.colors import bins_of
from chromacut.segmenters.auto.light import Light

SMOOTHING_STEPS = (1, 2, 4, 8)
# What the log probabilities from a cell's colour and from its surroundings count in its vote.
COLOR_WEIGHT, CONTEXT_WEIGHT = 0.5, 0.9
# Log probabilities are cut off this far below 0, so that neither source of evidence is ever certain.
CONTEXT_LIMIT, PIXEL_LIMIT = 10, 7
# Turns totals into scores, which are about 0.98 where the votes are unanimous.
SHARPNESS = 4


class Tables(NamedTuple):
    """What was learned, laid out for the kernels."""

    axes: np.ndarray
    context: np.ndarray
    cell_table: np.ndarray
    pixel_table: np.ndarray
    leaders: np.ndarray
    safe_leads: np.ndarray

    @classmethod
    def of(cls, axes: np.ndarray, table: np.ndarray, context: np.ndarray, weight: np.ndarray) -> "Tables":
        """From the colour table's axes, its (classes, bins) log probabilities, and the other weights."""
        pixel = weight * np.maximum(table - table.max(axis=0), -PIXEL_LIMIT)
        return cls(
            axes,
            context,
            COLOR_WEIGHT / CONTEXT_WEIGHT * table,
            pixel.T.copy(),
            leaders(pixel),
            safe_leads(pixel),
        )


class AutoClassifier(NamedTuple):
    """The model's tables, with one frame's light and cell size."""

    tables: Tables
    light: Light
    size: int

    @property
    def halo(self) -> int:
        return (surroundings.REACH + sum(SMOOTHING_STEPS) + 2) * self.size

    def classify(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        rows, evidence, window = self._prepare(rgb, origin)
        votes = evidence.votes
        cell_leaders = leaders(votes.reshape(len(votes), -1)).reshape(votes.shape[1:])
        out = np.empty((len(rows), len(evidence.col_gains)), np.uint8)
        in_bands(
            lambda start, stop: decide(
                rows, evidence, cell_leaders, self.tables.safe_leads, start, stop, out
            ),
            *out.shape,
        )
        return np.ascontiguousarray(out[window])

    def scores(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        rows, evidence, window = self._prepare(rgb, origin)
        out = np.empty((len(evidence.votes), len(rows), len(evidence.col_gains)), np.float32)

        def band(start: int, stop: int) -> None:
            totals(rows, evidence, start, stop, out)
            _softmax(out[:, start:stop], SHARPNESS)

        in_bands(band, *out.shape[1:])
        return out[:, *window]

    def _prepare(
        self, rgb: np.ndarray, origin: tuple[int, int]
    ) -> tuple[np.ndarray, Evidence, tuple[slice, slice]]:
        """The rows of a window widened to start on a cell, its evidence, and ``rgb``'s place in it."""
        top, left = (start % self.size for start in origin)
        if top or left:
            rgb = np.pad(rgb, ((top, 0), (left, 0), (0, 0)))
        corner = (origin[0] - top, origin[1] - left)
        rows = read_only(rgb.reshape(len(rgb), -1))
        tables, light = self.tables, self.light
        axes = tables.axes.copy()
        axes[:, :3] *= light.channel_gains * grid.level(rgb)
        gains = [light.gains(axis, corner[axis], rgb.shape[axis]) for axis in range(2)]
        votes = self._votes(rgb, corner)
        evidence = Evidence(axes, gains[0], gains[1], tables.pixel_table, tables.leaders, votes, self.size)
        return rows, evidence, (slice(top, None), slice(left, None))

    def _votes(self, rgb: np.ndarray, corner: tuple[int, int]) -> np.ndarray:
        """Each class's smoothed probability in each cell."""
        tables, light = self.tables, self.light
        cells = light.correct(grid.cell_colors(rgb, self.size), corner, self.size)
        colors = grid.opponent(cells)
        votes = tables.cell_table.take(bins_of(cells, tables.axes), axis=1)
        features = surroundings.describe(colors)
        add_context(features.reshape(len(features), -1), tables.context, np.float32(CONTEXT_LIMIT), votes)
        _softmax(votes, CONTEXT_WEIGHT)
        return grid.smooth(votes.reshape(-1, *cells.shape[1:]), colors, SMOOTHING_STEPS)


def _softmax(scores: np.ndarray, sharpness: float) -> None:
    scores -= scores.max(axis=0)
    scores *= sharpness
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
