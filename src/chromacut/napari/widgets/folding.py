"""Sections that fold away, and the scrolling page that holds them."""

from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import QScrollArea, QSizePolicy, QToolButton, QWidget

from chromacut.napari.widgets.controls import SPACING, column, with_tip

DOCK_SIZE = (400, 800)
NARROWEST = 340


class Section(QWidget):
    """A heading that shows or hides ``content`` when it is clicked. It starts folded."""

    def __init__(self, title: str, tip: str, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self.heading = with_tip(QToolButton(), tip)
        self.heading.setText(title)
        self.heading.setCheckable(True)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(9, 9))
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.heading.setStyleSheet(
            "QToolButton { background: rgba(128, 128, 128, 35); border-radius: 2px; padding: 4px; }"
            "QToolButton:hover { background: rgba(128, 128, 128, 70); }"
        )
        self.heading.toggled.connect(self._unfold)
        content.setContentsMargins(SPACING, 0, 0, SPACING)
        column(self, self.heading, content)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self.content.setVisible(unfolded)


class Page(QScrollArea):
    """Widgets one under another, with a scroll bar when they do not fit."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        body = QWidget()
        column(body, *widgets).addStretch()
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(NARROWEST)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._unfolded: Section | None = None
        for section in body.findChildren(Section):
            section.heading.clicked.connect(self._note_click)
        self.verticalScrollBar().rangeChanged.connect(self._reveal)

    def _note_click(self, unfolded: bool) -> None:
        self._unfolded = self.sender().parent() if unfolded else None

    def _reveal(self) -> None:
        """Scroll to a section that has just been unfolded, now that the page has grown."""
        section, self._unfolded = self._unfolded, None
        if section is not None:
            self.ensureWidgetVisible(section, 0, 0)

    def sizeHint(self) -> QSize:
        width, height = DOCK_SIZE
        return QSize(width - 4 * SPACING, height // 2)
