"""The napari plugin: the only part of chromacut that imports napari or Qt."""
