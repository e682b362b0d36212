"""Save a Labels layer a frame at a time. napari's own writer would load a lazy one whole."""

from typing import Any


def write_labels_layer(path: str, data: Any, attributes: dict[str, Any]) -> list[str]:
    """napari's hook. Its Save dialog has already asked before an existing file is replaced."""
    from chromacut.io import write_labels

    write_labels(path, data[0] if attributes.get("multiscale") else data, overwrite=True)
    return [path]
