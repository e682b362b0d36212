"""Choose a class and a tool to mark it with."""

from functools import partial

from napari.layers import Labels
from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QPushButton, QWidget

from chromacut.napari.classes import BACKGROUND
from chromacut.napari.docks.segment.class_list import NUMBER_KEYS, ClassList, class_key
from chromacut.napari.state import State
from chromacut.napari.tools import Tools
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import Choice, button, column, number_box, row
from chromacut.napari.widgets.feedback import Feedback

TOOL_TIPS = {
    "brush": "Paint strokes. Hold Space to move the image, and scroll to zoom.",
    "eraser": "Rub out strokes.",
    "points": "Click single pixels.",
    "shapes": "Drag a rectangle that lies wholly inside the class. The layer controls have other shapes.",
}
WIDEST_BRUSH = 999


class MarkingPanel(QWidget):
    """The classes, the tools, and the frames that have marks."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        self.tools = Tools(state)
        self.class_list = ClassList(state.classes, self.mark)
        self.add_button = button(
            "Add class", "Find one more kind of thing, in a colour of its own.", self._add
        )
        self.remove_button = button("Remove class", "Remove the chosen class and its marks.", self._remove)
        self.clear_button = button("Clear marks", "Rub out all marks made on this image.", self._clear)
        self.tool_buttons = {tool: self._tool_button(tool, tip) for tool, tip in TOOL_TIPS.items()}
        self.brush_size = number_box(
            "The brush's width in pixels. Keys: [ and ].", 1, WIDEST_BRUSH, self._resize
        )
        self.frames = Choice("Go to a frame that has marks.", self._go_to)
        column(
            self,
            self.class_list,
            row(self.add_button, self.remove_button, self.clear_button),
            row(*self.tool_buttons.values()),
            row("Brush size", self.brush_size, self.frames, stretch=self.frames),
        )
        self._add_shortcuts()
        self.tools.changed.connect(self._show_tools)
        for changed in (state.result_changed, state.classes.changed, state.classes.current_changed):
            changed.connect(self._show_marks)
        self._show_tools()
        self._show_marks()

    def mark(self, value: int) -> None:
        """Make the next click on the image mark this class."""
        with self._feedback.catching():
            self.tools.mark(value)

    def _tool_button(self, tool: str, tip: str) -> QPushButton:
        made = button(tool.title(), tip, partial(self._take, tool))
        made.setCheckable(True)
        return made

    def _add_shortcuts(self) -> None:
        keys = {class_key(row): partial(self._mark_row, row) for row in range(NUMBER_KEYS)}
        for key, action in (keys | {QKeySequence("N"): self._mark_next}).items():
            shortcut = QShortcut(key, self)
            shortcut.setContext(Qt.ShortcutContext.WindowShortcut)
            shortcut.activated.connect(action)

    def _mark_row(self, row: int) -> None:
        for value in list(self._state.classes.names)[row : row + 1]:
            self.mark(value)

    def _mark_next(self) -> None:
        classes = self._state.classes
        self.mark(next((value for value in classes.names if value > max(1, classes.current)), BACKGROUND))

    def _take(self, tool: str) -> None:
        self.tools.take(tool)
        self._show_tools()

    def _resize(self, size: int) -> None:
        self.tools.layer(Labels).brush_size = size

    def _go_to(self, frame: int | None) -> None:
        if self._state.picture and frame is not None:
            self._state.picture.show_frame(self._state.viewer, frame)
        self.frames.show_value(None)

    def _add(self) -> None:
        with self._feedback.catching():
            value = self._state.classes.add()
            self.tools.mark(value)
            self.class_list.rename(value)

    def _remove(self) -> None:
        classes = self._state.classes
        question = f"Remove {classes.names[classes.current]} and its marks? This cannot be undone."
        if classes.current not in self._state.seeds.values or dialogs.confirm(self, question):
            self.tools.erase(classes.current)
            classes.remove(classes.current)

    def _clear(self) -> None:
        if dialogs.confirm(self, "Rub out all strokes, points and shapes? This cannot be undone."):
            self.tools.erase()

    def _show_tools(self) -> None:
        for tool, tool_button in self.tool_buttons.items():
            tool_button.setChecked(tool == self.tools.in_hand)
        brush = self.tools.layer(Labels)
        self.brush_size.setEnabled(brush is not None)
        if brush is not None:
            with QSignalBlocker(self.brush_size):
                self.brush_size.setValue(brush.brush_size)

    def _show_marks(self) -> None:
        state, frames = self._state, self._state.trained.frames
        self.setEnabled(state.picture is not None)
        self.remove_button.setEnabled(state.classes.current != BACKGROUND and len(state.classes.names) > 2)
        self.clear_button.setEnabled(bool(frames or state.problem))
        self.frames.setVisible(bool(state.picture and state.picture.is_stack))
        self.frames.setEnabled(bool(frames))
        self.frames.offer([("Marked frames", None), *((f"Frame {frame}", frame) for frame in frames)])
