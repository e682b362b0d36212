"""``chromacut fit``: train a model and save it."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from chromacut.cli.outputs import Matrix, Overwrite, PaintedOn
from chromacut.cli.training import Background, Names, Pairs, class_names, pooled_seeds
from chromacut.errors import ChromacutError

Output = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
Method = Annotated[str, typer.Option(metavar="auto|fuzzy|injection", help="The kind of model.")]


def fit(
    pairs: Pairs,
    output: Output,
    method: Method = "auto",
    background: Background = 1,
    names: Names = None,
    matrix: Matrix = None,
    painted_on: PaintedOn = None,
    overwrite: Overwrite = False,
    **settings: Any,
) -> None:
    """Train a model on marked images or videos, and save it."""
    from chromacut.files import check_new
    from chromacut.segmenters import METHODS

    if method not in METHODS:
        raise ChromacutError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() - METHODS[method].Settings.model_fields.keys():
        owner = next(other for other in METHODS if name in METHODS[other].Settings.model_fields)
        raise ChromacutError(f"{_flag(name)} is not a setting of method {method}. Add --method {owner}.")
    model, named = METHODS[method](**given), class_names(names)
    check_new(output, overwrite, pairs)
    seeds = pooled_seeds(pairs, named, background=background, matrix=matrix, painted_on=painted_on)
    model = model.with_settings(class_names=named).fit(seeds)
    model.save(output, overwrite=overwrite)
    for first, second in model.confusions():
        other = f"class {first}" if first else "the background"
        typer.echo(f"Warning: class {second} cannot be told from {other} by colour.", err=True)
    typer.echo(f"Wrote {output}, for classes {', '.join(map(str, model.classes_[1:]))}")


def command(with_settings: bool) -> Callable[..., None]:
    """`fit` as a command, with an option for each plain setting of each model if ``with_settings``."""

    @wraps(fit)
    def run(**options: Any) -> None:
        fit(**options)

    *named, _ = inspect.signature(fit).parameters.values()
    options = {option.name: option for option in _setting_options()} if with_settings else {}
    run.__signature__ = inspect.Signature([*named, *options.values()])  # type: ignore[attr-defined]
    return run


def _setting_options() -> Iterator[inspect.Parameter]:
    from chromacut.segmenters import METHODS
    from chromacut.segmenters.settings import Settings

    for method, model in METHODS.items():
        for name, field in model.Settings.model_fields.items():
            kind = type(field.default)
            if kind not in (bool, int, float, str):
                continue
            choices = f" One of {', '.join(get_args(field.annotation))}." if kind is str else ""
            option = typer.Option(
                help=f"{field.description}{choices} Default: {field.default}.",
                rich_help_panel="Clean-up" if name in Settings.model_fields else f"Method {method}",
            )
            annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
            yield inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
