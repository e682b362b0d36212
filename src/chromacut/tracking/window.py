"""A part of a frame, seen as a grid of square cells. All the work is done on such grids."""

import math
from typing import NamedTuple

import numpy as np

from chromacut import grid
from chromacut.images import Frame
from chromacut.images.frame import Pixels, convert
from chromacut.kernels.cells import cover, enlarge
from chromacut.kernels.components import Runs, find_runs
from chromacut.kernels.motion import carry
from chromacut.tracking.regions import Box, joined, mask_box

# A larger cell is averaged from 4 x 4 of its pixels, so that a slide is never read whole.
FULLY_READ_STEP = 8
# Motion is searched at a quarter of the size, where a block must still fit.
LEAST_CELLS, CELL_MULTIPLE = 32, 4
# Outlines are drawn on at most this many pixels at a time.
BAND_PIXELS = 2**23


class Window(NamedTuple):
    """``height`` x ``width`` cells of ``step`` pixels. The last may lie past the frame's edge."""

    top: int
    left: int
    step: int
    height: int
    width: int

    @classmethod
    def over(cls, box: Box, cells: int, usual_step: int = 0) -> "Window":
        """A window of about ``cells`` cells that covers ``box``, keeping ``usual_step`` if that will do."""
        ideal = math.sqrt(box.area / cells)
        step = usual_step if -0.35 < usual_step - ideal < 0.75 and usual_step else max(1, int(ideal + 0.7))
        if step > FULLY_READ_STEP:
            step = 4 * round(step / 4)
        top, left = int(box.top) // step * step, int(box.left) // step * step
        height, width = (
            max(LEAST_CELLS, CELL_MULTIPLE * math.ceil(length / step / CELL_MULTIPLE))
            for length in (box.bottom - top, box.right - left)
        )
        return cls(top, left, step, height, width)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def bounds(self) -> Box:
        return Box(
            self.top, self.left, self.top + self.height * self.step, self.left + self.width * self.step
        )

    def read(self, frame: Frame) -> np.ndarray:
        """The cells' mean RGB (3, height, width), with white at 255."""
        stride = self.step // 4 if self.step > FULLY_READ_STEP else 1
        rgb = self._pixels(frame, Box(0, 0, *self.shape), stride).rgb
        means = grid.cell_colors(rgb, self.step // stride)
        beyond = [(0, missing) for missing in np.subtract((3, *self.shape), means.shape)]
        return means if means.shape[1:] == self.shape else np.pad(means, beyond, "edge")

    def cover(self, runs: Runs) -> np.ndarray:
        """The share of each cell that ``runs`` cover."""
        return cover(
            runs.row - self.top, runs.start - self.left, runs.stop - self.left, self.step, *self.shape
        )

    def box(self, mask: np.ndarray) -> Box:
        """The pixels that the cells of ``mask`` span."""
        return Box(*(np.array(mask_box(mask)) * self.step + [self.top, self.left] * 2).tolist())

    def take(self, planes: np.ndarray, source: "Window", motion: np.ndarray | None = None) -> np.ndarray:
        """Planes (n, h, w) on the cells of ``source``, brought along ``motion`` onto these."""
        if motion is None:
            motion = np.zeros((2, *self.shape), np.float32)
        scale = self.step / source.step
        top, left = (
            shift / source.step + (scale - 1) / 2
            for shift in (self.top - source.top, self.left - source.left)
        )
        return carry(planes, motion, scale, top, left)

    def outline(self, frame: Frame, means: np.ndarray, labels: np.ndarray) -> Runs:
        """The cells' uint8 ``labels`` at full size, along the frame's edges. ``means`` is `read`'s."""
        if not labels.any():
            return joined([])
        bounds = Box(
            0,
            0,
            *(math.ceil((size - start) / self.step) for size, start in zip(frame.shape, self, strict=False)),
        )
        box = mask_box(labels).grown(1).within(bounds).within(Box(0, 0, *self.shape))
        if not box.area:
            return joined([])
        rows = max(1, BAND_PIXELS // int((box.right - box.left) * self.step**2))
        tops = range(int(box.top), int(box.bottom), rows)
        bands = (box._replace(top=top, bottom=min(top + rows, box.bottom)) for top in tops)
        return joined([self._outline_band(frame, means, labels, band) for band in bands])

    def _outline_band(self, frame: Frame, means: np.ndarray, labels: np.ndarray, band: Box) -> Runs:
        rgb, valid = self._pixels(frame, band)
        top, left = int(band.top), int(band.left)
        pixels = enlarge(labels, means / np.float32(grid.level(rgb)), rgb, self.step, top, left)
        row, start, stop, value = find_runs(pixels if valid is None else pixels * valid)
        down, right = self.top + top * self.step, self.left + left * self.step
        return Runs(row + down, start + right, stop + right, value.astype(np.int32))

    def _pixels(self, frame: Frame, cells: Box, stride: int = 1) -> Pixels:
        top, left, bottom, right = (int(edge) * self.step for edge in cells)
        rows = slice(self.top + top, self.top + bottom, stride)
        stored = np.ascontiguousarray(frame.stored(rows, slice(self.left + left, self.left + right, stride)))
        return convert(stored, frame.white_level, deep=stored.dtype != np.uint8)
