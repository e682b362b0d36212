"""How quickly the Segment dock answers, in a real window: first result, strokes, the slider, and stalls.

It needs a display; on a server, run it under ``xvfb-run``. Without a graphics card the window is drawn by
the processor, so each case is timed with the window drawn and with drawing switched off.
"""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
import cv2
import napari
import numpy as np
from qtpy.QtWidgets import QApplication

from benchmarks.timing import data_folder, print_table, real_frames
from chromacut import read_video
from chromacut.napari.docks.segment.dock import DOCKS
from chromacut.napari.jobs import all_idle
from tests.gui.driving import drag, put_strokes, settle

REPEATS = 7
LONG_VIDEO_FRAMES = 9000


class Stopwatch:
    """Runs the event loop, and notes the longest time that the GUI thread was kept from it."""

    def __init__(self):
        self.longest = 0.0

    def held(self, action):
        start = time.perf_counter()
        action()
        self.longest = max(self.longest, 1000 * (time.perf_counter() - start))

    def until(self, condition):
        while not condition():
            self.held(QApplication.processEvents)
            time.sleep(0.001)


def open_dock(viewer, name="Segment"):
    return viewer.window.add_plugin_dock_widget("napari-chromacut", name)[1]


def first_result(image, strokes):
    """Seconds from asking for the dock to its first result, in a fresh process."""
    viewer = napari.Viewer()
    viewer.add_image(image)
    settle(lambda: True)
    start = time.perf_counter()
    dock = open_dock(viewer)
    settle(lambda: dock.marking.tools.in_hand)
    viewer.layers.selection.active.data = strokes
    settle(lambda: dock.state.result)
    seconds = time.perf_counter() - start
    viewer.close()
    return seconds


def latency(action, answered, watch):
    """Milliseconds from ``action()`` until ``answered()``. The window then comes to rest."""
    start = time.perf_counter()
    watch.held(action)
    watch.until(answered)
    elapsed = 1000 * (time.perf_counter() - start)
    watch.held(QApplication.processEvents)
    watch.until(all_idle)
    return elapsed


def stroke_latency(viewer, dock, watch):
    """From letting go of the mouse to the layer's new data; then the same for undoing that stroke."""
    state, brush = dock.state, viewer.layers.selection.active
    shape = np.array(state.picture.source.frame_shape)
    release = drag(viewer, shape * (0.1, 0.1), shape * (0.12, 0.2), release=False)
    times = []
    for action in (release, brush.undo):
        before = state.trained
        times.append(latency(action, lambda before=before: state.trained is not before, watch))
    return times


def slider_latency(viewer, watch):
    shown = viewer.layers[1]
    step = lambda: viewer.dims.set_point(0, viewer.dims.point[0] + 1)  # noqa: E731
    return latency(step, lambda: all_idle() or shown._slice.image.raw.any(), watch)


def measure(viewer, dock):
    """Median stroke, undo and slider times, and the longest stall."""
    watch = Stopwatch()
    stroke, undo = np.median([stroke_latency(viewer, dock, watch) for _ in range(REPEATS)], axis=0)
    slider = "-"
    if dock.state.picture.is_stack:
        slider = round(np.median([slider_latency(viewer, watch) for _ in range(REPEATS)]))
        viewer.dims.set_point(0, 0)
        settle()
    return [round(stroke), round(undo), slider, round(watch.longest)]


def run_case(viewer, dock, image, strokes, method="auto", only_marked=False):
    viewer.layers.clear()
    settle()
    viewer.add_image(image, rgb=True)
    viewer.dims.set_point(0, 0)
    dock.state.set_method(method)
    dock.state.set_recipe(only_marked=only_marked)
    put_strokes(dock, strokes, (0,) * (image.ndim - 3))
    dock.marking.mark(0)
    window = dock.window()
    window.setUpdatesEnabled(False)
    undrawn = measure(viewer, dock)
    window.setUpdatesEnabled(True)
    return undrawn, measure(viewer, dock)


def other_actions(path, strokes, drawn):
    """Seconds and the longest stall of each longer job on 300 frames of a video, in a fresh process."""
    viewer, docks, rows = napari.Viewer(), {}, []
    dock = open_dock(viewer)
    dock.image.open(path)
    put_strokes(dock, strokes, 0)
    dock.window().setUpdatesEnabled(drawn)

    def opening(name):
        return lambda: docks.update({name: open_dock(viewer, name)})

    def measure_some():
        docks["Measure"].source.range.last.setValue(299)
        docks["Measure"].button.click()

    dock.apply.range.last.setValue(299)
    actions = {
        "Show uncertainty": dock.check.uncertainty.box.click,
        "Apply": dock.apply.button.click,
        **{f"Open {name}": opening(name) for name in DOCKS[::-1]},
        "Measure": measure_some,
        "Add tracks": lambda: docks["Measure"].tracks_button.click(),
        "Add objects layer": lambda: docks["Measure"].objects_button.click(),
    }
    for name, action in actions.items():
        watch = Stopwatch()
        rows.append([name, f"{latency(action, all_idle, watch) / 1000:.1f}", round(watch.longest)])
    viewer.close()
    return rows


def fresh(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def write_long_video(frames, path):
    """Five minutes of 1080p H.264, from one encoded stretch whose packets are written again and again."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast", "bf": "0"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        pictures = [av.VideoFrame.from_ndarray(frame) for frame in frames]
        encoded = [packet for picture in [*pictures, None] for packet in stream.encode(picture)]
        for number in range(LONG_VIDEO_FRAMES):
            original = encoded[number % len(encoded)]
            packet = av.Packet(bytes(original))
            packet.stream, packet.time_base, packet.is_keyframe = (
                stream,
                Fraction(1, 30),
                original.is_keyframe,
            )
            packet.pts = packet.dts = number
            container.mux(packet)


def cases(frames, strokes, video):
    def sized(height, width):
        return cv2.resize(frames[0], (width, height)), cv2.resize(strokes, (width, height), interpolation=0)

    twelve = np.where(strokes > 1, 2 + np.arange(len(strokes))[:, None] // 8 % 11, strokes).astype(np.uint8)
    yield "256 x 256", sized(256, 256)
    yield "1080p", (frames[0], strokes)
    yield "1080p, fuzzy", (frames[0], strokes, "fuzzy")
    yield "1080p, injection", (frames[0], strokes, "injection")
    yield "1080p, only marked", (frames[0], strokes, "auto", True)
    yield "1080p, uint16", (frames[0] * np.uint16(257), strokes)
    yield "1080p, float32", (frames[0] / np.float32(255), strokes)
    yield "1080p, 12 classes", (frames[0], twelve)
    yield "24 megapixels", sized(4000, 6000)
    yield f"1080p video, {LONG_VIDEO_FRAMES:,} frames", (video, strokes)


def main():
    frames, strokes = real_frames(data_folder(__doc__), count=30)
    viewer, rows = napari.Viewer(), []
    viewer.window.resize(1300, 860)
    dock = open_dock(viewer)
    with tempfile.TemporaryDirectory() as folder:
        write_long_video(frames, Path(folder, "long.mp4"))
        for name, case in cases(frames, strokes, read_video(Path(folder, "long.mp4"))):
            undrawn, drawn = run_case(viewer, dock, *case)
            rows.append(
                [name, *(f"{a} ({b})" if a != "-" else a for a, b in zip(undrawn, drawn, strict=True))]
            )
        viewer.close()
        jobs = [fresh(other_actions, Path(folder, "long.mp4"), strokes, drawn) for drawn in (False, True)]
    print("Milliseconds with drawing off, and in brackets with the window drawn.\n")
    print_table(["Image", "Stroke to layer", "Undo", "Slider step", "Longest stall"], rows)
    others = [[*undrawn[:2], f"{undrawn[2]} ({drawn[2]})"] for undrawn, drawn in zip(*jobs, strict=True)]
    print_table(["On the video", "Seconds", "Longest stall"], others)
    seconds = fresh(first_result, frames[0], strokes)
    print_table(["Cold start, kernels cached", "Seconds"], [["Opening the dock to a 1080p result", seconds]])


if __name__ == "__main__":
    main()
