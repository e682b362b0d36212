"""Run a model from files to files."""

import math
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from chromacut.errors import ChromacutError
from chromacut.files import writing
from chromacut.images import TILE, Source
from chromacut.io.images import read_image
from chromacut.io.lazy import Progress, source_frames
from chromacut.io.marks import stored_form
from chromacut.measuring.table import checked_frames
from chromacut.pipeline import map_ahead
from chromacut.segmenters.base import Segmenter
from chromacut.stacks import cluster
from chromacut.stacks.inputs import display_names, is_for_many, list_inputs, output_for, output_names
from chromacut.stacks.outputs import PER_INPUT, Name, Outputs, Result, digest, open_tables, write_results
from chromacut.stacks.predicting import predict_frame
from chromacut.stacks.tables import Tables


class Failure(NamedTuple):
    """An input that was left out of a batch, and why."""

    path: Path
    reason: str


def segment_files(
    model: Segmenter,
    paths: Sequence[Name],
    outputs: Outputs,
    *,
    frames: slice | None = None,
    scale: Any = None,
    scheduler: str | None = None,
    matrix: str | None = None,
    stack: bool | None = None,
    inputs: Sequence[Name] = (),
    progress: Callable[[Path, int, int], None] | None = None,
) -> list[Failure]:
    """Segment images, stacks and videos, and write the outputs.

    Parameters
    ----------
    model : Segmenter
    paths : sequence of paths
        Files and folders.
    outputs : Outputs
        For several inputs, ``labels`` and ``overlay`` are folders, or patterns such as
        ``out/{name}.zarr``. The inputs share the tables.
    frames : slice, optional
        The frames to take from each input.
    scale : float or (float, float), optional
        A pixel's height and width, for the tables.
    scheduler : str, optional
        The address of a Dask scheduler whose workers see the inputs under the same paths.
    matrix : str, optional
        As in `read_video`.
    stack : bool, optional
        Whether a folder is one stack. By default it is if it holds numbered images of one size,
        unless the outputs are named for many.
    inputs : sequence of paths
        Other files that must not be replaced, such as the model's.
    progress : callable, optional
        Called with the input, the steps done and their total. Raise an exception from it to cancel;
        the labels and overlays of finished inputs stay.

    Returns
    -------
    list of Failure
        The bad inputs, in spite of which the rest were done. If all are bad, that is an error.
    """
    given = [Path(path).expanduser() for path in paths]
    many = {kind: is_for_many(path) for kind, path in outputs.paths.items() if kind in PER_INPUT}
    found = list_inputs(given, False if stack is None and len(given) == 1 and any(many.values()) else stack)
    protected = [*found, *inputs]
    _check(outputs, many, len(found), protected)
    connection = cluster.connect(scheduler) if scheduler else nullcontext()
    with (
        connection as client,
        writing(),
        open_tables(outputs, model.settings.class_names, scale=scale) as tables,
    ):
        job = _Job(model, outputs, tables, frames, matrix, client, protected)
        failures = []
        for path, shown, name in zip(found, display_names(found), output_names(found), strict=True):
            try:
                job.run(path, shown, name, partial(progress or _ignore, path))
            except ChromacutError as error:
                if len(found) == 1:
                    raise
                failures.append(Failure(path, str(error)))
        if len(failures) == len(found):
            reasons = "".join(f"\n{path.name}: {reason}" for path, reason in failures)
            raise ChromacutError(f"None of the {len(found)} inputs could be done.{reasons}")
    return failures


def _ignore(*_: Any) -> None:
    """Progress that nobody asked for."""


def _check(outputs: Outputs, many: dict[str, bool], count: int, protected: list[Name]) -> None:
    """Refuse what can be refused before any input is opened."""
    for kind in many:
        if count > 1 and not many[kind]:
            raise ChromacutError(
                f"There are {count} inputs, but {outputs.paths[kind]} is one file. "
                f"Give a folder for the {kind}, or a pattern like out/{{name}}{outputs.paths[kind].suffix}."
            )
    fixed = {kind: path for kind, path in outputs.paths.items() if not many.get(kind)}
    if fixed or not many:
        Outputs(**fixed, overwrite=outputs.overwrite).check(protected)


@dataclass
class _Job:
    """What the inputs of one call share."""

    model: Segmenter
    outputs: Outputs
    tables: Tables
    frames: slice | None
    matrix: str | None
    client: Any
    protected: list[Name]

    def run(self, path: Path, shown: str, name: str, progress: Progress) -> None:
        source = self.model.source(read_image(path, matrix=self.matrix))
        frames = checked_frames(self.frames, len(source))
        outputs = self._outputs_for(name, len(frames))
        if outputs.labels and any(stored_form(path)[1]):
            warnings.warn(
                f"{path.name} is turned upright by its EXIF tag, and so are its labels. "
                "To see them together, open it with chromacut: napari's own reader ignores the tag.",
                stacklevel=3,
            )
        on_frame: Progress | None = progress
        if self.client:
            results = cluster.results(self.client, self.model, source, path, frames, outputs)
        elif source.tiled:
            results, on_frame = _slide_results(self.model, source, frames, outputs, progress), None
        else:
            pixels = source_frames(source, frames)
            results = map_ahead(lambda frame: digest(self.model.predict(frame), frame, outputs), pixels)
        with closing(results):
            rows = self.tables.of(source, shown, self.model.classes_)
            write_results(source, frames, results, outputs, rows, on_frame)

    def _outputs_for(self, name: str, frames: int) -> Outputs:
        endings = {"labels": "_labels.tif", "overlay": "_overlay.mp4" if frames > 1 else "_overlay.jpg"}
        paths = self.outputs.paths
        own: dict[str, Any] = {
            kind: output_for(paths[kind], name, endings[kind]) for kind in endings if kind in paths
        }
        for kind, path in own.items():
            if is_for_many(paths[kind]):
                path.parent.mkdir(parents=True, exist_ok=True)
        if own:
            Outputs(**own, overwrite=self.outputs.overwrite).check(self.protected)
        return replace(self.outputs, **own)


def _slide_results(
    model: Segmenter, source: Source, frames: range, outputs: Outputs, progress: Progress
) -> Generator[Result, None, None]:
    """One slide at a time, with progress by the tile."""
    total, done = len(frames) * math.prod(math.ceil(size / TILE) for size in source.frame_shape), count(1)
    for frame in source_frames(source, frames):
        yield digest(predict_frame(model, frame, lambda: progress(next(done), total)), frame, outputs)
