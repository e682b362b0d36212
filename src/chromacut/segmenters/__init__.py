"""The models, by name, and loading a saved one."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path

from chromacut.archive import File, expect
from chromacut.errors import ChromacutError
from chromacut.segmenters import model_file
from chromacut.segmenters.base import Segmenter

BUILT_IN = {"skin": Path(__file__).parents[1] / "models" / "skin.chromacut"}


class _Methods(Mapping[str, type[Segmenter]]):
    """The methods that learn from seeds alone, the default first. Each is imported when it is asked for."""

    _NAMES = ("auto", "fuzzy", "injection")

    def __getitem__(self, name: str) -> type[Segmenter]:
        if name not in self._NAMES:
            raise KeyError(name)
        return _segmenter(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._NAMES)

    def __len__(self) -> int:
        return len(self._NAMES)


METHODS = _Methods()


def _segmenter(method: str) -> type[Segmenter]:
    expect(method in (*METHODS, *BUILT_IN), "method")
    return getattr(import_module(f"{__name__}.{method}"), f"{method.title()}Segmenter")


def load_model(file: File) -> Segmenter:
    """Open a model file, by path or as a binary file object, or the built-in model ``"skin"``."""
    if isinstance(file, str | PathLike):
        file = BUILT_IN.get(str(file), Path(file))
        if not file.is_file():
            raise ChromacutError(
                f"There is no model file {file}. Check the name, or use the built-in 'skin'."
            )
    with model_file.FORMAT.read(file) as (header, array):
        contents = model_file.parse(header, array)
        model = object.__new__(_segmenter(contents.method))
        model.settings = model.Settings.model_validate(contents.settings)
        model._restore(contents.classes, contents.seeds, contents.learned)._check()
    return model
