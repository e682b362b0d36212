"""Blanco et al.'s start: find object and background with a Gaussian mixture in the HS plane."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from chromacut.color import injection
from chromacut.errors import ChromacutError
from chromacut.images import Frame, as_frame, as_source
from chromacut.seeds.marks import Marks, make_record
from chromacut.seeds.record import SCENE_PIXELS, Record

MOST_COMPONENTS = 7
FITTED_PIXELS = 2000
# Keeps a flat colour's component from shrinking to a point.
LEAST_VARIANCE = 1e-4


class Classes(NamedTuple):
    """The mixture and the seeds taken from it.

    Attributes
    ----------
    mixture : GaussianMixture
        Fitted to `disc` coordinates.
    nearest : int
        The object's component: the one nearest the given colour.
    rival : int
        The background component that is both likely and close (eq. 7).
    record : Record
        As many seeds of the object, as class 2, as of the background.
    """

    mixture: GaussianMixture
    nearest: int
    rival: int
    record: Record

    def components(self, colors: np.ndarray) -> np.ndarray:
        """The component of each of (N, 3) colours."""
        return self.mixture.predict(disc(colors))


def disc(colors: np.ndarray) -> np.ndarray:
    """(N, 2) places on the HS plane: hue is the angle and saturation the radius, so reds stay together."""
    hue, saturation = injection.hue_saturation(colors)
    return np.column_stack([saturation * np.cos(hue), saturation * np.sin(hue)]).astype(float)


def find_classes(image: Any, color: np.typing.ArrayLike, *, white_level: float | None = None) -> Classes:
    """The classes of one image, the object being the component nearest to an RGB ``color`` in 0..1."""
    wanted = np.asarray(color, float)
    if wanted.shape != (3,) or not np.all((wanted >= 0) & (wanted <= 1)):
        raise ChromacutError(
            f"{color!r} is not a colour. Give red, green and blue from 0 to 1, not 0 to 255."
        )
    source = as_source(image, white_level)
    positions, colors = _sample(as_frame(source))
    points = disc(colors)
    mixture = _best_mixture(points[:: -(-len(points) // FITTED_PIXELS) or 1])
    members = mixture.predict(points)
    nearest, threats = _roles(mixture, colors, members, disc(wanted[None]))
    cores = {
        number: _core(mixture, number, points, colors, members, number == nearest)
        for number in (nearest, *threats)
    }
    rival = max(threats, key=threats.__getitem__)
    chosen = _draw(cores[nearest], cores[rival], [cores[number] for number in threats])
    marks = Marks(
        positions[chosen.ravel()],
        np.repeat(np.array([2, 0], np.int32), chosen.shape[1]),
        np.ones(chosen.size),
    )
    return Classes(mixture, nearest, rival, make_record(source, 0, marks))


def _sample(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """The positions and colours of the frame's valid scene pixels."""
    grid = frame.sample(SCENE_PIXELS)
    valid = ~np.isnan(grid[..., 0])
    step = frame.sample_step(SCENE_PIXELS)
    return np.argwhere(valid) * step + np.minimum(step // 2, np.subtract(frame.shape, 1)), grid[valid]


def _best_mixture(points: np.ndarray) -> GaussianMixture:
    """The mixture with the lowest BIC, of two components at least."""
    distinct = len(np.unique(points.round(3), axis=0))
    if distinct < 2:
        raise _one_color()
    with warnings.catch_warnings():
        # A fit that is cut short has a worse BIC, which is judgement enough.
        warnings.simplefilter("ignore", ConvergenceWarning)
        mixtures = [
            GaussianMixture(
                count,
                tol=5e-3,
                max_iter=30,
                reg_covar=LEAST_VARIANCE,
                init_params="k-means++",
                random_state=0,
            ).fit(points)
            for count in range(2, min(MOST_COMPONENTS, distinct) + 1)
        ]
    return min(mixtures, key=lambda mixture: mixture.bic(points))


def _one_color() -> ChromacutError:
    return ChromacutError(
        "The image has one hue and saturation all over, so no object stands out. Mark seeds by hand instead."
    )


def _roles(
    mixture: GaussianMixture, colors: np.ndarray, members: np.ndarray, wanted: np.ndarray
) -> tuple[int, dict[int, float]]:
    """The object's component, and eq. 7 for each of the others."""
    distances = np.linalg.norm(mixture.means_ - wanted, axis=1)
    nearest, *others = sorted(np.unique(members).tolist(), key=distances.__getitem__)
    if not others:
        raise _one_color()
    ratios = {
        n: injection.fisher_ratio(colors[members == nearest], colors[members == n]).sum() for n in others
    }
    return nearest, {n: mixture.weights_[n] / np.sqrt(max(ratios[n], 1e-12)) for n in others}


def _core(
    mixture: GaussianMixture,
    number: int,
    points: np.ndarray,
    colors: np.ndarray,
    members: np.ndarray,
    is_object: bool,
) -> np.ndarray:
    """Indices of a component's truncated seeds, or of all its pixels if none is near its peak."""
    mine = np.flatnonzero(members == number)
    whitened = (points[mine] - mixture.means_[number]) @ mixture.precisions_cholesky_[number]
    shares = injection.OBJECT_CORE if is_object else injection.BACKGROUND_CORE
    core = injection.core((whitened**2).sum(axis=1) / 2, colors[mine], shares)
    return mine[core] if core.any() else mine


def _draw(found: np.ndarray, rival: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """Indices (2, N) of object and background seeds. The rival has half the background; all have some."""
    rng = np.random.default_rng(0)
    count = max(len(found), 2 * len(others))
    each = count // 2 // len(others)
    shares = [(rival, count - each * len(others)), *((core, each) for core in others)]
    background = [np.resize(rng.permutation(core), share) for core, share in shares]
    return np.array([np.resize(found, count), np.concatenate(background)])
