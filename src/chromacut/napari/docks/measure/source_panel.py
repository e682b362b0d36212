"""Which labels to measure, and over which frames."""

import math
from functools import partial

from napari.layers import Labels
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from chromacut.napari import layers
from chromacut.napari.applying import BY_VALUE, was_applied
from chromacut.napari.docks.measure.subject import Subject, subject_of
from chromacut.napari.docks.measure.views import OBJECTS
from chromacut.napari.seed_layers import SeedLayer
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import Choice, check_box, column, row
from chromacut.napari.widgets.frame_range import FrameRange


class SourcePanel(QWidget):
    """``changed`` fires when other labels are chosen, and when the chosen layer may have been edited."""

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._applied: list[Labels] = []
        self._watches: dict[Labels, SeedLayer] = {}
        self._usual = False
        self.choice = Choice("The live result, or any Labels layer with your edits.", lambda _: self._turn())
        self.by_value = check_box(
            "Each label value is one object",
            "Tick this for followed or numbered objects. Unticked, each connected patch is an object.",
            lambda _: self.changed.emit(),
        )
        self.range = FrameRange("measure")
        column(self, row("Labels", self.choice), self.by_value, self.range)
        for signal in (state.layers_changed, state.picture_changed, state.marks.listed):
            signal.connect(self._list)
        state.result_changed.connect(self._adapt)
        self.destroyed.connect(partial(_release, self._watches))
        self._list()

    @property
    def subject(self) -> Subject | None:
        """What is chosen, as it is now."""
        return subject_of(self._state, self.choice.value, self.by_value.isChecked())

    @property
    def touched(self) -> set[tuple[int, ...]]:
        """The planes of the chosen layer that may have been edited since it was first chosen."""
        layer = self.choice.value
        return set() if layer is None or layer.multiscale else set(self._watches[layer].touched)

    def _list(self) -> None:
        """Offer the layers, and turn to labels that have just been applied, since edits are made there."""
        state = self._state
        skipped = [state.live.layer, *(layer for layer in state.viewer.layers if _is_seeds(layer))]
        offered = [
            layer for layer in state.viewer.layers if isinstance(layer, Labels) and layer not in skipped
        ]
        applied = [layer for layer in offered if state.picture and was_applied(layer, state.picture)]
        fresh, self._applied = [layer for layer in applied if layer not in self._applied], applied
        live = [("The live result", None)] if state.picture or not offered else []
        self.choice.offer([*live, *((x.name, x) for x in offered)], (fresh or [self.choice.value])[-1])
        self._turn()

    def _turn(self) -> None:
        layer = self.choice.value
        for gone in [watched for watched in self._watches if watched not in self._state.viewer.layers]:
            self._watches.pop(gone).release()
        if layer is not None and layer not in self._watches:
            # It notices every kind of edit, undo included.
            self._watches[layer] = SeedLayer(self._state.viewer, layer, layer, self._on_edit)
        self._on_edit()

    def _on_edit(self) -> None:
        self._adapt()
        self.changed.emit()

    def _adapt(self) -> None:
        """Set the tick and the range as suits the labels, where that has changed."""
        layer, result, picture = self.choice.value, self._state.result, self._state.picture
        if layer is None:
            usual, count = bool(result and result.by_value), len(picture.source) if picture else 1
        else:
            usual = layer.metadata.get(BY_VALUE, layer.metadata.get(layers.ROLE) == OBJECTS)
            count = math.prod(layers.finest(layer).shape[:-2])
        if usual != self._usual:
            self._usual = usual
            self.by_value.setChecked(usual)
        if count != self.range.count:
            self.range.reset(count)


def _release(watches: dict[Labels, SeedLayer], *_: object) -> None:
    while watches:
        watches.popitem()[1].release()


def _is_seeds(layer: object) -> bool:
    return isinstance(layer, Labels) and layer.metadata.get(layers.ROLE) == "seeds"
