"""Controls derived from a pydantic model's fields: their titles, ranges and help."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from qtpy.QtCore import QSignalBlocker
from qtpy.QtWidgets import QCheckBox, QWidget

from chromacut.napari.widgets.controls import Choice, check_box, clear, form, number_box

DECIMALS = 3
# For a number whose field sets no bound.
WIDEST = 10**9


class SettingsForm(QWidget):
    """A control for each of some settings, which calls ``changed(name=value)``.

    Attributes
    ----------
    controls : dict
        By the setting's name.
    """

    def __init__(self, changed: Callable[..., object]) -> None:
        super().__init__()
        self.controls: dict[str, Any] = {}
        self._changed = changed
        self._kind: tuple[type[BaseModel], list[str]] | None = None
        self._layout = form(self)

    def show_settings(self, settings: BaseModel, names: Collection[str]) -> None:
        """Show the values of the named fields, which may be switches, choices and numbers."""
        fields = {name: field for name, field in type(settings).model_fields.items() if name in names}
        if self._kind != (type(settings), list(fields)):
            self._kind = type(settings), list(fields)
            self._build(fields)
        for name, control in self.controls.items():
            with QSignalBlocker(control):
                _show(control, getattr(settings, name))

    def _build(self, fields: dict[str, FieldInfo]) -> None:
        clear(self._layout)
        self.controls = {name: _control(field, partial(self._change, name)) for name, field in fields.items()}
        for name, control in self.controls.items():
            if isinstance(control, QCheckBox):
                self._layout.addRow(control)
            else:
                self._layout.addRow(fields[name].title, control)

    def _change(self, name: str, value: Any) -> None:
        self._changed(**{name: value})


def _control(field: FieldInfo, changed: Callable[[Any], None]) -> QWidget:
    tip = field.description or ""
    if field.annotation is bool:
        return check_box(field.title or "", tip, changed)
    if get_origin(field.annotation) is Literal:
        choice = Choice(tip, changed)
        choice.offer((str(value), value) for value in get_args(field.annotation))
        return choice
    whole = field.annotation is int
    low, high = _bounds(field, 1 if whole else 10**-DECIMALS)
    box = number_box(tip, low, high, changed, whole=whole)
    if not whole:
        box.setDecimals(DECIMALS)
        box.setRange(low, high)
        box.setSingleStep(min(1, 10 ** math.floor(math.log10((high - low) / 20))))
    return box


def _bounds(field: FieldInfo, least_step: float) -> tuple[float, float]:
    bounds = {
        name: getattr(rule, name)
        for rule in field.metadata
        for name in ("ge", "gt", "le", "lt")
        if hasattr(rule, name)
    }
    low = bounds["gt"] + least_step if "gt" in bounds else bounds.get("ge", -WIDEST)
    high = bounds["lt"] - least_step if "lt" in bounds else bounds.get("le", WIDEST)
    return low, high


def _show(control: Any, value: Any) -> None:
    if isinstance(control, QCheckBox):
        control.setChecked(value)
    elif isinstance(control, Choice):
        control.show_value(value)
    else:
        control.setValue(value)
