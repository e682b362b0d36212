"""The ``chromacut`` command. Each subcommand parses, calls the API and prints."""

import sys

import typer

from chromacut.cli import demo, fit, gui, rank, segment, track
from chromacut.errors import ChromacutError


def main(arguments: list[str] | None = None) -> None:
    """Run a subcommand, and exit. A fault in the input gives a message and status 1."""
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(
        help="Segment images and recorded video by colour.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    # The models' settings are slow to import, so only their own command waits for them.
    fitting = fit.command(with_settings=arguments[:1] == ["fit"])
    for command in (gui.gui, demo.demo, fitting, rank.rank, segment.segment, track.track):
        app.command()(command)
    try:
        app(arguments, prog_name="chromacut")
    except (ChromacutError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
