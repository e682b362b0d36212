"""Side-by-side timing, OpenCV's peers, and Markdown tables."""

import argparse
import time
from copy import copy
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np


def data_folder(description):
    """The folder of labelled data, from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with stills/, skin/, video/ and clips/")
    return parser.parse_args().data


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        cells = [f"{cell:.3f}" if isinstance(cell, float | np.floating) else str(cell) for cell in row]
        print("|", " | ".join(cells), "|", flush=True)
    print()


def side_by_side(functions, inputs, rounds=3):
    """Median milliseconds of each named function over the inputs, after a warm-up on the first.

    The functions take turns in rounds, so that a busy moment hurts all alike. They do not take turns on each
    input, since OpenCV's threads spin on after a call. An input is a fresh copy, as from a decoder.
    """
    times = {name: [] for name in functions}
    for _ in range(rounds):
        for name, function in functions.items():
            function(inputs[0])
            for item in map(copy, inputs[1:]):
                start = time.perf_counter()
                function(item)
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: float(np.median(values)) for name, values in times.items()}


def real_frames(data, size=(1080, 1920), count=40):
    """Successive frames of a real recording, resized, and the strokes on the first."""
    path = data / "video" / "lucia.mp4"
    with av.open(path) as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), count)]
    strokes = np.load(path.with_suffix(".npz"))["scribbles"]
    frames = [cv2.resize(frame, size[::-1], interpolation=cv2.INTER_CUBIC) for frame in frames]
    return frames, cv2.resize(strokes, size[::-1], interpolation=cv2.INTER_NEAREST)


def in_range(image, strokes, conversion=cv2.COLOR_RGB2HSV):
    """OpenCV's threshold: a box in HSV round the object's seeds."""
    low, high = np.percentile(cv2.cvtColor(image, cv2.COLOR_RGB2HSV)[strokes > 1], [5, 95], axis=0)
    return lambda frame: cv2.inRange(cv2.cvtColor(frame, conversion), low, high)


def back_projection(image, strokes):
    """OpenCV's back-projection on hue and saturation, with a threshold and no smoothing."""
    channels, ranges = [0, 1], [0, 180, 0, 256]
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV)
    counts = cv2.calcHist([hsv], channels, (strokes > 1).astype(np.uint8), [30, 32], ranges)
    cv2.normalize(counts, counts, 0, 255, cv2.NORM_MINMAX)

    def predict(frame):
        scores = cv2.calcBackProject([cv2.cvtColor(frame, cv2.COLOR_RGB2HSV)], channels, counts, ranges, 1)
        return cv2.threshold(scores, 25, 2, cv2.THRESH_BINARY)[1]

    return predict
