"""How the image's values are read, for the few files that leave it open."""

from functools import partial

from qtpy.QtWidgets import QWidget

from chromacut.io import MATRICES, Video, read_video
from chromacut.napari.picture import MATRIX
from chromacut.napari.state import State
from chromacut.napari.widgets.controls import Choice, form, number_box
from chromacut.napari.widgets.feedback import Feedback


class ReadingPanel(QWidget):
    """The white level, and a video's colour matrix."""

    def __init__(self, state: State, feedback: Feedback) -> None:
        super().__init__()
        self._state, self._feedback = state, feedback
        tip = "The pixel value of full white. Set it if automatic is wrong, as for 10-bit or 14-bit cameras."
        self.white_level = number_box(tip, 0, 2**32, self._set_white_level, whole=False)
        self.white_level.setSpecialValueText("Automatic")
        tip = "How a video's values become RGB. A file that does not say is read as bt601; HD is often bt709."
        self.matrix = Choice(tip, self._set_matrix)
        self.matrix.offer([("As the file says", None), *((name, name) for name in MATRICES)])
        layout = form(self)
        layout.addRow("White level", self.white_level)
        layout.addRow("Video colours", self.matrix)
        state.picture_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        picture = self._state.picture
        self.setEnabled(picture is not None)
        if picture:
            self.white_level.setValue(picture.given_white_level or 0)
            self.matrix.setEnabled(isinstance(picture.source.data, Video))
            self.matrix.show_value(picture.layer.metadata.get(MATRIX))

    def _set_white_level(self, level: float) -> None:
        picture = self._state.picture
        if picture and (level or None) != picture.given_white_level:
            self._state.set_image(picture.layer, level or None)

    def _set_matrix(self, matrix: str | None) -> None:
        assert self._state.picture is not None
        layer = self._state.picture.layer
        layer.metadata[MATRIX] = matrix
        read = partial(read_video, layer.data.path, matrix=matrix)
        self._feedback.briefly("Reading the video again…", read, partial(setattr, layer, "data"))
