"""Write this image's labels, table or overlay to files."""

from functools import partial
from pathlib import Path

from napari.layers import Labels
from qtpy.QtWidgets import QWidget

from chromacut.napari import layers
from chromacut.napari.applying import BY_VALUE, was_applied
from chromacut.napari.jobs import Progress
from chromacut.napari.state import State
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.controls import Choice, button, column, row
from chromacut.napari.widgets.feedback import Feedback
from chromacut.napari.widgets.frame_range import FrameRange

OUTPUTS = {
    "labels": (
        "Save each pixel's class.",
        {"TIFF": [".tif", ".tiff"], "OME-Zarr": [".zarr"], "PNG": [".png"]},
    ),
    "table": ("Save each object's size, place and colour, for a spreadsheet.", {"CSV": [".csv"]}),
    "overlay": ("Save the image with its labels drawn over it.", {"MP4 video": [".mp4"], "PNG": [".png"]}),
}


class ExportPanel(QWidget):
    """Exports the live result, or labels that were applied and perhaps edited, over the chosen frames."""

    def __init__(self, state: State, feedback: Feedback, frames: FrameRange) -> None:
        super().__init__()
        self._state, self._feedback, self._frames = state, feedback, frames
        self._applied: list[Labels] = []
        self.choice = Choice(
            "What to export. Edits by hand are in the applied layers only.", lambda _: self._enable()
        )
        self.buttons = {
            kind: button(f"{kind.title()}…", tip, partial(self._ask, kind))
            for kind, (tip, _) in OUTPUTS.items()
        }
        column(self, row("From", self.choice), row(*self.buttons.values()))
        for changed in (state.layers_changed, state.picture_changed):
            changed.connect(self._list)
        for changed in (state.result_changed, feedback.progress.busy_changed):
            changed.connect(self._enable)
        self._list()

    def export(self, kind: str, path: Path) -> None:
        """Write one of `OUTPUTS` over ``path``."""
        from chromacut.stacks import Outputs, export

        picture, result, layer, indices = (
            self._state.picture,
            self._state.result,
            self.choice.value,
            self._frames.chosen,
        )
        assert picture is not None
        write = partial(
            export,
            picture.source,
            outputs=Outputs(**{kind: path}, overwrite=True),
            frames=indices,
            class_names=self._state.classes.object_names,
            scale=tuple(abs(picture.layer.scale[-2:])),
            inputs=[picture.path] if picture.path else [],
        )

        def work(progress: Progress) -> None:
            if layer is not None:
                write(layers.finest(layer), by_value=layer.metadata[BY_VALUE], progress=progress)
            elif result is not None:
                labels = result.labels if picture.is_reduced else result.frames(indices, progress)
                write(labels, by_value=result.by_value, progress=progress)

        self._feedback.at_length(
            "Exporting", work, lambda _: self._feedback.status.say(f"Saved {path}."), picture
        )

    def _ask(self, kind: str) -> None:
        picture = self._state.picture
        assert picture is not None
        kinds = {
            name: ends for name, ends in OUTPUTS[kind][1].items() if not (picture.is_stack and name == "PNG")
        }
        if path := dialogs.ask_new_file(self, f"Save the {kind}", f"{picture.layer.name} {kind}", kinds):
            self.export(kind, path)

    def _list(self) -> None:
        picture = self._state.picture
        applied = [layer for layer in self._state.viewer.layers if picture and was_applied(layer, picture)]
        newest = [layer for layer in applied if layer not in self._applied]
        self._applied = applied
        options = [("The live result", None), *((layer.name, layer) for layer in applied)]
        self.choice.offer(options, newest[-1] if newest else self.choice.value)
        self._enable()

    def _enable(self) -> None:
        has_labels = self.choice.value is not None or self._state.result is not None
        for export_button in self.buttons.values():
            export_button.setEnabled(has_labels and not self._feedback.progress.task.busy)
