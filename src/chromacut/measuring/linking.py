"""Give objects identities that last from frame to frame."""

import numpy as np

from chromacut.kernels.matching import AGE, COLUMN, COLUMN_SPEED, ROW, ROW_SPEED, SIZE, VALUE, match
from chromacut.kernels.objects import AREA, CLASS, X, Y

# An object that drops out for up to this many frames keeps its identity.
MAX_ABSENCE = 2
# Smaller ones are specks of noise, which would otherwise find a partner by chance.
MIN_REMEMBERED_SIZE = 4


class Linker:
    """Matches each frame's objects to those of one class that were expected there, best pairs first."""

    def __init__(self) -> None:
        self._last_id = 0
        self.forget()

    def forget(self) -> None:
        """Take all objects of the next frame as new."""
        self._known = np.empty((0, AGE + 1))
        self._ids = np.empty(0, np.int64)

    def link(self, sums: np.ndarray) -> np.ndarray:
        """The identities, from 1, of the next frame's objects."""
        found = np.zeros((len(sums), AGE + 1))
        found[:, ROW], found[:, COLUMN] = sums[:, Y] / sums[:, AREA], sums[:, X] / sums[:, AREA]
        found[:, SIZE], found[:, VALUE] = np.sqrt(sums[:, AREA]), sums[:, CLASS]
        partners = match(self._known, found)
        seen = np.flatnonzero(partners >= 0)
        earlier = self._known.take(partners[seen], axis=0)
        for axis, speed in ((ROW, ROW_SPEED), (COLUMN, COLUMN_SPEED)):
            found[seen, speed] = (found[seen, axis] - earlier[:, axis]) / earlier[:, AGE]
        ids = self._last_id + np.cumsum(partners < 0)
        ids[seen] = self._ids[partners[seen]]
        self._last_id += len(found) - len(seen)
        self._remember(found, ids, partners[seen])
        return ids

    def _remember(self, found: np.ndarray, ids: np.ndarray, matched: np.ndarray) -> None:
        awaited = (self._known[:, AGE] <= MAX_ABSENCE) & (self._known[:, SIZE] >= MIN_REMEMBERED_SIZE)
        awaited[matched] = False
        self._known = np.concatenate([found, self._known[awaited]])
        self._known[:, AGE] += 1
        self._ids = np.concatenate([ids, self._ids[awaited]])
