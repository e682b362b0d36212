"""A read-only table of columns of any length."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from qtpy.QtCore import QAbstractTableModel, QModelIndex, QSignalBlocker, QSize, Qt, Signal
from qtpy.QtGui import QKeyEvent
from qtpy.QtWidgets import QHeaderView, QTableView

from chromacut.napari.jobs import Worker
from chromacut.napari.widgets.controls import with_tip
from chromacut.napari.widgets.feedback import Feedback

ROW_PADDING = 5
# Columns are made as wide as this many rows need.
ROWS_MEASURED = 12
_TOP = QModelIndex()


class Column(NamedTuple):
    """A column's values, which are only indexed, and its tooltip. Floats are written by ``style``."""

    values: Any
    tip: str = ""
    style: str = ",.2f"


class Table(QTableView):
    """``chosen`` gives the place, in the columns, of a row that the user clicks or moves to with the keys.

    Parameters
    ----------
    tip
    rows
        How many rows it has room for at least.
    """

    chosen = Signal(int)

    def __init__(self, tip: str, rows: int) -> None:
        super().__init__()
        with_tip(self, tip)
        self._cells = _Cells(self)
        self.setModel(self._cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setStyleSheet("QTableView::item:selected { background: rgb(69, 96, 196); color: white; }")
        height = self.fontMetrics().height() + ROW_PADDING
        side, top = self.verticalHeader(), self.horizontalHeader()
        side.hide()
        side.setMinimumSectionSize(height)
        side.setDefaultSectionSize(height)
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        top.setFixedHeight(height + ROW_PADDING)
        top.setResizeContentsPrecision(ROWS_MEASURED)
        top.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("1234567"))
        top.setHighlightSections(False)
        self.setMinimumHeight((rows + 1) * height + ROW_PADDING + 2 * self.frameWidth())
        self.clicked.connect(self._on_choice)

    def show_columns(self, columns: Mapping[str, Column]) -> None:
        """Replace everything, with the rows in the order given."""
        headings = list(self._cells.columns)
        self._cells.replace(dict(columns), None)
        if headings != list(columns):
            # A stretched column is not measured, and would keep a width that a narrow dock lacks.
            self.horizontalHeader().setStretchLastSection(False)
            self.resizeColumnsToContents()
            self.horizontalHeader().setStretchLastSection(True)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._on_choice(self.currentIndex())

    def _on_choice(self, index: QModelIndex) -> None:
        self.chosen.emit(self._cells.place(index.row()))


class SortingTable(Table):
    """A table that a click on a heading sorts, off the GUI thread."""

    def __init__(self, tip: str, rows: int, feedback: Feedback) -> None:
        super().__init__(tip, rows)
        self._worker = Worker(self, feedback.status.complain)
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().sortIndicatorChanged.connect(self._sort)

    def show_columns(self, columns: Mapping[str, Column]) -> None:
        self._worker.cancel()
        with QSignalBlocker(self.horizontalHeader()):
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        super().show_columns(columns)

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        columns, step = self._cells.columns, 1 if order == Qt.SortOrder.AscendingOrder else -1
        values = list(columns.values())[section].values
        self._worker.submit(
            lambda: values.argsort(kind="stable")[::step], lambda places: self._cells.replace(columns, places)
        )


class _Cells(QAbstractTableModel):
    """Writes a cell only when it is drawn."""

    def __init__(self, parent: Table) -> None:
        super().__init__(parent)
        self.columns: dict[str, Column] = {}
        self._listed: list[tuple[str, Column]] = []
        self._order: np.ndarray | None = None
        self._length = 0

    def replace(self, columns: dict[str, Column], order: np.ndarray | None) -> None:
        self.beginResetModel()
        self.columns, self._listed, self._order = columns, list(columns.items()), order
        self._length = max((len(column.values) for column in columns.values()), default=0)
        self.endResetModel()

    def place(self, row: int) -> int:
        return row if self._order is None else int(self._order[row])

    def rowCount(self, parent: QModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else self._length

    def columnCount(self, parent: QModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else len(self._listed)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole):
            return None
        _, column = self._listed[index.column()]
        value = column.values[self.place(index.row())]
        if role == Qt.ItemDataRole.DisplayRole:
            return format(value, column.style) if isinstance(value, float | np.floating) else str(value)
        side = Qt.AlignmentFlag.AlignLeft if isinstance(value, str) else Qt.AlignmentFlag.AlignRight
        return side | Qt.AlignmentFlag.AlignVCenter

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if orientation != Qt.Orientation.Horizontal or section >= len(self._listed):
            return None
        heading, column = self._listed[section]
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<qt>{column.tip}</qt>" if column.tip else None
        return heading if role == Qt.ItemDataRole.DisplayRole else None
