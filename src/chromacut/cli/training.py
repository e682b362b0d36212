"""The arguments of commands that learn from images and their marks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chromacut.cli.outputs import progress_bars
from chromacut.errors import ChromacutError

if TYPE_CHECKING:
    from chromacut.seeds import Seeds

Pairs = Annotated[
    list[Path],
    typer.Argument(
        metavar="IMAGE LABELS...",
        help="Each image or video, then its labels or its CSV of points from napari.",
    ),
]
Background = Annotated[int, typer.Option(min=0, help="The background's label value: 0 for complete masks.")]
Names = Annotated[
    list[str] | None, typer.Option("--name", metavar="VALUE=NAME", help="Name a class in tables: 2=leaf.")
]


def class_names(options: list[str] | None) -> dict[int, str]:
    """The names that ``--name`` gives, by label value."""
    names = {}
    for text in options or []:
        value, _, name = text.partition("=")
        if not (value.isdecimal() and name):
            raise ChromacutError(f"--name {text!r} is not a value and a name. Write it like --name 2=leaf.")
        names[int(value)] = name
    return names


def pooled_seeds(paths: list[Path], names: dict[int, str], **options: Any) -> "Seeds":
    """The seeds of each pair of an image and its marks, read by `read_seeds` with these options."""
    if len(paths) % 2:
        raise ChromacutError(f"{paths[-1]} has no labels. Give pairs: each image, then its labels.")
    from chromacut.io import read_seeds
    from chromacut.seeds import Seeds

    seeds, count = Seeds(), len(paths) // 2
    with progress_bars() as report:
        for done, (image, marks) in enumerate(zip(paths[::2], paths[1::2], strict=True)):
            report(image, done, count)
            try:
                seeds += read_seeds(image, marks, names=names, **options)
            except ChromacutError as error:
                raise ChromacutError(f"{image} with {marks}: {error}") from error
        report(paths[-2], count, count)
    return seeds
