"""``chromacut segment``: apply a saved model to files."""

from pathlib import Path
from typing import Annotated

import typer

from chromacut.cli.outputs import (
    Frames,
    Labels,
    Matrix,
    Overlay,
    Overwrite,
    Scale,
    Table,
    Totals,
    parse_frames,
    progress_bars,
)
from chromacut.errors import ChromacutError

Stack = Annotated[
    bool | None,
    typer.Option(
        "--stack/--separate",
        help="Take a folder as one stack, or file by file. Numbered images of one size default to a stack.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


def segment(
    model: Annotated[str, typer.Argument(help="A model file, or 'skin' for the built-in model.")],
    inputs: Annotated[list[Path], typer.Argument(help="Images, stacks, videos, or folders of them.")],
    labels: Labels = None,
    table: Table = None,
    totals: Totals = None,
    overlay: Overlay = None,
    scale: Scale = None,
    overwrite: Overwrite = False,
    frames: Frames = None,
    stack: Stack = None,
    matrix: Matrix = None,
    scheduler: Scheduler = None,
) -> None:
    """Apply a model to images and videos, and write labels, tables or an overlay.

    For several inputs, give --labels and --overlay a folder, or a pattern such as out/{name}.zarr.
    """
    from chromacut.segmenters import load_model
    from chromacut.stacks import Outputs, segment_files

    outputs, chosen = Outputs(labels, table, totals, overlay, overwrite), parse_frames(frames)
    loaded = load_model(model)
    with progress_bars() as report:
        failures = segment_files(
            loaded,
            inputs,
            outputs,
            frames=chosen,
            scale=scale,
            scheduler=scheduler,
            matrix=matrix,
            stack=stack,
            inputs=[model],
            progress=report,
        )
    typer.echo("Wrote " + ", ".join(map(str, outputs.paths.values())))
    if failures:
        reasons = "".join(f"\n{path}: {reason}" for path, reason in failures)
        raise ChromacutError(f"The other inputs are done, but {len(failures)} failed.{reasons}")
