"""The method and its own settings."""

from qtpy.QtWidgets import QWidget

from chromacut.napari.state import State
from chromacut.napari.training import COMMON
from chromacut.napari.widgets.controls import Choice, column, text_label
from chromacut.napari.widgets.settings_form import SettingsForm
from chromacut.segmenters import METHODS

TITLES = {
    "auto": ("Automatic", "Best for most images. It follows edges, and holds when the light changes."),
    "fuzzy": ("Fuzzy colour model", "The fastest. Each pixel is judged by its own colour alone."),
    "injection": ("Colour injection", "Judges by hue and saturation, after pulling the classes apart."),
    "skin": ("Built-in skin model", "Learned from photographs of people. Your marks refine it."),
}


class MethodPanel(QWidget):
    """The list of methods, over controls that come from the chosen one's settings."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.choice = Choice(
            "How colours are learned. Your marks are kept when you switch.", state.set_method
        )
        self._about = text_label()
        self.form = SettingsForm(state.set_settings)
        column(self, self.choice, self._about, self.form)
        state.recipe_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        recipe, settings = self._state.recipe, self._state.settings
        methods = dict.fromkeys([*METHODS, recipe.method])
        self.choice.offer([(TITLES[method][0], method) for method in methods], recipe.method)
        unused = "No method applies while Only the objects I marked is ticked."
        self._about.setText(unused if recipe.only_marked else TITLES[recipe.method][1])
        self.form.show_settings(settings, type(settings).model_fields.keys() - COMMON)
        self.setEnabled(not recipe.only_marked)
