"""Small controls. Each is made with its tooltip, so that none goes without."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, TypeVar

from qtpy.QtCore import Qt
from qtpy.QtGui import QWheelEvent
from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)

SPACING = 6


def with_tip(widget: W, tip: str) -> W:
    """Give a widget a tooltip that wraps, and that shows any markup in ``tip`` as text."""
    widget.setToolTip(f"<qt>{escape(tip)}</qt>")
    return widget


def _leaving_keys(control: W, tip: str) -> W:
    """A click leaves the keyboard with the image, where Space, undo and napari's own keys work."""
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return with_tip(control, tip)


def button(text: str, tip: str, clicked: Callable[[], object]) -> QPushButton:
    """A button that calls ``clicked()``."""
    made = _leaving_keys(QPushButton(text), tip)
    made.clicked.connect(lambda: clicked())
    return made


def menu_button(text: str, tip: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    """A button that drops down a menu of named actions."""
    made = _leaving_keys(QPushButton(text), tip)
    menu = QMenu(made)
    for name, action in actions.items():
        menu.addAction(name).triggered.connect(lambda checked=False, action=action: action())
    made.setMenu(menu)
    return made


def check_box(text: str, tip: str, clicked: Callable[[bool], object]) -> QCheckBox:
    """A box that calls ``clicked(checked)`` when the user ticks it, but not on ``setChecked``."""
    made = _leaving_keys(QCheckBox(text), tip)
    made.clicked.connect(lambda: clicked(made.isChecked()))
    return made


def text_label(text: str = "") -> QLabel:
    """A wrapping label in which users' names stay plain text."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(True)
    # Or one long file name would widen the whole dock.
    made.setMinimumWidth(1)
    return made


def _scroll_past(control: QWidget, event: QWheelEvent) -> None:
    """Leave the wheel to the dock, so that scrolling past a control does not change it."""
    event.ignore()


class Choice(QComboBox):
    """A drop-down list of named values, which calls ``chosen(value)`` when the user picks one."""

    wheelEvent = _scroll_past

    def __init__(self, tip: str, chosen: Callable[[Any], object]) -> None:
        super().__init__()
        _leaving_keys(self, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self._values: list[Any] = []
        self.activated.connect(lambda index: chosen(self._values[index]))

    @property
    def value(self) -> Any:
        """The value shown, or None in an empty list."""
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Iterable[tuple[str, Any]], current: Any = None) -> None:
        """Replace the (name, value) options and show ``current``, or else the first."""
        options = list(options)
        self._values = [value for _, value in options]
        self.clear()
        self.addItems([name for name, _ in options])
        self.show_value(current)

    def show_value(self, value: Any) -> None:
        """Show a value, if it is on offer, without calling ``chosen``."""
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))


class _WholeBox(QSpinBox):
    wheelEvent = _scroll_past


class _DecimalBox(QDoubleSpinBox):
    wheelEvent = _scroll_past


def number_box(
    tip: str, low: float, high: float, changed: Callable[[Any], object] | None = None, *, whole: bool = True
) -> QSpinBox | QDoubleSpinBox:
    """A box that calls ``changed(value)`` once a number is complete, not on each key."""
    made = with_tip(_WholeBox() if whole else _DecimalBox(), tip)
    made.setRange(low, high)
    made.setKeyboardTracking(False)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    if changed:
        made.valueChanged.connect(lambda value: changed(value))
    return made


def row(*items: QWidget | str, stretch: QWidget | None = None) -> QWidget:
    """Widgets and captions side by side. Spare width goes to ``stretch``, or is shared by the widgets."""
    made = QWidget()
    layout = _tight(QHBoxLayout(made))
    for item in items:
        if isinstance(item, str):
            layout.addWidget(QLabel(item))
        else:
            layout.addWidget(item, int(stretch is None or item is stretch))
    return made


def column(parent: QWidget, *widgets: QWidget) -> QVBoxLayout:
    """Lay out widgets in ``parent``, one under another."""
    layout = _tight(QVBoxLayout(parent))
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def form(parent: QWidget) -> QFormLayout:
    """An empty layout of captions and controls in ``parent``."""
    layout = _tight(QFormLayout(parent))
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def clear(layout: Any) -> None:
    """Delete every widget in a layout."""
    while layout.count():
        widget = layout.takeAt(0).widget()
        widget.hide()
        widget.deleteLater()


def _tight(layout: Any) -> Any:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(SPACING)
    return layout
