"""From a codec's frame to an RGB array."""

from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from chromacut.kernels import ycbcr
from chromacut.kernels.threads import read_only


class Matrix(NamedTuple):
    """The weights of red and blue in luma, FFmpeg's name for the matrix, and the tags that files give it."""

    red: float
    blue: float
    colorspace: Colorspace
    tags: tuple[int, ...]


UNTAGGED = 2
MATRICES = {
    "bt601": Matrix(0.299, 0.114, Colorspace.ITU601, (5, 6, UNTAGGED)),
    "bt709": Matrix(0.2126, 0.0722, Colorspace.ITU709, (1,)),
    "bt2020": Matrix(0.2627, 0.0593, Colorspace.BT2020, (9,)),
}
COMMON_FORMATS = {"yuv420p", "yuvj420p", "yuv420p10le", "yuv422p", "yuvj422p", "yuv422p10le"}


class Conversion(NamedTuple):
    """The size and type that all frames are given, and the colour matrix if the user named one."""

    height: int
    width: int
    dtype: np.dtype
    matrix: str | None

    def to_rgb(self, frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
        """A new (H, W, 3) array."""
        tagged = next((matrix for matrix in MATRICES.values() if frame.colorspace in matrix.tags), None)
        matrix = MATRICES[self.matrix] if self.matrix and not frame.format.is_rgb else tagged
        same = (frame.height, frame.width) == (self.height, self.width) and self.dtype == np.uint8
        if matrix and same and frame.format.name in COMMON_FORMATS and frame.planes[0].line_size > 0:
            return _convert_common(frame, matrix)
        converted = reformatter.reformat(
            frame,
            self.width,
            self.height,
            "rgb24" if self.dtype == np.uint8 else "rgb48le",
            src_colorspace=None if matrix is None or matrix is tagged else matrix.colorspace,
            threads=1,
        )
        # A frame that was RGB already belongs to the codec or the cache.
        return converted.to_ndarray().copy() if converted is frame else converted.to_ndarray()


def _convert_common(frame: av.VideoFrame, matrix: Matrix) -> np.ndarray:
    bits = frame.format.components[0].bits
    full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    dtype = "u1" if bits == 8 else "<u2"
    planes = [read_only(np.frombuffer(plane, dtype).reshape(plane.height, -1)) for plane in frame.planes]
    rows = np.arange(frame.height)
    if len(planes[1]) < frame.height:
        # Each field of an interlaced frame has chroma rows of its own.
        rows = np.minimum(
            rows // 4 * 2 + rows % 2 if frame.interlaced_frame else rows // 2, len(planes[1]) - 1
        )
    rgb = np.empty((frame.height, frame.width, 3), np.uint8)
    factors = ycbcr.factors(matrix.red, matrix.blue, full_range, bits)
    ycbcr.to_rgb(*planes, rows, factors, rgb.reshape(frame.height, -1))
    return rgb
