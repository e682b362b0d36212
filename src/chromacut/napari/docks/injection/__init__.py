"""The Colour injection dock."""

from chromacut.napari.docks.injection.dock import InjectionDock

__all__ = ["InjectionDock"]
