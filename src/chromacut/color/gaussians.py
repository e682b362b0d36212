"""Gaussian components in the hue-saturation plane of an injected image."""

from typing import NamedTuple

import numpy as np

from chromacut.color import injection
from chromacut.kernels import hsi

# Each component is widened as if its colours had this much noise, so that a flat colour has a density.
NOISE = 1.5 / 255
# A lone seed is widened by this much more, and n seeds by that over n.
LONE_NOISE = 8 / 255


class Gaussians(NamedTuple):
    """The vector that is added first, and the rows that `hsi.fit_gaussians` gives."""

    vector: np.ndarray
    parameters: np.ndarray

    @classmethod
    def fit(
        cls, colors: np.ndarray, starts: np.ndarray, vector: np.ndarray, most_noise: float
    ) -> "Gaussians":
        """One Gaussian for each stretch of (N, 3) colours between ``starts``."""
        counts = np.diff(starts)
        means = np.add.reduceat(colors, starts[:-1]) / counts[:, None]
        c1, c2, _ = injection.chroma(means, vector)
        noise = np.minimum(NOISE + LONE_NOISE / counts, most_noise)
        # The same noise turns the hue of a grey, and the saturation of a dark colour, much further.
        blur = (noise / np.maximum([np.hypot(c1, c2), means.mean(axis=1)], noise / 2)) ** 2
        hue, saturation = injection.hue_saturation(colors, vector)
        return cls(vector, hsi.fit_gaussians(hue, saturation, starts, np.ascontiguousarray(blur.T)))

    def log_densities(self, colors: np.ndarray) -> np.ndarray:
        """(K, N) log densities of (N, 3) colours."""
        return hsi.log_densities(*injection.hue_saturation(colors, self.vector), self.parameters)

    def weighted(self, priors: np.ndarray) -> "Gaussians":
        """These components, with their densities multiplied by ``priors``."""
        parameters = self.parameters.copy()
        parameters[:, -1] += np.log(priors)
        return Gaussians(self.vector, parameters)

    def likeliest(self, colors: np.ndarray) -> np.ndarray:
        """(N,) the component of each colour."""
        return hsi.likeliest(self.log_densities(colors))

    def cores(self, colors: np.ndarray, is_object: np.ndarray) -> list[np.ndarray]:
        """Each component's truncated seeds among (N, 3) colours."""
        densities = self.log_densities(colors)
        members, cores = hsi.likeliest(densities), []
        for number, peak in enumerate(self.parameters[:, -1]):
            mine = np.flatnonzero(members == number)
            shares = injection.OBJECT_CORE if is_object[number] else injection.BACKGROUND_CORE
            own = colors[mine]
            cores.append(
                own[injection.core(peak - densities[number, mine], own, shares)] if len(own) else own
            )
        return cores
