"""Segment images and recorded video by colour.

Names are imported on first use, so that importing chromacut costs nothing and loads neither napari nor Qt.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "AutoSegmenter": "segmenters.auto",
    "ChromacutError": "errors",
    "FuzzySegmenter": "segmenters.fuzzy",
    "InjectionSegmenter": "segmenters.injection",
    "Seeds": "seeds",
    "Source": "images",
    "evaluate": "evaluation",
    "find_injection": "injection",
    "inject": "injection",
    "load_model": "segmenters",
    "measure": "measuring",
    "rank_color_spaces": "ranking",
    "read_image": "io",
    "read_labels": "io",
    "read_video": "io",
    "segment": "oneshot",
    "segment_stack": "stacks",
    "track": "tracking",
}
_MODULES = ("fuzzy", "samples")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"chromacut.{name}")
    if name in _HOMES:
        return getattr(import_module(f"chromacut.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'chromacut' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
