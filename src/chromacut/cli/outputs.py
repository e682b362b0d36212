"""The options and the progress bars of commands that write labels, tables and overlays."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from chromacut.errors import ChromacutError


def _output(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Outputs", show_default=False)


Labels = Annotated[Path | None, _output("Labels: .tif, .zarr (OME-Zarr) or, for one frame, .png.")]
Table = Annotated[Path | None, _output("A .csv with a row for each object in each frame.")]
Totals = Annotated[Path | None, _output("A .csv with each class's count and area in each frame.")]
Overlay = Annotated[Path | None, _output("The labels over the image: .mp4 or, for one frame, .png or .jpg.")]
Overwrite = Annotated[bool, _output("Replace outputs that exist.", "--overwrite")]
Scale = Annotated[float | None, _output("A pixel's side, in the unit that the tables should use.")]
Frames = Annotated[
    str | None,
    typer.Option(metavar="A:B", help="Only frames A to B - 1, counted from 0. 0:90:10 takes a tenth."),
]
Matrix = Annotated[
    str | None,
    typer.Option(metavar="bt601|bt709|bt2020", help="A video's colour matrix, if its file does not give it."),
]
PaintedOn = Annotated[
    str | None,
    typer.Option(
        metavar="upright|stored", help="How a photograph with an EXIF rotation was shown when marked."
    ),
]


def parse_frames(text: str | None) -> slice:
    """``A:B`` or ``A:B:STEP``, as in Python, or one frame's number."""
    try:
        parts = [int(part) if part.strip() else None for part in (text or ":").split(":")]
    except ValueError:
        parts = []
    if len(parts) == 1 and parts[0] is not None:
        return slice(parts[0], parts[0] + 1 or None)
    if len(parts) not in (2, 3) or parts[2:] == [0]:
        raise ChromacutError(f"{text!r} is not a range of frames. Write it like 100:200, 100: or 0:1000:10.")
    return slice(*parts)


@contextmanager
def progress_bars() -> Iterator[Callable[[Path, int, int], None]]:
    """Yield ``report(path, done, total)``, which shows a bar for one input. Warnings become plain lines."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    name = TextColumn("{task.fields[path].name}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)

    def report(path: Path, done: int, total: int) -> None:
        for task in bars.tasks:
            if task.fields["path"] != path:
                bars.remove_task(task.id)
        task_id = bars.task_ids[0] if bars.tasks else bars.add_task("", total=total, path=Path(path))
        bars.update(task_id, completed=done, total=total)

    with Progress(*columns, console=console, refresh_per_second=4) as bars, warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = lambda message, *_, **__: console.print(f"Warning: {message}")
        yield report
