"""The named classes, and which of them the user is marking."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from napari.utils.colormaps import label_colormap
from qtpy.QtCore import QObject, Signal

from chromacut.limits import MAX_CLASSES, check_limit
from chromacut.measuring.table import class_name

BACKGROUND = 0
FIRST_OBJECT = 2


def stroke_value(value: int) -> int:
    """The value that marks a class in a seed layer, where 0 means unmarked."""
    return value or 1


@cache
def class_color(value: int) -> tuple[float, ...]:
    """The RGBA colour, in 0..1, that napari gives a class's strokes and labels."""
    return tuple(np.ravel(label_colormap(49, 0.5).map(np.uint32(stroke_value(value)))).tolist())


class Classes(QObject):
    """Names by the values that results have, so 0 is the background.

    Attributes
    ----------
    names : dict
        In order of value.
    current : int
        The class that new marks get.
    """

    changed = Signal()
    current_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.names = {BACKGROUND: "Background", FIRST_OBJECT: "Object"}
        self.current = FIRST_OBJECT

    @property
    def object_names(self) -> dict[int, str]:
        """The names without the background's, as models and tables take them."""
        return {value: name for value, name in self.names.items() if value != BACKGROUND}

    def select(self, value: int) -> None:
        """Make a class the current one."""
        self.include([value])
        self.current = value
        self.current_changed.emit()

    def add(self, name: str = "") -> int:
        """Add a class with the least free value, and return that."""
        value = next(value for value in range(FIRST_OBJECT, 2 * MAX_CLASSES) if value not in self.names)
        self.update({value: name})
        return value

    def named(self, name: str) -> int:
        """The class with this name, in any case. It is added if there is none."""
        known = (value for value, other in self.names.items() if other.casefold() == name.casefold())
        found = next(known, BACKGROUND if name.casefold() == "background" else None)
        return self.add(name) if found is None else found

    def suited_to(self, title: str) -> int:
        """The class that a layer's title names; or else the current one, unless that is the background."""
        named = [value for value, name in self.names.items() if name.casefold() in title.casefold()]
        return named[0] if named else self.current or max(self.names)

    def include(self, values: Iterable[int]) -> None:
        """List classes that turned up in seeds or a model."""
        self.update({int(value): "" for value in values if value not in self.names})

    def update(self, names: Mapping[int, str]) -> None:
        """Add or rename classes. An empty name gets a plain one."""
        merged = self.names | {value: name.strip() or name_of(value, {}) for value, name in names.items()}
        check_limit(len(merged) - 1, MAX_CLASSES, "classes", "Give objects of one kind the same class.")
        if merged != self.names:
            self.names = dict(sorted(merged.items()))
            self.changed.emit()

    def replace(self, names: Mapping[int, str]) -> None:
        """Have these classes alone."""
        self.names = {}
        self.update({BACKGROUND: "", **names})
        self.select(min(self.names.keys() - {BACKGROUND, 1}, default=FIRST_OBJECT))

    def remove(self, value: int) -> None:
        """Take an object class off the list."""
        del self.names[value]
        self.changed.emit()
        if value == self.current:
            self.select(max(self.names))


def name_of(value: int, names: Mapping[int, str]) -> str:
    """A class's name in ``names``, or else the plain one that tables use too."""
    return class_name({BACKGROUND: "Background", **names}, value)
