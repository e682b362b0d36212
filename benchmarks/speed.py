"""Time the models beside OpenCV at 1080p, then every feature of the API and the commands at other sizes."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import chromacut as cc
from benchmarks.timing import back_projection, data_folder, in_range, print_table, real_frames, side_by_side
from chromacut.segmenters import METHODS

SIZES = {"256 x 256": (256, 256), "1080p": (1080, 1920), "24 MP": (4000, 6000)}
DTYPES = {
    "uint8": lambda image: image,
    "uint16": lambda image: image * np.uint16(257),
    "float32": lambda image: image / np.float32(255),
}


def against_opencv(data):
    """Each frame is new to the model, as in a video."""
    frames, strokes = real_frames(data)
    seeds = cc.Seeds.from_labels(frames[0], strokes)
    functions = {"`cvtColor` and `inRange`": in_range(frames[0], strokes)}
    functions["back-projection"] = back_projection(frames[0], strokes)
    functions |= {method: model().fit(seeds).predict for method, model in METHODS.items()}
    functions["skin"] = cc.load_model("skin").predict
    times = side_by_side(functions, frames)
    peers = list(times.values())[:2]
    rows = [[name, f"{ms:.2f}", *(f"{peer / ms:.1f}" for peer in peers)] for name, ms in times.items()]
    print_table(["1080p frame", "ms", "Speed over `inRange`", "Speed over back-projection"], rows)


def split_classes(image, strokes, count):
    """The strokes with their object cut by brightness, into ``count`` classes with the background."""
    brightness = image[strokes > 1].sum(axis=1)
    split = strokes.copy()
    split[strokes > 1] = 2 + np.digitize(
        brightness, np.quantile(brightness, np.arange(1, count - 1) / (count - 1))
    )
    return split


def features(image, strokes):
    seeds = cc.Seeds.from_labels(image, strokes)
    models = {method: model().fit(seeds) for method, model in METHODS.items()} | {
        "skin": cc.load_model("skin")
    }
    auto, labels = models["auto"], models["auto"].predict(image)
    return {
        "`Seeds.from_labels`": partial(cc.Seeds.from_labels, image, strokes),
        **{f"`fit`, {method}": lambda model=model: model().fit(seeds) for method, model in METHODS.items()},
        **{f"`predict`, {name}": partial(model.predict, image) for name, model in models.items()},
        "`predict`, auto, cleaned up": partial(
            auto.with_settings(min_size=50, fill_holes=True).predict, image
        ),
        "`scores`, auto": partial(auto.scores, image),
        "`uncertainty`, auto": partial(auto.uncertainty, image),
        "`segment(only_marked=True)`": partial(cc.segment, image, strokes, only_marked=True),
        "`rank_color_spaces`": partial(cc.rank_color_spaces, seeds),
        "`Seeds.suggest`": partial(cc.Seeds.suggest, image, (0.8, 0.5, 0.4)),
        "`inject`": partial(cc.inject, image, (0.1, 0, -0.1)),
        "`measure`": partial(cc.measure, labels, image),
    }


def median_times(functions, repeats=3):
    return side_by_side(
        {name: lambda _, call=call: call() for name, call in functions.items()}, range(repeats + 1), rounds=1
    )


def api(data):
    cases = [(size, "uint8", classes) for size in SIZES for classes in (2, 12)]
    cases += [(size, dtype, 2) for dtype in ("uint16", "float32") for size in list(SIZES)[1:]]
    columns = {}
    for size, dtype, classes in cases:
        (image,), strokes = real_frames(data, SIZES[size], count=1)
        strokes = split_classes(image, strokes, classes)
        columns[f"{size}, {dtype}, {classes} classes"] = median_times(features(DTYPES[dtype](image), strokes))
    names = next(iter(columns.values()))
    print_table(
        ["ms", *columns], [[name, *(f"{times[name]:.1f}" for times in columns.values())] for name in names]
    )


def commands(data):
    """Whole processes, with the kernels cached."""
    lines = [
        "--help",
        "fit image.jpg strokes.png -o model.chromacut --overwrite",
        "rank image.jpg strokes.png",
        "segment model.chromacut image.jpg --labels labels.tif --table table.csv --overwrite",
    ]
    columns = {}
    for name, size in SIZES.items():
        (image,), strokes = real_frames(data, size, count=1)
        with tempfile.TemporaryDirectory() as folder:
            Image.fromarray(image).save(Path(folder, "image.jpg"), quality=95)
            Image.fromarray(strokes).save(Path(folder, "strokes.png"))
            run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
            calls = {line: partial(run, [sys.executable, "-m", "chromacut", *line.split()]) for line in lines}
            columns[name] = median_times(calls, repeats=2)
    rows = [
        [f"`{line.split()[0]}`", *(f"{times[line] / 1000:.2f}" for times in columns.values())]
        for line in lines
    ]
    print_table(["Seconds", *columns], rows)


if __name__ == "__main__":
    folder = data_folder(__doc__)
    for table in (against_opencv, api, commands):
        table(folder)
