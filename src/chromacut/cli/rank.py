"""``chromacut rank``: which colour space separates the marks best."""

import typer

from chromacut.cli.outputs import Matrix, PaintedOn
from chromacut.cli.training import Background, Pairs, pooled_seeds


def rank(
    pairs: Pairs, background: Background = 1, matrix: Matrix = None, painted_on: PaintedOn = None
) -> None:
    """Rank the colour spaces by how well they separate the marked classes."""
    from chromacut.ranking import rank_color_spaces

    seeds = pooled_seeds(pairs, {}, background=background, matrix=matrix, painted_on=painted_on)
    table = rank_color_spaces(seeds)
    typer.echo(table.to_string(index=False, formatters={"separability": "{:.2f}".format}))
