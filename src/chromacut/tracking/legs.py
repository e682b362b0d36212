"""The stretches in which a video is followed: forward from each marked frame, and backward from some."""

from abc import ABC, abstractmethod

import numpy as np

from chromacut.images import Frame
from chromacut.kernels.components import Runs, find_runs
from chromacut.tracking import group
from chromacut.tracking.correction import corrected
from chromacut.tracking.follower import Follower
from chromacut.tracking.regions import painted, with_value
from chromacut.tracking.still import find_marked, with_strokes
from chromacut.tracking.storage import Reader, Shelf
from chromacut.tracking.strokes import Strokes


class Leg(ABC):
    """Results for the frames ``start``, ``start + direction`` and so on, as far as they are known."""

    direction: int

    def __init__(self, start: int) -> None:
        self.start = start
        self.results = Shelf()
        self._followers: dict[int, Follower] | None = None
        # How many frames the followers have seen: fewer than the results, if they were released meanwhile.
        self._reached = 0

    def missing(self, number: int) -> int:
        """How many steps it takes until frame ``number`` is known."""
        place = (number - self.start) * self.direction
        return 0 if place < len(self.results) else place + 1 - self._reached

    def get(self, number: int) -> Runs | None:
        """The frame's labels, if they are known."""
        place = (number - self.start) * self.direction
        return self.results[place] if 0 <= place < len(self.results) else None

    def advance(self, reader: Reader) -> int:
        """Do one frame's work, and give its number."""
        number = self.start + self._reached * self.direction
        try:
            if self._reached:
                self._follow(reader, number)
            elif not len(self.results):
                self.results.append(self._first(reader.frame(number, self.direction)))
        except BaseException:
            self.release()  # some followers may have moved on, and others not
            raise
        self._reached += 1
        return number

    def release(self) -> None:
        """Free the followers. To go any farther, the leg will start over."""
        self._followers, self._reached = None, 0

    def _follow(self, reader: Reader, number: int) -> None:
        if self._followers is None:
            self._followers = self._set_out(reader)
        previous = reader.frame(number - self.direction, self.direction)
        runs = group.step(self._followers, previous, reader.frame(number, self.direction))
        if self._reached == len(self.results):
            self.results.append(runs)

    @abstractmethod
    def _first(self, frame: Frame) -> Runs:
        """The labels of the frame ``start``."""

    @abstractmethod
    def _set_out(self, reader: Reader) -> dict[int, Follower]:
        """The followers on that frame."""


class Forward(Leg):
    """From a marked frame on. It corrects what the leg ``before`` it, if any, followed into that frame."""

    direction = 1

    def __init__(self, start: int, strokes: Strokes, before: "Forward | None") -> None:
        super().__init__(start)
        self.strokes, self.before = strokes, before
        # For each object, the leg on whose first frame it was last marked and seen; None for this one.
        self._anchors: dict[int, Forward | None] = {}

    def _first(self, frame: Frame) -> Runs:
        labels = self._corrected(frame)
        runs = find_runs(with_strokes(labels, frame, self.strokes.runs))
        if self.before:
            self._anchors = {value: leg or self.before for value, leg in self.before._anchors.items()}
        for value in np.unique(runs.value).tolist():
            trimmed = self.before and self.before.get(self.start)
            if value in self.strokes.values or (
                trimmed and not np.array_equal(with_value(trimmed, value), with_value(runs, value))
            ):
                self._anchors[value] = None
        return runs

    def _corrected(self, frame: Frame) -> np.ndarray:
        followed = self.before.get(self.start) if self.before else None
        if self.strokes.complete:
            return np.zeros(frame.shape, np.int32)
        if followed is None:
            return painted(find_marked(frame, self.strokes.runs), frame.shape, np.int32)
        return corrected(frame, painted(followed, frame.shape, np.int32), self.strokes.runs)

    def _set_out(self, reader: Reader) -> dict[int, Follower]:
        followers = {}
        for value, anchor in sorted(self._anchors.items()):
            leg = anchor or self
            followers[value] = Follower(
                reader.frame(leg.start, anchor is None), with_value(leg.results[0], value)
            )
            if anchor:
                followers[value].resume(reader.frame(self.start, 1), with_value(self.results[0], value))
        return followers


class Backward(Leg):
    """Back from the first frame of a ``forward`` leg, for the objects that are first marked there."""

    direction = -1

    def __init__(self, forward: Forward) -> None:
        super().__init__(forward.start)
        self.forward = forward

    def _first(self, frame: Frame) -> Runs:
        return self.forward.results[0]

    def _set_out(self, reader: Reader) -> dict[int, Follower]:
        # The other objects come along, so that they are not mistaken for the new ones.
        frame, runs = reader.frame(self.start, -1), self.results[0]
        return {value: Follower(frame, with_value(runs, value)) for value in np.unique(runs.value).tolist()}
