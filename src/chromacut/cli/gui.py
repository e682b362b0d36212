"""``chromacut gui``: napari, with the Segment dock open."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from chromacut.errors import ChromacutError


def gui(file: Annotated[Path | None, typer.Argument(help="An image, a stack or a video.")] = None) -> None:
    """Open napari with the Segment dock."""
    if file is not None and not file.exists():
        raise ChromacutError(f"There is no file {file}. Check the name.")
    check_window()
    from chromacut.napari import launch

    launch.open_viewer(file)
    launch.run()


def has_display() -> bool:
    """Whether a window can be opened. Qt would abort the process to say no."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def check_window() -> None:
    """Refuse if napari's window could not open."""
    if not has_display():
        raise ChromacutError("There is no display for a window. The commands fit and segment need none.")
    if not any(map(find_spec, ("PyQt6", "PySide6", "PyQt5"))):
        raise ChromacutError("The window needs Qt. Install it with: pip install 'napari[pyqt6]'")
