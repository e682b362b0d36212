"""The saved-work file: an image's seed layers, the class names and the recipe. It holds no image."""

import io
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, PositiveInt

from chromacut.archive import Format, expect
from chromacut.errors import ChromacutError
from chromacut.limits import MAX_CLASSES, MAX_LABEL_VALUE
from chromacut.napari.picture import MATRIX
from chromacut.napari.saved_layers import SavedLayer, capture_layer, restore_layer
from chromacut.napari.state import State
from chromacut.napari.training import Recipe
from chromacut.seeds import Seeds
from chromacut.segmenters import load_model, model_file

FORMAT = Format("work", 1)
SUFFIX = ".chromacut-work"


class Header(BaseModel):
    """What ``work.json`` holds."""

    image_name: str
    image_path: str | None
    image_shape: tuple[PositiveInt, ...]
    white_level: float | None
    matrix: str | None
    class_names: dict[int, str]
    method: str
    settings: dict[str, Any]
    only_marked: bool
    has_start: bool
    extra_seeds: list[str]
    layers: list[SavedLayer]


@dataclass(frozen=True)
class Work:
    """A file's header, its recipe, and each seed layer's data."""

    header: Header
    recipe: Recipe
    data: list[Any]

    def image_path(self, file: Path) -> Path | None:
        """The image's file, if it still lies where it did as seen from the saved work."""
        path = file.parent / self.header.image_path if self.header.image_path else None
        return path.resolve() if path and path.exists() else None


def prepare_saving(state: State, path: Path) -> Callable[[], None]:
    """Note the state as it is now, and return a function that writes it, from any thread, over ``path``."""
    picture, recipe = state.picture, state.recipe
    assert picture is not None
    captured = [capture_layer(seeds, picture) for seeds in state.marks]
    header = Header(
        image_name=picture.layer.name,
        image_path=picture.path and _relative(picture.path, path.parent),
        image_shape=picture.source.leading + picture.source.frame_shape,
        white_level=picture.given_white_level,
        matrix=picture.layer.metadata.get(MATRIX),
        class_names=state.classes.names,
        method=recipe.method,
        settings=state.settings.model_dump(mode="json", exclude={"class_names"}),
        only_marked=recipe.only_marked,
        has_start=recipe.start is not None,
        extra_seeds=list(recipe.extra),
        layers=[layer for layer, _ in captured],
    )

    def write() -> None:
        arrays = _recipe_arrays(recipe)
        for number, (_, layer_arrays) in enumerate(captured):
            arrays |= {f"layers/{number}/{name}": array for name, array in layer_arrays().items()}
        FORMAT.write(path, header.model_dump(mode="json"), arrays, overwrite=True)

    return write


def read(path: Path) -> Work:
    """Read and check a file, without touching the viewer."""
    with FORMAT.read(path) as (text, array):
        header = Header.model_validate(text)
        names = header.class_names
        expect(len(names) <= MAX_CLASSES + 1 and all(0 <= v <= MAX_LABEL_VALUE for v in names), "classes")
        data = [
            layer.unpack(lambda name, number=number: array(f"layers/{number}/{name}"))  # type: ignore[misc]
            for number, layer in enumerate(header.layers)
        ]
        frames = math.prod(header.image_shape[:-2])
        expect(all(layer.frame < frames for layer in header.layers), "frame")
        return Work(header, _read_recipe(header, array), data)


def restore(state: State, work: Work) -> None:
    """Put saved work on the present image. Its earlier seed layers stay, hidden and no longer used."""
    header, picture = work.header, state.picture
    if picture is None or picture.source.leading + picture.source.frame_shape != header.image_shape:
        raise ChromacutError(
            f"This work was done on {header.image_name}, of size {' x '.join(map(str, header.image_shape))}. "
            "Open that image, then restore the work again."
        )
    if header.white_level != picture.given_white_level:
        state.set_image(picture.layer, header.white_level)
    for seeds in state.marks:
        state.marks.remove(seeds)
        seeds.layer.visible = False
        if seeds.is_tool and seeds.is_blank:
            state.viewer.layers.remove(seeds.layer)
    state.region.release()
    state.classes.replace(header.class_names)
    for saved, data in zip(header.layers, work.data, strict=True):
        restore_layer(state, saved, data)
    state.set_recipe(**vars(work.recipe))


def _relative(path: Path, folder: Path) -> str:
    """So that a folder of images and work can be moved, and a shared file names nobody's home."""
    same_drive = path.absolute().drive == folder.absolute().drive
    return Path(os.path.relpath(path.resolve(), folder.resolve()) if same_drive else path).as_posix()


def _recipe_arrays(recipe: Recipe) -> dict[str, np.ndarray]:
    """The starting model and the extra seeds, each as the bytes of a model file."""
    files = {f"extra/{number}": io.BytesIO() for number in range(len(recipe.extra))}
    for file, seeds in zip(files.values(), recipe.extra.values(), strict=True):
        anonymous = Seeds(tuple(record.anonymous() for record in seeds.records))
        model_file.write(file, model_file.Contents("seeds", {}, np.array([0, 2]), anonymous, {}), False)
    if recipe.start:
        recipe.start.save(files.setdefault("start", io.BytesIO()))
    return {name: np.frombuffer(file.getvalue(), np.uint8) for name, file in files.items()}


def _read_recipe(header: Header, array: Callable[[str], np.ndarray]) -> Recipe:
    start = load_model(io.BytesIO(array("start").tobytes())) if header.has_start else None
    extra = {}
    for number, origin in enumerate(header.extra_seeds):
        with model_file.FORMAT.read(io.BytesIO(array(f"extra/{number}").tobytes())) as contents:
            extra[origin] = model_file.parse(*contents).seeds
    recipe = Recipe(header.method, {}, start, extra, header.only_marked)
    settings = recipe.segmenter.Settings.model_validate(header.settings)
    return replace(recipe, settings={name: getattr(settings, name) for name in header.settings})
