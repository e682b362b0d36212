"""``chromacut track``: follow the marked objects through a video."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from chromacut.cli.outputs import (
    Frames,
    Labels,
    Matrix,
    Overlay,
    Overwrite,
    PaintedOn,
    Scale,
    Table,
    Totals,
    parse_frames,
    progress_bars,
)
from chromacut.cli.training import Background, Names, class_names

At = Annotated[int, typer.Option(min=0, metavar="FRAME", help="The frame that 2-D strokes were drawn on.")]


def track(
    video: Annotated[Path, typer.Argument(help="A video, a stack, a folder of frames or one image.")],
    strokes: Annotated[Path, typer.Argument(help="Labels of one frame or of all, a value to each object.")],
    at: At = 0,
    background: Background = 1,
    names: Names = None,
    labels: Labels = None,
    table: Table = None,
    totals: Totals = None,
    overlay: Overlay = None,
    scale: Scale = None,
    overwrite: Overwrite = False,
    frames: Frames = None,
    matrix: Matrix = None,
    painted_on: PaintedOn = None,
) -> None:
    """Follow only the marked objects, and write labels, tables or an overlay."""
    from chromacut.io import read_image, read_labels
    from chromacut.stacks import Outputs, export, frame_range
    from chromacut.tracking import Tracker

    outputs, chosen = Outputs(labels, table, totals, overlay, overwrite), parse_frames(frames)
    outputs.check([video, strokes])
    with progress_bars() as report:
        image, marks = (
            read_image(video, matrix=matrix),
            read_labels(strokes, image=video, painted_on=painted_on),
        )
        tracker = Tracker(image, background=background)
        tracker.mark({at: marks} if marks.ndim == 2 else marks)
        numbers, progress = frame_range(chosen, len(tracker)), partial(report, video)
        tracker.follow(numbers[:1], progress)
        export(
            image,
            tracker.frames(numbers),
            outputs,
            frames=numbers,
            class_names=class_names(names),
            by_value=True,
            scale=scale,
            inputs=[video, strokes],
            progress=progress,
        )
    typer.echo("Wrote " + ", ".join(map(str, outputs.paths.values())))
