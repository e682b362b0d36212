"""Bring pixels of any type and layout into the form that the models read."""

import numpy as np

from chromacut.kernels.threads import kernel


@kernel
def interleave(pixels: np.ndarray, out: np.ndarray) -> None:
    """Copy the first three channels of (h, w, c) pixels, whatever their strides."""
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            for channel in range(3):
                out[y, x, channel] = pixels[y, x, channel]


@kernel
def rescale(values: np.ndarray, factor: np.float32, top: np.float32, out: np.ndarray) -> bool:
    """Round ``values * factor`` into 0..top. Return whether any was NaN, which becomes 0."""
    gaps = False
    for i in range(values.size):
        value = np.float32(values[i]) * factor + np.float32(0.5)
        gaps |= value != value
        value = value if value > 0 else np.float32(0)
        out[i] = np.int32(value if value < top else top)
    return gaps
