"""The hue-saturation plane of HSI, for colour injection: coordinates, Fisher ratios and Gaussians.

These run again for every frame, since every frame has its own vector.
"""

import numpy as np

from chromacut.kernels.threads import kernel

# Black has no saturation of its own; it is given that of the darkest 8-bit colour.
LEAST_INTENSITY = 1 / 765
LEAST_VARIANCE = 1e-12


@kernel
def _plane(red: float, green: float, blue: float) -> tuple[float, float, float]:
    """C1, C2 and S."""
    intensity = (red + green + blue) / 3
    saturation = (intensity - min(red, green, blue)) / max(intensity, LEAST_INTENSITY)
    return red - (green + blue) / 2, np.sqrt(3) / 2 * (green - blue), saturation


@kernel
def coordinates(colors: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """C1, C2 and S, as (3, N), of (N, 3) colours with ``vector`` added."""
    out = np.empty((3, len(colors)))
    for i in range(len(colors)):
        out[0, i], out[1, i], out[2, i] = _plane(
            colors[i, 0] + vector[0], colors[i, 1] + vector[1], colors[i, 2] + vector[2]
        )
    return out


@kernel
def _moments(colors: np.ndarray, vector: np.ndarray) -> tuple[float, float, float, float, float]:
    """Mean C1, C2 and S, the variance of hue, and the variance of S."""
    c1 = c2 = cos = sin = total = squares = 0.0
    for i in range(len(colors)):
        x, y, s = _plane(colors[i, 0] + vector[0], colors[i, 1] + vector[1], colors[i, 2] + vector[2])
        length = np.sqrt(x * x + y * y)
        inverse = 1 / length if length > 1e-9 else 0.0
        # Grey has hue 0, as atan2 has it.
        cos += x * inverse if length > 1e-9 else 1.0
        sin += y * inverse
        c1, c2, total, squares = c1 + x, c2 + y, total + s, squares + s * s
    n = len(colors)
    return c1 / n, c2 / n, total / n, 1 - (cos**2 + sin**2) / n**2, squares / n - (total / n) ** 2


@kernel
def fisher_ratios(first: np.ndarray, second: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """FR_H, FR_S and the angle between two classes of (N, 3) colours, as (3, V), for each vector added."""
    out = np.empty((3, len(vectors)))
    for v in range(len(vectors)):
        x0, y0, s0, hue_variance0, s_variance0 = _moments(first, vectors[v])
        x1, y1, s1, hue_variance1, s_variance1 = _moments(second, vectors[v])
        grey = min(x0 * x0 + y0 * y0, x1 * x1 + y1 * y1) < 1e-18
        angle = 0.0 if grey else np.arctan2(abs(x0 * y1 - y0 * x1), x0 * x1 + y0 * y1)
        out[0, v] = angle**2 / max(hue_variance0 + hue_variance1, LEAST_VARIANCE)
        out[1, v] = (s0 - s1) ** 2 / max(s_variance0 + s_variance1, LEAST_VARIANCE)
        out[2, v] = angle
    return out


@kernel
def _turn(angle: float) -> float:
    """An angle between -2 pi and 2 pi, brought within pi of 0."""
    return angle - 2 * np.pi * ((angle > np.pi) - (angle < -np.pi))


@kernel
def fit_gaussians(
    hue: np.ndarray, saturation: np.ndarray, starts: np.ndarray, blur: np.ndarray
) -> np.ndarray:
    """A Gaussian for each stretch between ``starts``, widened by its row of ``blur`` (variances of H and S).

    Rows are the means of H and S, the entries HH, HS and SS of the inverse covariance, and the log of
    the peak density.
    """
    out = np.empty((len(starts) - 1, 6))
    for k in range(len(out)):
        members = range(starts[k], starts[k + 1])
        n, cos, sin, mean_s = len(members), 0.0, 0.0, 0.0
        for i in members:
            cos, sin, mean_s = cos + np.cos(hue[i]), sin + np.sin(hue[i]), mean_s + saturation[i] / n
        mean_h = np.arctan2(sin, cos)
        hh, hs, ss = blur[k, 0], 0.0, blur[k, 1]
        for i in members:
            dh, ds = _turn(hue[i] - mean_h), saturation[i] - mean_s
            hh, hs, ss = hh + dh * dh / n, hs + dh * ds / n, ss + ds * ds / n
        det = hh * ss - hs * hs
        out[k, 0], out[k, 1], out[k, 5] = mean_h, mean_s, -np.log(2 * np.pi * np.sqrt(det))
        out[k, 2], out[k, 3], out[k, 4] = ss / det, -hs / det, hh / det
    return out


@kernel
def log_densities(hue: np.ndarray, saturation: np.ndarray, gaussians: np.ndarray) -> np.ndarray:
    """(K, N) log densities under the rows of `fit_gaussians`, hue being unwrapped round each mean."""
    out = np.empty((len(gaussians), len(hue)), np.float32)
    for k in range(len(gaussians)):
        mean_h, mean_s, hh, hs, ss, peak = gaussians[k]
        for i in range(len(hue)):
            dh, ds = _turn(hue[i] - mean_h), saturation[i] - mean_s
            out[k, i] = peak - (hh * dh * dh + 2 * hs * dh * ds + ss * ds * ds) / 2
    return out


@kernel
def likeliest(densities: np.ndarray) -> np.ndarray:
    """``densities.argmax(axis=0)``, which NumPy does ten times more slowly."""
    best, which = densities[0].copy(), np.zeros(densities.shape[1], np.int32)
    for k in range(1, len(densities)):
        for i in range(len(best)):
            which[i] = k if densities[k, i] > best[i] else which[i]
            best[i] = max(best[i], densities[k, i])
    return which
