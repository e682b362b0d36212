"""Speed and memory from a file to its outputs: a 1080p H.264 recording, an hour of it, and a slide.

    python -m benchmarks.video DATA_FOLDER

It needs Linux, for peak memory, and 4 GB of temporary space.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np
import tifffile

import chromacut as cc
from benchmarks.timing import data_folder, in_range, print_table, real_frames
from chromacut.segmenters import METHODS
from chromacut.stacks import Outputs, segment_files

RATE = 30
FRAMES = 120
ROUNDS = 4
SLIDE_SIDE, SLIDE_TILE = 20_000, 512
# getrusage would report the larger of the child's peak and this process's.
MEASURED_COMMAND = """
import atexit, pathlib
from chromacut.cli import main
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))
main()
"""


def encode(path, frames):
    """The frames forward and then backward, at 8 Mbit/s with x264's usual B-frames."""
    with av.open(path, "w") as out:
        stream = out.add_stream("libx264", RATE, {"preset": "veryfast", "b": "8M"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for frame in frames + frames[::-1]:
            out.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        out.mux(stream.encode())


def repeat(source, path, times):
    """A longer video, made of the same packets."""
    with av.open(path, "w") as out:
        for turn in range(times):
            with av.open(source) as clip:
                video = clip.streams.video[0]
                stream = out.streams[0] if turn else out.add_stream_from_template(video)
                shift = turn * round(FRAMES / RATE / float(video.time_base))
                for packet in clip.demux(video):
                    if packet.size:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        out.mux(packet)
    return path


def opencv_loop(path, threshold):
    capture = cv2.VideoCapture(str(path))
    while (frame := capture.read()[1]) is not None:
        cv2.connectedComponentsWithStats(threshold(frame))


def decode_alone(path):
    for _ in cc.read_video(path):
        pass


def to_table(path, model):
    table = path.with_suffix(".csv")
    segment_files(model, [path], Outputs(table=table))
    table.unlink()


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def speed(path, count, models, threshold):
    """Whole runs, opening the file included. They take turns, and the best of each counts."""
    runs = {"OpenCV loop": lambda: opencv_loop(path, threshold), "decoding alone": lambda: decode_alone(path)}
    for name, model in models.items():
        runs[f"{name}, to a table"] = lambda model=model: to_table(path, model)
    times = np.min([[seconds(run) for run in runs.values()] for _ in range(ROUNDS)], axis=0) / count
    rows = [[name, 1000 * own, times[0] / own, own / times[1]] for name, own in zip(runs, times, strict=True)]
    print_table(["1080p", "ms a frame", "times as fast as OpenCV", "cost over decoding"], rows)


def stepping(path):
    """The wait for each frame when the slider moves at the video's own rate, after a jump."""
    rows = []
    for name, numbers in [("forward", range(60, 180)), ("backward", range(180, 60, -1))]:
        video, waits = cc.read_video(path), []
        video[numbers[0]]
        for number in numbers[1:]:
            waits.append(seconds(video.__getitem__, number))
            time.sleep(max(0, 1 / RATE - waits[-1]))
        rows.append([name, *1000 * np.percentile(waits, [50, 95, 100])])
        video.close()
    print_table(["stepping", "median ms", "95th percentile", "longest"], rows)


def command(*arguments):
    """Seconds and peak megabytes of ``chromacut segment``."""
    start = time.perf_counter()
    line = [sys.executable, "-c", MEASURED_COMMAND, "segment", *map(str, arguments), "--overwrite"]
    output = subprocess.run(line, check=True, capture_output=True, text=True).stdout
    return [time.perf_counter() - start, round(int(output.split()[-1]) * 1024 / 1e6)]


def write_slide(path, frame):
    corners = range(0, SLIDE_SIDE, SLIDE_TILE)
    tiles = (frame[y % 541 :, x % 1381 :][:SLIDE_TILE, :SLIDE_TILE] for y in corners for x in corners)
    shape = (SLIDE_SIDE, SLIDE_SIDE, 3)
    tifffile.imwrite(path, tiles, shape=shape, dtype=np.uint8, tile=(SLIDE_TILE,) * 2, compression="jpeg")
    return path


def memory(clip, model, frame):
    folder = clip.parent
    model.save(folder / "model.chromacut")
    labels, table = ["--labels", folder / "labels.tif"], ["--table", folder / "table.csv"]
    jobs = {
        f"{FRAMES} frames, labels and table": [clip, *labels, *table],
        f"{10 * FRAMES} frames, labels and table": [repeat(clip, folder / "long.mp4", 10), *labels, *table],
        f"{FRAMES} frames, with an overlay too": [clip, *labels, *table, "--overlay", folder / "overlay.mp4"],
        f"{SLIDE_SIDE:,} pixels square, labels": [write_slide(folder / "slide.tif", frame), *labels],
    }
    command(folder / "model.chromacut", *jobs[f"{FRAMES} frames, with an overlay too"], "--frames", "0:2")
    rows = [[name, *command(folder / "model.chromacut", *job)] for name, job in jobs.items()]
    print_table([f"chromacut segment, {model.method} model", "seconds", "peak MB"], rows)


def opening(clip):
    rows = []
    for name in ("hour.mp4", "hour.mkv"):
        path = repeat(clip, clip.with_name(name), 3600 * RATE // FRAMES)
        cc.read_video(path)
        rows.append([name, path.stat().st_size / 1e9, seconds(lambda path=path: cc.read_video(path)[0])])
        path.unlink()
    print_table(["file, in the disk's cache", "GB", "seconds to the first frame"], rows)


def main():
    frames, strokes = real_frames(data_folder(__doc__), count=FRAMES // 2)
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "clip.mp4"
        encode(clip, frames)
        first = cc.read_video(clip)[0]
        seeds = cc.Seeds.from_labels(first, strokes)
        models = {name: METHODS[name]().fit(seeds) for name in ("fuzzy", "auto")}
        longer = repeat(clip, clip.with_name("longer.mp4"), 4)
        speed(longer, 4 * FRAMES, models, in_range(first, strokes, cv2.COLOR_BGR2HSV))
        stepping(longer)
        memory(clip, models["auto"], first)
        opening(clip)


if __name__ == "__main__":
    main()
