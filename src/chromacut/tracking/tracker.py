"""Follow marked objects through a video, computing only what is asked for and not yet known."""

from bisect import bisect_right
from collections.abc import Iterator
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import as_source
from chromacut.images.frame import WHOLE_PIXELS
from chromacut.io.lazy import Progress
from chromacut.limits import MAX_SEED_FRAMES, check_limit
from chromacut.tracking.legs import Backward, Forward, Leg
from chromacut.tracking.regions import joined, painted
from chromacut.tracking.storage import Reader
from chromacut.tracking.strokes import Strokes, label_type, read_strokes

# A leg that reaches the next marked frame keeps its followers, in case that frame's strokes are taken
# back, unless it is so short that starting over is cheaper than the memory.
SHORT_LEG = 12


class _Plan(NamedTuple):
    """The legs that the current strokes call for. It is replaced whole, so readers need no lock."""

    forward: list[Forward]
    backward: list[tuple[Backward, list[int]]]
    dtype: np.dtype


class Tracker:
    """The labels of a video's marked objects, computed on demand and kept up to date as strokes change.

    Every method may be called from any thread. Results are kept in a temporary file.

    Parameters
    ----------
    video : array-like, shape (T, H, W, 3)
    background : int
        The background's value in the strokes: 0 for complete masks.
    white_level : float, optional
        The value of full white.

    Examples
    --------
    >>> from chromacut import samples
    >>> video, strokes = samples.clip()
    >>> tracker = Tracker(video)
    >>> tracker.mark({0: strokes})
    >>> list(tracker.run(range(2, 3)))
    [0, 1, 2]
    >>> np.unique(tracker[2]).tolist(), tracker.done(3)
    ([0, 2, 3], False)
    """

    def __init__(self, video: Any, *, background: int = 1, white_level: float | None = None) -> None:
        self._source, self._background = as_source(video, white_level), background
        if sum(size > 1 for size in self._source.leading) > 1:
            raise ChromacutError(
                f"Objects are followed along one axis, but this stack has frames of {self._source.leading}. "
                "Pick one series of frames."
            )
        height, width = self._source.frame_shape
        check_limit(height * width, WHOLE_PIXELS, "pixels in a frame to follow", "Crop or shrink the video.")
        self.shape = (len(self._source), height, width)
        self._plan = _Plan([], [], np.dtype(np.uint8))
        self._reader = Reader(self._source)
        self._lock = RLock()

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def dtype(self) -> np.dtype:
        """uint8, or wider if a stroke's value needs it."""
        return self._plan.dtype

    def mark(self, strokes: Any) -> None:
        """Replace all the strokes, in any form that `track` takes, and forget what the change can affect."""
        marked = read_strokes(self._source, strokes, self._background)
        check_limit(len(marked), MAX_SEED_FRAMES, "marked frames", "Mark only those that need correcting.")
        with self._lock:
            self._plan = _replanned(self._plan, marked)

    def run(self, frames: range | None = None) -> Iterator[int]:
        """Compute what ``frames`` (by default, all) still need, yielding the number of each in turn.

        To cancel, stop iterating: the next run goes on from there.
        """
        while (number := self._step(frames)) is not None:
            yield number

    def follow(self, frames: range | None, progress: Progress) -> None:
        """`run` to its end, calling ``progress`` with the steps done and their total."""
        steps = self.steps(frames)
        for step, _ in enumerate(self.run(frames), start=1):
            progress(step, max(step, steps))

    def steps(self, frames: range | None = None) -> int:
        """How many more numbers `run` will yield."""
        return sum(leg.missing(goal) for leg, goal in self._goals(frames))

    def done(self, frame: int) -> bool:
        """Whether the frame's labels are final."""
        return bool(self._plan.forward) and not self.steps(range(frame, frame + 1))

    def __getitem__(self, frame: int) -> np.ndarray:
        """What is known of a frame now, which may be nothing. It never computes or waits."""
        plan, frame = self._plan, range(len(self))[frame]
        layers = []
        for leg, new in reversed(plan.backward):
            if frame < leg.start and (runs := leg.get(frame)):
                layers.append(runs.select(np.isin(runs.value, new)))
        place = bisect_right(plan.forward, frame, key=lambda leg: leg.start)
        if place and (runs := plan.forward[place - 1].get(frame)):
            layers.append(runs)
        return painted(joined(layers), self.shape[1:], plan.dtype)

    def labels(self, frame: int) -> np.ndarray:
        """A frame's final labels, after computing whatever they need."""
        frame = range(len(self))[frame]
        for _ in self.run(range(frame, frame + 1)):
            pass
        return self[frame]

    def frames(self, numbers: range) -> Iterator[np.ndarray]:
        """Yield the final labels of these frames, and then close the tracker."""
        try:
            yield from map(self.labels, numbers)
        finally:
            self.close()

    def close(self) -> None:
        """Forget the strokes and the results, and let go of the video's decoder."""
        with self._lock:
            self._plan = _Plan([], [], self.dtype)
            self._reader.close()

    def _step(self, frames: range | None) -> int | None:
        with self._lock:
            leg = next((leg for leg, goal in self._goals(frames) if leg.missing(goal)), None)
            if leg is None:
                return None
            number = leg.advance(self._reader)
            if self._finished(leg, number):
                leg.release()
            return number

    def _finished(self, leg: Leg, number: int) -> bool:
        if not 0 <= number + leg.direction < len(self):
            return True
        ends = (
            other.start - (other.before is None) for other in self._plan.forward if other.start > leg.start
        )
        return 0 <= number - leg.start < SHORT_LEG and leg.direction > 0 and number == next(ends, None)

    def _goals(self, frames: range | None) -> list[tuple[Leg, int]]:
        """The legs that ``frames`` need, in the order of computing, and the frame that each must reach."""
        plan, frames = self._plan, range(len(self)) if frames is None else frames
        if not frames:
            return []
        first, last = sorted((frames[0], frames[-1]))
        if first < 0 or last >= len(self):
            raise ChromacutError(
                f"Frames {first} to {last} are not all among the video's {len(self)}, counted from 0."
            )
        backward: list[tuple[Leg, int]] = [(leg, first) for leg, _ in plan.backward if leg.start > first]
        origins = {leg.start for leg, _ in backward}
        forward: list[tuple[Leg, int]] = []
        end, awaited = len(self), False
        for leg in reversed(plan.forward):
            shown = leg.start <= last and first < end
            if awaited or shown or leg.start in origins:
                forward.append((leg, end if awaited else min(last, end - 1) if shown else leg.start))
                awaited = leg.before is not None and not len(leg.results)
            end = leg.start
        return forward[::-1] + backward


def _replanned(old: _Plan, marked: dict[int, Strokes]) -> _Plan:
    """Legs for these strokes. One is kept if its own strokes and all that it builds on are unchanged."""
    forwards, backwards = (
        {leg.start: leg for leg in old.forward},
        {leg.forward: leg for leg, _ in old.backward},
    )
    plan, seen = _Plan([], [], label_type(marked)), frozenset[int]()
    for start, strokes in marked.items():
        values = strokes.values
        if not seen and not values:
            continue
        # A complete mask of every object owes nothing to the frames before it.
        before = plan.forward[-1] if seen and not (strokes.complete and values >= seen) else None
        leg = forwards.get(start)
        if not (leg and leg.before is before and leg.strokes.same(strokes)):
            leg = Forward(start, strokes, before)
        plan.forward.append(leg)
        if start and values - seen:
            plan.backward.append((backwards.get(leg) or Backward(leg), sorted(values - seen)))
        seen |= values
    return plan


def track(
    video: Any, strokes: Any, *, background: int = 1, white_level: float | None = None
) -> Iterator[np.ndarray]:
    """Follow the marked objects through a video, and yield each frame's labels in order.

    Each object is followed forward and backward from the first frame on which it is marked. Strokes on a
    later frame correct the result from there on.

    Parameters
    ----------
    video : array-like, shape (T, H, W, 3)
    strokes : array-like of shape (H, W) or (T, H, W), or dict of frame to (H, W)
        0 is unmarked, 1 is background and 2 upward are objects. 2-D strokes are frame 0's.
    background : int
        The background's value in ``strokes``: 0 for complete masks.
    white_level : float, optional
        The value of full white.

    Yields
    ------
    array, shape (H, W)
        0 for background, and each object's own value. An absent object has no pixels.

    Examples
    --------
    >>> from chromacut import samples
    >>> video, strokes = samples.clip()
    >>> [np.unique(labels).tolist() for labels in track(video[:2], strokes)]
    [[0, 2, 3], [0, 2, 3]]
    """
    tracker = Tracker(video, background=background, white_level=white_level)
    tracker.mark(strokes)
    return tracker.frames(range(len(tracker)))
