"""One pass over the frames, for the table and the model's fit. All of this runs off the GUI thread."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from chromacut.images import Frame
from chromacut.io.lazy import label_planes, source_frames
from chromacut.kernels.objects import CLASS
from chromacut.measuring import class_totals
from chromacut.measuring.objects import find_objects, shape_columns
from chromacut.measuring.table import Rows, tabulate
from chromacut.napari.docks.measure.subject import Subject
from chromacut.napari.jobs import Progress
from chromacut.napari.results import ModelResult, TrackResult
from chromacut.pipeline import map_ahead
from chromacut.segmenters.trust import POOR_FIT
from chromacut.stacks.predicting import predict_frame

SPECK_PIXELS = 20


@dataclass(frozen=True, eq=False)
class Measurement:
    """The tables of some frames of a subject.

    Attributes
    ----------
    subject : Subject
    frames : range
    objects, totals : DataFrame
        As `measure` and `class_totals` give them.
    poor : array
        The frames that fit the model badly.
    identities : int
        How many different objects there are.
    """

    subject: Subject
    frames: range
    objects: Any
    totals: Any
    poor: np.ndarray
    identities: int

    @property
    def has_specks(self) -> bool:
        """Whether most objects in a model's result are too small to be real."""
        small = self.objects["area"].to_numpy() < SPECK_PIXELS * np.prod(self.subject.scale)
        return isinstance(self.subject.result, ModelResult) and 2 * int(small.sum()) > len(small)

    def still_holds(self, frames: Iterable[int]) -> bool:
        """Whether the labels of these frames, which may have been edited, still give the table's rows."""
        subject, numbers = self.subject, self.objects["frame"].to_numpy()
        for frame in filter(self.frames.__contains__, frames):
            rows = self.objects.iloc[slice(*np.searchsorted(numbers, [frame, frame + 1]))]
            sums = find_objects(
                next(label_planes(subject.labels, range(frame, frame + 1))), None, subject.by_value
            )
            now = {"class": sums[:, CLASS], **shape_columns(sums, subject.scale)}
            if not all(np.array_equal(rows[name], values) for name, values in now.items()):
                return False
        return True


def measure_subject(subject: Subject, frames: range, progress: Progress) -> Measurement:
    """Measure some frames, decoding each only once."""
    if isinstance(subject.result, TrackResult):
        subject.result.tracker.follow(frames, progress)
    fits: list[float] = []

    def objects() -> Generator[np.ndarray, None, None]:
        look = partial(_look, subject, progress)
        with closing(map_ahead(look, zip(*_inputs(subject, frames), strict=False))) as looked:
            for sums, fit in looked:
                fits.append(fit)
                yield sums

    rows = Rows(subject.leading, subject.times, subject.scale, subject.by_value, subject.source is not None)
    with closing(objects()) as found:
        table = tabulate(found, rows, frames, subject.names, progress)
    poor = np.asarray(frames)[np.less(fits, POOR_FIT)]
    return Measurement(
        subject, frames, table, class_totals(table, frames, subject.times), poor, table["id"].nunique()
    )


def _inputs(subject: Subject, frames: range) -> tuple[Iterable[Any], Iterable[Frame | None]]:
    """Each frame's labels, or None where they are still to be predicted; and its pixels, if there are any."""
    result, source = subject.result, subject.source
    if isinstance(result, ModelResult):
        return repeat(None), source_frames(result.model.source(source), frames)
    if source is not None and subject.model:
        source = subject.model.source(source)
    return label_planes(subject.labels, frames), source_frames(source, frames) if source else repeat(None)


def _look(subject: Subject, progress: Progress, inputs: tuple[Any, Frame | None]) -> tuple[np.ndarray, float]:
    labels, frame = inputs
    if isinstance(subject.result, ModelResult) and frame is not None:
        # A slide is one long step, which Cancel must be able to stop.
        labels = predict_frame(subject.result.model, frame, lambda: progress(0, 1))
    fit = subject.model.fit_quality(frame) if subject.model else 1.0
    return find_objects(labels, frame, subject.by_value), fit
