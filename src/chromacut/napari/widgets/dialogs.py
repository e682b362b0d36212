"""File dialogs. Each gives nothing when the user cancels, and starts in napari's last folder."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from napari.utils.history import get_open_history, get_save_history, update_open_history, update_save_history
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QMessageBox, QWidget

Kinds = Mapping[str, Iterable[str]]
"""The name of each kind of file, and its suffixes."""


def ask_files(parent: QWidget, title: str, kinds: Kinds) -> list[Path]:
    """Existing files."""
    names, _ = QFileDialog.getOpenFileNames(parent, title, get_open_history()[0], _open_filter(kinds))
    return [_opened(name) for name in names]


def ask_file(parent: QWidget, title: str, kinds: Kinds) -> Path | None:
    """One existing file."""
    name, _ = QFileDialog.getOpenFileName(parent, title, get_open_history()[0], _open_filter(kinds))
    return _opened(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    """An existing folder."""
    name = QFileDialog.getExistingDirectory(parent, title, get_open_history()[0])
    return _opened(name) if name else None


def ask_new_file(parent: QWidget, title: str, stem: str, kinds: Kinds) -> Path | None:
    """A path to write to. If it exists, the user has agreed to replace it."""
    filters = {_filter(name, suffixes): list(suffixes) for name, suffixes in kinds.items()}
    start = Path(get_save_history()[0], stem)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    update_save_history(name)
    if any(name.lower().endswith(tuple(suffixes)) for suffixes in filters.values()):
        return Path(name)
    # The dialog has asked about the name without its suffix only.
    path = Path(name + filters.get(chosen, next(iter(filters.values())))[0])
    return path if not path.exists() or confirm(parent, f"{path.name} exists. Replace it?") else None


def confirm(parent: QWidget, question: str) -> bool:
    """Whether the user says yes. No is the default."""
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "chromacut", question, buttons.Yes | buttons.No, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.No)
    return box.exec() == buttons.Yes


def _opened(name: str) -> Path:
    update_open_history(name)
    return Path(name)


def _filter(name: str, suffixes: Iterable[str]) -> str:
    return f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})"


def _open_filter(kinds: Kinds) -> str:
    return ";;".join([*(_filter(name, suffixes) for name, suffixes in kinds.items()), "All files (*)"])
