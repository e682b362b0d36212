"""``chromacut demo``: the sample clip, seeded and segmented."""

from itertools import count
from pathlib import Path

import typer

from chromacut.cli.gui import check_window, has_display

FOLDER = "chromacut-sample"


def demo() -> None:
    """Open a sample video that is marked and segmented. With no display, write the result to a new folder."""
    if not has_display():
        _write_sample()
        return
    check_window()
    from chromacut.napari import launch

    launch.open_sample_viewer()
    launch.run()


def _write_sample() -> None:
    from chromacut import oneshot, samples
    from chromacut.stacks import Outputs, export

    video, strokes = samples.clip()
    labels = oneshot.segment(video, {0: strokes})
    names = (Path(FOLDER if number == 1 else f"{FOLDER}-{number}") for number in count(1))
    folder = next(name for name in names if not name.exists())
    folder.mkdir()
    export(video, labels, Outputs(labels=folder / "labels.tif", table=folder / "objects.csv"))
    export(video[-1], labels[-1], Outputs(overlay=folder / "overlay.png"))
    typer.echo(f"There is no display, so the sample's labels, table and overlay are in {folder}")
