name: napari-chromacut
# napari titles a dock by this from its menus, and by the name from code. If they differed, it could open twice.
display_name: napari-chromacut
categories: [Segmentation, Annotation, Measurement]
contributions:
  commands:
    - id: napari-chromacut.segment
      title: Segment by colour
      python_name: chromacut.napari.docks.segment:SegmentDock
    - id: napari-chromacut.color_space
      title: Colour space
      python_name: chromacut.napari.docks.color_space:ColorSpaceDock
    - id: napari-chromacut.fuzzy
      title: Fuzzy model
      python_name: chromacut.napari.docks.fuzzy:FuzzyDock
    - id: napari-chromacut.injection
      title: Colour injection
      python_name: chromacut.napari.docks.injection:InjectionDock
    - id: napari-chromacut.measure
      title: Measure
      python_name: chromacut.napari.docks.measure:MeasureDock
    - id: napari-chromacut.read_video
      title: Open a video lazily
      python_name: chromacut.napari.reader:get_reader
    - id: napari-chromacut.write_labels
      title: Save labels a frame at a time
      python_name: chromacut.napari.writer:write_labels_layer
    - id: napari-chromacut.sample_photograph
      title: Open the sample photograph
      python_name: chromacut.napari.samples:photograph
    - id: napari-chromacut.sample_tissue
      title: Open the sample of stained tissue
      python_name: chromacut.napari.samples:tissue
    - id: napari-chromacut.sample_clip
      title: Open the sample clip
      python_name: chromacut.napari.samples:clip

  widgets:
    - { command: napari-chromacut.segment, display_name: Segment }
    - { command: napari-chromacut.color_space, display_name: Colour space }
    - { command: napari-chromacut.fuzzy, display_name: Fuzzy model }
    - { command: napari-chromacut.injection, display_name: Colour injection }
    - { command: napari-chromacut.measure, display_name: Measure }

  menus:
    napari/layers/segment:
      - submenu: chromacut
    napari/layers/measure:
      - command: napari-chromacut.measure
    chromacut:
      - command: napari-chromacut.segment
      - command: napari-chromacut.color_space
      - command: napari-chromacut.fuzzy
      - command: napari-chromacut.injection
      - command: napari-chromacut.measure

  submenus:
    - { id: chromacut, label: chromacut }

  readers:
    - command: napari-chromacut.read_video
      accepts_directories: false
      filename_patterns: [
        "*.mp4", "*.m4v", "*.mov", "*.qt", "*.3gp", "*.mkv", "*.webm", "*.avi", "*.wmv", "*.asf", "*.flv",
        "*.ogv", "*.gif", "*.mts", "*.m2ts", "*.ts", "*.mpg", "*.mpeg", "*.vob", "*.mod", "*.tod", "*.dv",
        "*.mxf", "*.h264", "*.264", "*.h265", "*.hevc", "*.mjpeg", "*.y4m", "*.nut"
      ]

  writers:
    - command: napari-chromacut.write_labels
      display_name: Labels, a frame at a time
      layer_types: [labels]
      filename_extensions: [.tif, .tiff, .zarr, .png]

  sample_data:
    - { command: napari-chromacut.sample_photograph, key: photograph, display_name: Astronaut }
    - { command: napari-chromacut.sample_tissue, key: tissue, display_name: Stained tissue }
    - { command: napari-chromacut.sample_clip, key: clip, display_name: Two balls in changing light (video) }
