"""From the network's planes and the seeds' evidence to labels and scores at full resolution."""

from dataclasses import dataclass

import numpy as np

from chromacut.kernels.skin import label_rows
from chromacut.kernels.threads import in_bands

# The network is always given this chance of being wrong, so that seeds can overrule it anywhere.
DOUBT = 0.01


class Rule:
    """How the classes compete, for each colour cell and any value of the planes.

    With p the chance of skin, background scores ``(1 - p) * (1 + evidence)``, skin ``p * (1 + evidence)``,
    and any other class its evidence alone. So as p rises the winner is background, then perhaps the best
    other class, the rival, and then skin: two cuts describe it.

    Parameters
    ----------
    skin : int
        Skin's index among the classes.
    odds : (cells,) float32
        What a colour adds to the planes' value, to give log-odds of skin.
    evidence : (classes, cells) float32
        From the seeds.
    """

    def __init__(self, skin: int, odds: np.ndarray, evidence: np.ndarray) -> None:
        self.skin, self.odds = skin, odds
        self.gains, others = evidence.copy(), evidence.copy()
        self.gains[[0, skin]] += 1
        others[[0, skin]] = 0
        background, own, rival = self.gains[0], self.gains[skin], others.max(axis=0)
        chances = [np.maximum(background / (background + own), rival / own), 1 - rival / background]
        self.cuts = _log_odds(np.stack(chances)) - odds
        self.rivals = others.argmax(axis=0).astype(np.uint8) if len(others) > 2 else np.empty(0, np.uint8)

    def scores(self, cells: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(classes, ...) scores that add up to 1, for pixels' colour cells and values."""
        chance = _chance(values + self.odds.take(cells))
        scores = self.gains.take(cells, axis=1)
        scores[0] *= 1 - chance
        scores[self.skin] *= chance
        scores /= scores.sum(axis=0)
        return scores


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + (0.5 - DOUBT) * np.tanh(log_odds / 2)


def _log_odds(chance: np.ndarray) -> np.ndarray:
    """The inverse of `_chance`, and infinite for chances that it never reaches."""
    with np.errstate(divide="ignore"):
        return 2 * np.arctanh(((chance - 0.5) / (0.5 - DOUBT)).clip(-1, 1))


@dataclass(frozen=True)
class SkinClassifier:
    """One frame's (rows, columns, 4) planes, from a sample that was taken every ``step`` pixels."""

    rule: Rule
    planes: np.ndarray
    step: int
    halo: int = 0

    def classify(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        (height, width, _), (top, left) = rgb.shape, origin
        out = np.empty((height, width), np.uint8)
        in_bands(lambda a, b: self._label(rgb[a:b], (top + a, left), out[a:b], 1), height, width)
        return out

    def scores(self, rgb: np.ndarray, origin: tuple[int, int]) -> np.ndarray:
        return self.rule.scores(*self._label(rgb, origin, np.empty(rgb.shape[:2], np.uint8), len(rgb)))

    def _label(
        self, rgb: np.ndarray, origin: tuple[int, int], out: np.ndarray, kept_rows: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fill ``out``, and return the colour cells and the planes' values of ``kept_rows`` rows."""
        cells, values = (np.empty((kept_rows, out.shape[1]), dtype) for dtype in (np.uint32, np.float32))
        places = tuple(self._places(axis, origin[axis], out.shape[axis]) for axis in (0, 1))
        rule = self.rule.cuts, self.rule.skin, self.rule.rivals
        label_rows(rgb.reshape(len(rgb), -1), self.planes, places, rule, cells, values, out)
        return cells, values

    def _places(self, axis: int, first: int, count: int) -> np.ndarray:
        """Where pixels lie in the grid of planes, whose cells are centred between two samples."""
        samples = (np.arange(first, first + count) - self.step // 2) / self.step
        return ((samples - 0.5) / 2).clip(0, self.planes.shape[axis] - 1).astype(np.float32)
