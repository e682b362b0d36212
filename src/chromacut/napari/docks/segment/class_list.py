"""The list of classes: click one to mark it, and double-click to rename it."""

from collections.abc import Callable

from qtpy.QtCore import QSignalBlocker, QSize, Qt
from qtpy.QtGui import QColor, QIcon, QKeySequence, QPixmap
from qtpy.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from chromacut.napari.classes import BACKGROUND, Classes, class_color
from chromacut.napari.widgets.controls import with_tip

ROW_HEIGHT = 26
ROWS_BEFORE_SCROLLING = 6
NUMBER_KEYS = 9


def class_key(row: int) -> QKeySequence:
    """The shortcut of a row. napari has taken the plain digits for its own tools."""
    return QKeySequence(f"Ctrl+{row + 1}")


class ClassList(QTreeWidget):
    """A row for each class, with its colour and its shortcut. It calls ``chosen(value)``."""

    def __init__(self, classes: Classes, chosen: Callable[[int], None]) -> None:
        super().__init__()
        self._classes, self._chosen = classes, chosen
        with_tip(
            self, "Click a class, then mark it on the image. Double-click to rename it. N takes the next."
        )
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        # The keyboard stays with the image, where undo and napari's own keys work.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet(
            "QTreeView { background: rgba(128, 128, 128, 35); border-radius: 2px; }"
            "QTreeView::item:selected { background: rgba(80, 115, 235, 150); }"
        )
        self.itemPressed.connect(self._on_press)
        self.itemDoubleClicked.connect(self._on_double_click)
        self.itemChanged.connect(self._on_rename)
        classes.changed.connect(self._fill)
        classes.current_changed.connect(self._highlight)
        self._fill()

    def rename(self, value: int) -> None:
        """Let the user type a class's name."""
        self.editItem(self.topLevelItem(list(self._classes.names).index(value)), 0)

    def _value(self, item: QTreeWidgetItem) -> int:
        return list(self._classes.names)[self.indexOfTopLevelItem(item)]

    def _on_press(self, item: QTreeWidgetItem) -> None:
        self._chosen(self._value(item))
        self._highlight()

    def _on_double_click(self, item: QTreeWidgetItem) -> None:
        self.rename(self._value(item))

    def _on_rename(self, item: QTreeWidgetItem) -> None:
        self._classes.update({self._value(item): item.text(0)})
        self._fill()

    def _fill(self) -> None:
        """Rows are reused, so that one being renamed is never deleted under its editor."""
        names = self._classes.names
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(names):
                self.takeTopLevelItem(len(names))
            for row, (value, name) in enumerate(names.items()):
                _describe(self.topLevelItem(row) or QTreeWidgetItem(self), row, value, name)
        self.setFixedHeight(min(len(names), ROWS_BEFORE_SCROLLING) * ROW_HEIGHT + 4)
        self._highlight()

    def _highlight(self) -> None:
        if self._classes.current in self._classes.names:
            self.setCurrentItem(self.topLevelItem(list(self._classes.names).index(self._classes.current)))


def _describe(item: QTreeWidgetItem, row: int, value: int, name: str) -> None:
    swatch = QPixmap(16, 16)
    swatch.fill(QColor.fromRgbF(*class_color(value)))
    icon = QIcon(swatch)
    icon.addPixmap(swatch, QIcon.Mode.Selected)
    item.setIcon(0, icon)
    item.setText(0, name)
    item.setSizeHint(0, QSize(0, ROW_HEIGHT))
    item.setText(1, class_key(row).toString(QKeySequence.SequenceFormat.NativeText) * (row < NUMBER_KEYS))
    flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
    item.setFlags(flags if value == BACKGROUND else flags | Qt.ItemFlag.ItemIsEditable)
