name: napari-chromacut
display_name: chromacut
