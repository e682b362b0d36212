"""The dock itself: it puts the panels together, with the first-stroke path on top and the rest folded."""

from functools import partial
from importlib import import_module

from napari.components import ViewerModel
from qtpy.QtWidgets import QLabel, QWidget

from chromacut.napari.docks.segment.apply_panel import ApplyPanel
from chromacut.napari.docks.segment.batch_panel import BatchPanel
from chromacut.napari.docks.segment.check_panel import CheckPanel
from chromacut.napari.docks.segment.cleanup_panel import CleanupPanel
from chromacut.napari.docks.segment.export_panel import ExportPanel
from chromacut.napari.docks.segment.files_panel import FilesPanel
from chromacut.napari.docks.segment.following import Following
from chromacut.napari.docks.segment.guidance import advice
from chromacut.napari.docks.segment.image_panel import ImagePanel
from chromacut.napari.docks.segment.layers_panel import LayersPanel
from chromacut.napari.docks.segment.marking_panel import MarkingPanel
from chromacut.napari.docks.segment.method_panel import MethodPanel
from chromacut.napari.docks.segment.reading_panel import ReadingPanel
from chromacut.napari.docks.segment.start_panel import StartPanel
from chromacut.napari.jobs import Worker
from chromacut.napari.launch import PLUGIN
from chromacut.napari.state import state_of
from chromacut.napari.training import warm_up
from chromacut.napari.widgets.controls import SPACING, column, menu_button
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.folding import Page, Section

# The status line keeps room for this many lines, so that the controls under it stay put as it changes.
STATUS_LINES = 3
DOCKS = ("Measure", "Colour space", "Fuzzy model", "Colour injection")


class SegmentDock(QWidget):
    """Open an image or a video, mark it, see the result at once, and apply or save it."""

    def __init__(self, napari_viewer: ViewerModel) -> None:
        super().__init__()
        self.state = state = state_of(napari_viewer)
        self.feedback = feedback = Feedback(self, state)
        self.status = feedback.status
        self.image = ImagePanel(state, feedback)
        self.marking = MarkingPanel(state, feedback)
        self.start = StartPanel(state, feedback)
        self.apply = ApplyPanel(state, feedback)
        self.method = MethodPanel(state)
        self.layers = LayersPanel(state, feedback)
        self.cleanup = CleanupPanel(state)
        self.check = CheckPanel(state, feedback)
        self.export = ExportPanel(state, feedback, self.apply.range)
        self.batch = BatchPanel(state, feedback)
        self.files = FilesPanel(state, feedback, self.start)
        self.reading = ReadingPanel(state, feedback)
        self.following = Following(state, feedback)
        self.sections = self._sections()
        tip = "Measure the objects, or see why the colours separate as they do."
        self.more = menu_button("More docks", tip, {name: partial(self._open_dock, name) for name in DOCKS})
        self._lay_out()
        self._preparing = Worker(self, self.status.complain)
        state.picture_changed.connect(self._on_picture)
        state.result_changed.connect(self._advise)
        state.layers_changed.connect(self._advise_without_image)
        self.check.fit_changed.connect(self._advise)
        self._warming = Worker(self, self.status.complain)
        self._on_picture()
        self._advise()

    def _sections(self) -> dict[str, Section]:
        folded = [
            ("Export", "Save labels, a table of objects or an overlay.", self.export),
            ("Save and load", "Keep the model, or your marks and settings.", self.files),
            ("Clean-up", "Drop specks, fill holes, or keep to one region.", self.cleanup),
            ("Check the result", "See where the model is unsure, or score it against the truth.", self.check),
            ("Method", "Choose how colours are learned.", self.method),
            (
                "Seeds from other layers",
                "Train on labels, points, shapes or masks that you have.",
                self.layers,
            ),
            ("Many files", "Run the model on a batch of images or videos.", self.batch),
            ("Image options", "The white level, and how a video's colours are read.", self.reading),
        ]
        return {title: Section(title, tip, panel) for title, tip, panel in folded}

    def _lay_out(self) -> None:
        self.status.setMinimumHeight(STATUS_LINES * self.fontMetrics().lineSpacing() + 3 * SPACING)
        self.page = Page(
            _step("1  Choose an image"), self.image,
            _step("2  Mark what to find, and what not"), self.marking, self.start,
            _step("3  Keep the result"), self.apply, *self.sections.values(), self.more,
        )  # fmt: skip
        layout = column(self, self.status, self.page, self.following, self.feedback.progress)
        layout.setContentsMargins(SPACING, SPACING, SPACING, SPACING)

    def _open_dock(self, name: str) -> None:
        frame, _ = self.state.viewer.window.add_plugin_dock_widget(PLUGIN, name)
        frame.show()
        frame.raise_()

    def _on_picture(self) -> None:
        """Add the result's layer now, so that the first stroke need not wait for it; then take the brush."""
        # napari imports pandas for its first Labels layer, which would freeze the window.
        self._preparing.submit(partial(import_module, "pandas"), self._add_result_layer)

    def _add_result_layer(self, _: object) -> None:
        state = self.state
        if state.picture and state.picture.layer in state.viewer.layers:
            if state.live.layer is None:
                state.live.show_nothing(state.picture)
            self._preparing.soon(self._take_brush)

    def _take_brush(self) -> None:
        if self.state.picture and self.state.picture.layer in self.state.viewer.layers:
            self.marking.tools.take("brush")
            self._warming.submit(warm_up, lambda _: None)

    def _advise(self) -> None:
        self.status.say(*advice(self.state, self.check.fits_badly))

    def _advise_without_image(self) -> None:
        if self.state.picture is None:
            self._advise()


def _step(title: str) -> QLabel:
    label = QLabel(title)
    label.setStyleSheet("font-weight: bold; padding-top: 4px")
    return label
