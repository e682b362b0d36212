"""The colour spaces of Fang and Tan (2000), and three more that users expect."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chromacut.errors import ChromacutError

LUMA = np.array([0.299, 0.587, 0.114])
# Brightness, red against green, and yellow against blue.
OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_D65 = np.array([0.95047, 1.0, 1.08883])


class Space(NamedTuple):
    """Names of the axes, and the function from (3, ...) RGB planes to coordinate planes."""

    axes: tuple[str, ...]
    function: Callable[[np.ndarray], np.ndarray]

    @property
    def circular(self) -> bool:
        """Whether the first axis is a hue, which runs from 0 to 1 and wraps."""
        return self.axes[0] == "H"


def _mix(matrix: np.typing.ArrayLike) -> Callable[[np.ndarray], np.ndarray]:
    """A linear map. Spelt out, because BLAS rounds one colour differently in batches of other sizes."""
    rows = np.asarray(matrix).tolist()
    return lambda rgb: np.stack([r * rgb[0] + g * rgb[1] + b * rgb[2] for r, g, b in rows])


def _chromaticity(rgb: np.ndarray) -> np.ndarray:
    total = rgb[0] + rgb[1] + rgb[2]
    return np.divide(rgb[:2], total, out=np.full_like(rgb[:2], 1 / 3), where=total != 0)


def _hue(rgb: np.ndarray) -> np.ndarray:
    red, green, blue = rgb
    top = rgb.max(axis=0)
    spread = top - rgb.min(axis=0)
    sixths = np.where(
        top == red, green - blue, np.where(top == green, blue - red + 2 * spread, red - green + 4 * spread)
    )
    hue = np.divide(sixths, 6 * spread, out=np.zeros_like(top), where=spread != 0)
    return (hue + (hue < 0))[None]


def _saturation(rgb: np.ndarray) -> np.ndarray:
    top = rgb.max(axis=0)
    return np.divide(top - rgb.min(axis=0), top, out=np.zeros_like(top), where=top != 0)[None]


def _lab(rgb: np.ndarray) -> np.ndarray:
    light = np.where(rgb > 0.04045, ((np.maximum(rgb, 0) + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = _mix(_XYZ / _D65[:, None])(light)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.stack([1.16 * y - 0.16, 5 * (x - y), 2 * (y - z)])


SPACES = {
    "RGB": Space(("R", "G", "B"), lambda rgb: rgb),
    "RG": Space(("R", "G"), lambda rgb: rgb[:2]),
    "rg": Space(("r", "g"), _chromaticity),
    "HS": Space(("H", "S"), lambda rgb: np.concatenate([_hue(rgb), _saturation(rgb)])),
    "H": Space(("H",), _hue),
    "S": Space(("S",), _saturation),
    "I": Space(("I",), _mix([[0.596, -0.274, -0.322]])),
    "KL": Space(("I1", "I2", "I3"), _mix([[1 / 3, 1 / 3, 1 / 3], [0.5, 0, -0.5], [-0.25, 0.5, -0.25]])),
    "CbCr": Space(("Cb", "Cr"), _mix([[-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])),
    "Lab": Space(("L", "a", "b"), _lab),
    "ab": Space(("a", "b"), lambda rgb: _lab(rgb)[1:]),
}


def get_space(name: str) -> Space:
    """The space of this name. Case matters: ``RG`` is not ``rg``."""
    if name not in SPACES:
        raise ChromacutError(f"There is no colour space {name!r}. Choose from {', '.join(SPACES)}.")
    return SPACES[name]


def convert(colors: np.ndarray, space: str) -> np.ndarray:
    """Coordinates (..., d) of RGB colours (..., 3) in 0..1.

    Hue is in turns, Cb and Cr are centred on 0, and CIELAB is divided by 100, so that every axis spans
    about 1.

    Examples
    --------
    >>> convert(np.array([0.5, 0.25, 0.25]), "rg").tolist()
    [0.5, 0.25]
    """
    colors = np.asarray(colors, np.result_type(colors, np.float32))
    planes = get_space(space).function(np.ascontiguousarray(colors.reshape(-1, 3).T))
    return planes.T.reshape(*colors.shape[:-1], len(planes))


def mean_hue(hues: np.ndarray) -> float:
    """The circular mean of hues in turns."""
    angles = 2 * np.pi * hues
    return float(np.arctan2(np.sin(angles).sum(), np.cos(angles).sum()) / (2 * np.pi))


def unwrap(coordinates: np.ndarray, center: float) -> np.ndarray:
    """A copy of (N, d) coordinates whose first, a hue, lies within half a turn of ``center``."""
    unwrapped = coordinates.copy(order="K")
    unwrapped[:, 0] -= np.floor(coordinates[:, 0] - center + 0.5)
    return unwrapped


def luminance_figures(colors: np.ndarray) -> tuple[float, float]:
    """Fang and Tan's L, the mean luminance of (N, 3) colours, and D, L over its standard deviation."""
    if not len(colors):
        return 0.0, 0.0
    luminance = colors @ LUMA
    mean = luminance.sum() / len(luminance)
    variance = max(luminance @ luminance / len(luminance) - mean**2, 0)
    # A flat frame would have an infinite D.
    return float(mean), float(mean / max(variance**0.5, 1 / 255))


def valid_colors(grid: np.ndarray) -> np.ndarray:
    """The colours of a frame's sample as (N, 3), without its NaN."""
    colors = grid.reshape(-1, 3)
    gaps = np.isnan(colors[:, 0])
    return colors[~gaps] if gaps.any() else colors
