"""Give objects identities that last from frame to frame."""

import numpy as np

from chromacut.kernels.objects import AREA, CLASS, X, Y, list_matches, pick_matches

# An object that drops out for up to this many frames keeps its identity.
MAX_ABSENCE = 2
# Smaller ones are specks of noise, which would otherwise find a partner by chance.
MIN_REMEMBERED_AREA = 16
# The columns of what is known of an object, as `list_matches` takes them.
POSITION, SIZE, SPEED, AGE = slice(0, 2), 2, slice(4, 6), 6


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
        found[:, POSITION] = sums[:, [Y, X]] / sums[:, [AREA]]
        found[:, SIZE : SIZE + 2] = sums[:, [AREA, CLASS]]
        partners = self._match(found)
        seen = partners >= 0
        earlier = self._known[partners[seen]]
        found[seen, SPEED] = (found[seen, POSITION] - earlier[:, POSITION]) / earlier[:, [AGE]]
        ids = self._last_id + np.cumsum(~seen)
        ids[seen] = self._ids[partners[seen]]
        self._last_id += int((~seen).sum())
        self._remember(found, ids, partners[seen])
        return ids

    def _match(self, found: np.ndarray) -> np.ndarray:
        """Each found object's place among the known ones, or -1."""
        order = np.argsort(found[:, 0], kind="stable")
        matches = list_matches(self._known, found[order])
        pairs = np.ascontiguousarray(matches[np.argsort(matches[:, 0], kind="stable"), 1:], np.int64)
        pairs[:, 1] = order[pairs[:, 1]]
        return pick_matches(pairs, len(self._known), len(found))

    def _remember(self, found: np.ndarray, ids: np.ndarray, matched: np.ndarray) -> None:
        awaited = (self._known[:, AGE] <= MAX_ABSENCE) & (self._known[:, SIZE] >= MIN_REMEMBERED_AREA)
        awaited[matched] = False
        self._known = np.concatenate([found, self._known[awaited]])
        self._known[:, AGE] += 1
        self._ids = np.concatenate([ids, self._ids[awaited]])
