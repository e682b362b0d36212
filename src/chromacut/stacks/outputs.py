"""Stream frames of labels into files, all of which appear complete or not at all."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, repeat
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.files import check_new, check_suffix, new_file, writing
from chromacut.images import Frame, Source, as_source
from chromacut.io.labels import label_writer
from chromacut.io.lazy import Progress, source_frames
from chromacut.io.overlay import OVERLAY_SUFFIXES, draw_overlay, overlay_writer
from chromacut.io.paths import LABEL_SUFFIXES
from chromacut.io.tables import TABLE_SUFFIXES
from chromacut.measuring.objects import find_objects
from chromacut.measuring.table import check_labels, checked_frames, each_plane
from chromacut.pipeline import map_ahead
from chromacut.stacks.tables import Tables

Name = str | PathLike[str]
SUFFIXES = {
    "labels": LABEL_SUFFIXES,
    "table": TABLE_SUFFIXES,
    "totals": TABLE_SUFFIXES,
    "overlay": OVERLAY_SUFFIXES,
}
# The inputs of a batch have one of these each, and share the rest.
PER_INPUT = ("labels", "overlay")


@dataclass(frozen=True)
class Outputs:
    """The files to write, and whether they may replace existing ones.

    Attributes
    ----------
    labels : path, optional
        TIFF, OME-Zarr or, for one frame, PNG.
    table, totals : path, optional
        CSV, with a row for each object in each frame, and for each class in each frame.
    overlay : path, optional
        MP4 or, for one frame, PNG or JPEG.
    overwrite : bool
    """

    labels: Name | None = None
    table: Name | None = None
    totals: Name | None = None
    overlay: Name | None = None
    overwrite: bool = False

    @property
    def paths(self) -> dict[str, Path]:
        """The outputs that are asked for, by kind."""
        return {kind: Path(getattr(self, kind)).expanduser() for kind in SUFFIXES if getattr(self, kind)}

    @property
    def measures(self) -> bool:
        """Whether any output needs the objects measured."""
        return bool(self.table or self.totals)

    def check(self, inputs: Sequence[Name] = ()) -> None:
        """Refuse outputs that cannot be written, or would replace an input or an existing file."""
        if not self.paths:
            raise ChromacutError("There is nothing to write. Give --labels, --table, --totals or --overlay.")
        if len({path.resolve() for path in self.paths.values()}) < len(self.paths):
            raise ChromacutError("Two outputs have the same name. Give each its own.")
        for kind, path in self.paths.items():
            check_suffix(path, SUFFIXES[kind])
            check_new(path, self.overwrite, inputs)


class Result(NamedTuple):
    """What one frame gives to the outputs."""

    labels: Any
    objects: np.ndarray | None
    overlay: np.ndarray | None


def digest(labels: Any, frame: Frame | None, outputs: Outputs, by_value: bool = False) -> Result:
    """All the work on a frame's labels that needs no other frame."""
    objects = find_objects(labels, frame, by_value) if outputs.measures else None
    return Result(labels, objects, draw_overlay(frame, labels) if frame and outputs.overlay else None)


def export(
    image: Any,
    labels: Any,
    outputs: Outputs,
    *,
    frames: range | None = None,
    class_names: Mapping[int, str] | None = None,
    by_value: bool = False,
    scale: Any = None,
    dtype: Any = None,
    inputs: Sequence[Name] = (),
    progress: Progress | None = None,
) -> None:
    """Write labels, tables and an overlay, a frame at a time.

    Parameters
    ----------
    image : array-like
        The image or stack that was labelled.
    labels : array-like or iterable
        Labels for the whole image, or any iterable with 2-D labels for each of ``frames``.
    outputs : Outputs
    frames, class_names, by_value, scale, progress
        As in `measure`.
    dtype : dtype, optional
        Of the saved labels; by default that of their first frame.
    inputs : sequence of paths
        Files that must not be replaced. The first one's name goes into the tables.
    """
    source = as_source(image)
    frames = checked_frames(frames, len(source))
    inputs = [*inputs, *filter(None, [getattr(source.data, "path", None)])]
    outputs.check(inputs)
    if hasattr(labels, "shape"):
        check_labels(labels, source)
    needs_pixels = outputs.table or outputs.overlay
    pixels: Iterable[Frame | None] = source_frames(source, frames) if needs_pixels else repeat(None)
    pairs = zip(each_plane(labels, source, frames), pixels, strict=False)
    with writing(), open_tables(outputs, class_names, by_value, scale) as tables:
        results = map_ahead(lambda pair: digest(*pair, outputs, by_value), pairs)
        name = Path(inputs[0]).name if inputs else ""
        with closing(results):
            write_results(source, frames, results, outputs, tables.of(source, name), progress, dtype)


@contextmanager
def open_tables(
    outputs: Outputs, class_names: Mapping[int, str] | None, by_value: bool = False, scale: Any = None
) -> Iterator[Tables]:
    """The tables among the outputs, which several inputs may share."""
    with ExitStack() as stack:
        paths = {kind: path for kind, path in outputs.paths.items() if kind not in PER_INPUT}
        drafts = {
            kind: stack.enter_context(new_file(path, outputs.overwrite)) for kind, path in paths.items()
        }
        files = {kind: stack.enter_context(hidden.open("wb")) for kind, hidden in drafts.items()}
        yield Tables(files.get("table"), files.get("totals"), class_names or {}, by_value, scale)


def write_results(
    source: Source,
    frames: range,
    results: Iterator[Result],
    outputs: Outputs,
    rows: Any,
    progress: Progress | None = None,
    dtype: Any = None,
) -> None:
    """Write one input's results. ``rows`` is from `Tables.of`."""
    # Every file is closed, and so has met any error, before the first of them takes its name.
    with ExitStack() as drafts, ExitStack() as writers:
        add_rows = writers.enter_context(rows)
        first = next(results)
        files = {
            kind: (path, drafts.enter_context(new_file(path, outputs.overwrite)))
            for kind, path in outputs.paths.items()
            if kind in PER_INPUT
        }
        adders = _open_writers(writers, files, source, frames, dtype or first.labels.dtype)
        for done, (number, result) in enumerate(zip(frames, chain([first], results), strict=True), 1):
            for kind, add in adders.items():
                add(getattr(result, kind))
            add_rows(number, result.objects)
            if progress:
                progress(done, len(frames))


def _open_writers(
    stack: ExitStack, files: dict[str, tuple[Path, Path]], source: Source, frames: range, dtype: Any
) -> dict[str, Callable[[Any], None]]:
    adders = {}
    if "labels" in files:
        leading = source.leading if len(frames) == len(source) else (len(frames),)
        adders["labels"] = stack.enter_context(
            label_writer(*files["labels"], leading + source.frame_shape, dtype)
        )
    if "overlay" in files:
        times, aspect = getattr(source.data, "times", None), getattr(source.data, "pixel_aspect", Fraction(1))
        adders["overlay"] = stack.enter_context(overlay_writer(*files["overlay"], frames, times, aspect))
    return adders
