"""What the docks beside the Segment dock have in common."""

from typing import Any

from napari.components import ViewerModel
from qtpy.QtGui import QPaintEvent, QShowEvent
from qtpy.QtWidgets import QDockWidget, QTabWidget, QWidget

from chromacut.napari.jobs import Worker
from chromacut.napari.state import State, state_of
from chromacut.napari.training import COMMON, Recipe
from chromacut.napari.widgets.controls import SPACING, button, column
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.folding import Page
from chromacut.napari.widgets.settings_form import SettingsForm
from chromacut.seeds import Seeds
from chromacut.segmenters import METHODS

# The status line keeps room for this many lines, so that the controls under it stay put as it changes.
STATUS_LINES = 3
TITLES = {
    "auto": "the automatic method",
    "fuzzy": "the fuzzy model",
    "injection": "injection",
    "skin": "the skin model",
}
NO_IMAGE = "Open a colour image or a video first, in the Segment dock."


class CompanionDock(QWidget):
    """A status line over a page that follows the state, but does no work while it is out of sight.

    A subclass gives `_update`, and connects `refresh` to the signals that it depends on.
    """

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.state = state_of(viewer)
        self.feedback = Feedback(self, self.state)
        self.status = self.feedback.status
        self._worker = Worker(self, self.status.complain)
        self._was_shown = self._is_behind = False
        self.state.result_changed.connect(self.refresh)

    def refresh(self) -> None:
        """Catch up with the state: soon, or else on coming back into sight."""
        # A dock behind another's tab still counts as visible, but has no visible region.
        self._is_behind = self._was_shown and self.visibleRegion().isEmpty()
        if self._is_behind:
            self._worker.cancel()
        else:
            self._worker.soon(self._update)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_behind:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._was_shown and isinstance(self.parentWidget(), QDockWidget):
            Worker(self, self.status.complain).soon(self._join_tabs)
        self._was_shown = True

    def _join_tabs(self) -> None:
        """Share one place with chromacut's other docks. Stacked, as napari leaves them, none has room."""
        frame = self.parentWidget()
        window = frame.parentWidget()
        for other in window.findChildren(QDockWidget):
            is_ours = other is not frame and getattr(other.widget(), "state", None) is self.state
            if is_ours and other.isVisible() and window.dockWidgetArea(other) == window.dockWidgetArea(frame):
                window.setTabPosition(window.dockWidgetArea(frame), QTabWidget.TabPosition.North)
                window.tabifyDockWidget(other, frame)
                frame.show()
                frame.raise_()
                return

    def _lay_out(self, *widgets: QWidget, growing: list[QWidget]) -> None:
        """Put widgets under the status line. The ``growing`` ones share any spare height."""
        self.status.setMinimumHeight(STATUS_LINES * self.fontMetrics().lineSpacing() + 2 * SPACING)
        self.page = Page(*widgets)
        for widget in growing:
            self.page.widget().layout().setStretchFactor(widget, 1)
        layout = column(self, self.status, self.page, self.feedback.progress)
        layout.setContentsMargins(SPACING, SPACING, SPACING, SPACING)
        self.refresh()

    def _update(self) -> None:
        raise NotImplementedError

    def _lacks_seeds(self, remedy: str) -> bool:
        """Whether there is no object to learn from, in which case the status line says what to do."""
        if self.state.problem:
            self.status.complain(self.state.problem)
        elif self.state.picture is None:
            self.status.say(NO_IMAGE)
        elif not training_seeds(self.state).values.any():
            self.status.say(remedy)
        else:
            return False
        return True


def training_seeds(state: State) -> Seeds:
    """All that a model would learn from: the marks, any training set, and a loaded model's own seeds."""
    start = state.recipe.start
    return start.seeds_ + state.seeds if start and not state.recipe.only_marked else state.seeds


class MethodSwitch(QWidget):
    """A button that makes one method the one in use, and then goes back to what was used before."""

    def __init__(self, state: State, method: str, title: str = "") -> None:
        super().__init__()
        self._state, self._method, self._title = state, method, title or TITLES[method]
        self._earlier = Recipe()
        self._own: dict[str, Any] = {}
        tip = "Change how the result in the viewer is made. Your marks and clean-up are kept."
        self.button = button("", tip, self._toggle)
        column(self, self.button)
        state.recipe_changed.connect(self._on_recipe)
        self._on_recipe()

    @property
    def in_use(self) -> bool:
        """Whether the result comes from this method."""
        return self._state.recipe.method == self._method and not self._state.recipe.only_marked

    @property
    def settings(self) -> Any:
        """The method's own settings: as they are, or as they were when it was last in use."""
        return METHODS[self._method].Settings(**self._own)

    def use(self, **changes: Any) -> None:
        """Segment with this method, and with some of its settings changed."""
        earlier = self._earlier
        self._state.set_method(self._method, **self._own | changes)
        self._state.set_recipe(only_marked=False)
        self._earlier = earlier
        self._on_recipe()

    def form(self) -> SettingsForm:
        """Controls for the method's own settings. Changing one puts the method to use."""
        self._form = SettingsForm(self.use)
        self._state.recipe_changed.connect(self._show_settings)
        self._show_settings()
        return self._form

    def _show_settings(self) -> None:
        self._form.show_settings(self.settings, type(self.settings).model_fields.keys() - COMMON)

    def _toggle(self) -> None:
        if not self.in_use:
            self.use()
            return
        earlier, recipe = self._earlier, self._state.recipe
        clean_up = {name: value for name, value in recipe.settings.items() if name in COMMON}
        self._state.set_recipe(
            method=earlier.method,
            settings=clean_up | earlier.own_settings,
            start=recipe.start or (None if earlier.method in METHODS else earlier.start),
            only_marked=earlier.only_marked,
        )

    def _on_recipe(self) -> None:
        recipe = self._state.recipe
        if recipe.method == self._method:
            self._own = recipe.own_settings
        if not self.in_use:
            self._earlier = recipe
        earlier = "the marked objects" if self._earlier.only_marked else TITLES[self._earlier.method]
        self.button.setText(f"Back to {earlier}" if self.in_use else f"Segment with {self._title}")
