"""The one state that a viewer's docks share. It trains again whenever the marks or the recipe change."""

from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Labels
from napari.utils.events import Event, EventEmitter
from qtpy.QtCore import QObject, Signal

from chromacut.errors import ChromacutError
from chromacut.napari import layers
from chromacut.napari.canvas import guard_canvas
from chromacut.napari.channels import is_color
from chromacut.napari.classes import Classes
from chromacut.napari.flat_view import keep_flat
from chromacut.napari.jobs import Worker
from chromacut.napari.live import LiveLayer
from chromacut.napari.marks import Marks
from chromacut.napari.picture import Picture
from chromacut.napari.region import Region
from chromacut.napari.results import ModelResult, Result, TrackResult
from chromacut.napari.training import COMMON, Recipe, Trained, Trainer
from chromacut.seeds import Seeds
from chromacut.segmenters import METHODS
from chromacut.segmenters.base import Segmenter

# At a half, napari's light blue over skin or orange comes out grey.
RESULT_OPACITY = 0.65

_states: WeakValueDictionary[int, "State"] = WeakValueDictionary()


def state_of(viewer: ViewerModel) -> "State":
    """The viewer's state, made on first use."""
    # napari hands each dock a proxy of its own.
    viewer = getattr(viewer, "__wrapped__", viewer)
    if (state := _states.get(id(viewer))) is None:
        state = _states[id(viewer)] = State(viewer)
    return state


class State(QObject):
    """The image, marks, recipe and result of one viewer. Use it from the GUI thread.

    Connect only methods of widgets to its signals: Qt then disconnects them when the widget is deleted.

    Attributes
    ----------
    picture : Picture or None
        The image being segmented. Signal: ``picture_changed``, and ``picture_moved`` for its transform.
    frame : int
        The number of the frame in view. Signal: ``frame_changed``, and ``slider_moved`` for any layer.
    classes : Classes
    marks : Marks
    region : Region
    recipe : Recipe
        Signal: ``recipe_changed``.
    trained : Trained
        The latest seeds and result. Signal: ``result_changed``.
    problem : str
        Why there is no result, if something is wrong. Signal: ``result_changed``.
    live : LiveLayer
        The result's layer.
    """

    layers_changed = Signal()
    picture_changed = Signal()
    picture_moved = Signal()
    frame_changed = Signal()
    slider_moved = Signal()
    recipe_changed = Signal()
    result_changed = Signal()

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.viewer = viewer
        self.picture: Picture | None = None
        self.frame = 0
        self.classes = Classes()
        self.marks = Marks(viewer, self.classes)
        self.region = Region(lambda polygons: self.set_settings(roi=polygons))
        self.recipe = Recipe()
        self.trained = Trained()
        self.problem = ""
        self.live = LiveLayer(viewer, "result", partial(Labels, opacity=RESULT_OPACITY), self._fail)
        self._trainer: Trainer | None = None
        self._training = Worker(self, self._fail)
        self._tidying = Worker(self, self._fail)
        self._seen: list[Image] = []
        self._connect()
        keep_flat(viewer)
        guard_canvas(viewer)
        self._review_layers()

    @property
    def seeds(self) -> Seeds:
        """The marks and extra seeds behind the result, without those of the model it started from."""
        return self.trained.seeds

    @property
    def result(self) -> Result | None:
        """The labels for every frame."""
        return self.trained.result

    @property
    def model(self) -> Segmenter | None:
        """The fitted model. There is none while only the marked objects are found."""
        return self.result.model if isinstance(self.result, ModelResult) else None

    @property
    def settings(self) -> Any:
        """The method's settings, as its pydantic model."""
        return self.recipe.segmenter.Settings.checked(dict(self.recipe.settings))

    def set_image(self, layer: Image | None, white_level: float | None = None) -> None:
        """Segment another RGB layer, with the marks that it had."""
        picture = None if layer is None else Picture(layer, white_level)
        for emitter, callback in self._image_connections():
            emitter.disconnect(callback)
        if self.region.layer is not None and self.picture and self.picture.layer is not layer:
            self.region.clear()
        self.live.remove()
        self.picture, self._trainer = picture, Trainer(picture) if picture else None
        self._seen = self._users_images()
        self.frame = picture.frame_in_view(self.viewer) if picture else 0
        for emitter, callback in self._image_connections():
            emitter.connect(callback)
        self.trained, self.problem = Trained(), ""
        self.marks.turn_to(picture)
        self.picture_changed.emit()
        self.result_changed.emit()
        self._retrain()

    def set_method(self, method: str, **settings: Any) -> None:
        """Use a method of `METHODS`. Clean-up is kept, and so are its own settings if it was in use."""
        kept = {k: v for k, v in self.recipe.settings.items() if k in COMMON or method == self.recipe.method}
        start = self.recipe.start
        # A built-in model has no seeds from which another method could learn.
        start = start if start and start.method in (*METHODS, method) else None
        self.set_recipe(method=method, settings=kept | settings, start=start)

    def set_settings(self, **changes: Any) -> None:
        """Change settings of the method, or of clean-up."""
        self.set_recipe(settings={**self.recipe.settings, **changes})

    def set_start(self, model: Segmenter | None) -> None:
        """Start from a fitted model, with its method, settings and class names; or with None from nothing."""
        if model is None:
            method = self.recipe.method if self.recipe.method in METHODS else Recipe.method
            self.set_method(method)
            self.set_recipe(start=None)
            return
        self.region.release()
        self.classes.include(model.classes_)
        self.classes.update(model.settings.class_names)
        settings = {name: value for name, value in model.settings if name != "class_names"}
        self.set_recipe(method=model.method, settings=settings, start=model, only_marked=False)

    def set_extra_seeds(self, origin: str, seeds: Seeds | None) -> None:
        """Train on these seeds too, in place of the last from ``origin``. None takes those away."""
        extra = {name: other for name, other in self.recipe.extra.items() if name != origin}
        self.set_recipe(extra=extra if seeds is None else extra | {origin: seeds})

    def set_recipe(self, **changes: Any) -> None:
        """Change fields of the `Recipe`. Wrong settings raise ChromacutError and change nothing."""
        recipe = replace(self.recipe, **changes)
        recipe.segmenter.Settings.checked(dict(recipe.settings))
        self.recipe = recipe
        self.recipe_changed.emit()
        self._retrain()

    def _connect(self) -> None:
        events = self.viewer.layers.events
        for emitter in (events.inserted, events.removed, events.renamed):
            # Unlike a method, a function is held strongly: so the viewer keeps its state alive.
            emitter.connect(lambda event: self._tidying.soon(self._review_layers))
        self.viewer.dims.events.point.connect(self._on_slider)
        self.marks.edited.connect(self._retrain)
        self.classes.changed.connect(self._retrain)

    def _image_connections(self) -> list[tuple[EventEmitter, Any]]:
        if self.picture is None:
            return []
        moves = [(emitter, self._on_move) for emitter in layers.transform_events(self.picture.layer)]
        return [*moves, (self.picture.layer.events.data, self._on_new_pixels)]

    def _users_images(self) -> list[Image]:
        return [
            layer for layer in self.viewer.layers if is_color(layer) and layers.ROLE not in layer.metadata
        ]

    def _review_layers(self) -> None:
        """Turn to an image that has just been opened, as it covers the others; or away from a deleted one."""
        self.marks.prune()
        if self.region.layer is not None and self.region.layer not in self.viewer.layers:
            self.region.clear()
        images = self._users_images()
        opened, self._seen = [image for image in images if image not in self._seen], images
        if opened or (self.picture and self.picture.layer not in self.viewer.layers):
            try:
                self.set_image((opened or images or [None])[-1])
            except ChromacutError as error:
                self.set_image(None)
                self._fail(str(error))
        self.layers_changed.emit()

    def _on_slider(self, event: Event) -> None:
        if self.picture and (frame := self.picture.frame_in_view(self.viewer)) != self.frame:
            self.frame = frame
            self.frame_changed.emit()
        self.slider_moved.emit()

    def _on_move(self, event: Event) -> None:
        assert self.picture is not None
        for seeds in self.marks:
            if seeds.is_tool:
                self.picture.lay_over(seeds.layer, working=isinstance(seeds.layer, Labels))
        self.live.follow(self.picture)
        self.region.update()
        self._on_slider(event)
        self.picture_moved.emit()
        self._retrain()

    def _on_new_pixels(self, event: Event) -> None:
        assert self.picture is not None
        self.set_image(self.picture.layer, self.picture.given_white_level)

    def _retrain(self) -> None:
        # Not at once: napari announces some edits before it makes them.
        self._training.soon(self._train)

    def _train(self) -> None:
        picture, trainer, recipe, frame = self.picture, self._trainer, self.recipe, self.frame
        if picture is None or trainer is None or picture.layer not in self.viewer.layers:
            return
        try:
            snapshots = [seeds.snapshot(picture, self.classes) for seeds in self.marks]
        except ChromacutError as error:
            self._fail(str(error))
            return
        names, shown = self.classes.object_names, self.trained

        def work() -> tuple[Trained, tuple[int, np.ndarray] | None]:
            trained = trainer.train(snapshots, recipe, names)
            if trained is shown or trained.result is None or isinstance(trained.result, TrackResult):
                return trained, None
            return trained, (frame, trained.result.preview(frame))

        self._training.submit(work, lambda outcome: self._show(*outcome))

    def _show(self, trained: Trained, known: tuple[int, np.ndarray] | None, problem: str = "") -> None:
        if trained is self.trained and problem == self.problem:
            return
        earlier, self.trained, self.problem = self.result, trained, problem
        result, picture = trained.result, self.picture
        if picture is None or picture.layer not in self.viewer.layers:
            pass
        elif isinstance(result, TrackResult):
            self.live.show_stack(picture, result.preview, result.tracker.__getitem__, result.dtype)
        elif result is not None:
            self.live.show(picture, result.preview, known)
        elif earlier is not None:
            self.live.show_nothing(picture)
        self.result_changed.emit()
        self.classes.include(trained.seeds.values)

    def _fail(self, problem: str) -> None:
        self._show(Trained(), None, problem)
