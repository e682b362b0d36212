"""Turn stored pictures upright, by a video's display matrix or a photograph's EXIF tag."""

from typing import Any, NamedTuple

import numpy as np

from chromacut.kernels.turning import copy_rgb

EXIF_ORIENTATION = 274


class Orientation(NamedTuple):
    """What makes a stored picture upright, in this order."""

    transpose: bool = False
    flip_rows: bool = False
    flip_columns: bool = False

    @classmethod
    def from_display_matrix(cls, matrix: Any) -> "Orientation":
        """From FFmpeg's nine integers, or None. Its angle alone cannot tell a mirror from a half turn."""
        if matrix is None:
            return cls()
        (a, b, _), (c, d, _), _ = np.frombuffer(matrix, np.int32).reshape(3, 3).tolist()
        return cls(True, b < 0, c < 0) if abs(b) > abs(a) else cls(False, d < 0, a < 0)

    @classmethod
    def from_exif(cls, tag: Any) -> "Orientation":
        """From the value of the orientation tag, 1 to 8, or None."""
        return cls(tag in (5, 6, 7, 8), tag in (3, 4, 7, 8), tag in (2, 3, 6, 7))

    def shape(self, height: int, width: int) -> tuple[int, int]:
        """The upright height and width of a stored picture."""
        return (width, height) if self.transpose else (height, width)

    def upright(self, picture: np.ndarray) -> np.ndarray:
        """A picture, (H, W) or (H, W, channels), upright and contiguous."""
        turned = picture.swapaxes(0, 1) if self.transpose else picture
        turned = turned[:: -1 if self.flip_rows else 1, :: -1 if self.flip_columns else 1]
        if any(self) and picture.shape[2:] == (3,) and picture.dtype.isnative:
            return copy_rgb(turned)
        return np.ascontiguousarray(turned)

    def upright_points(self, points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Where (N, 2) points on a stored picture of this shape lie once it is upright."""
        turned = points[:, ::-1] if self.transpose else points
        last = np.array(self.shape(*shape)) - 1
        return np.where([self.flip_rows, self.flip_columns], last - turned, turned)
