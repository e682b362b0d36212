"""Only the marked objects: cut out of stills, and followed through videos."""

import time

import cv2
import numpy as np

import chromacut as cc
from benchmarks import protocol
from benchmarks.timing import data_folder, in_range, print_table, real_frames, side_by_side


def stills(data):
    items = protocol.read_set(data / "stills" / "objects")
    score = np.mean(
        [protocol.iou(cc.segment(image, marks, only_marked=True), truth) for image, truth, marks in items]
    )
    frames, strokes = real_frames(data, count=10)
    times = side_by_side({"": lambda frame: cc.segment(frame, strokes, only_marked=True)}, frames)
    print_table(
        ["Stills", "Mean IoU on `objects`", "ms at 1080p"], [["only marked", score, round(times[""])]]
    )


def sequences(data):
    """Yield each sequence's name, frames and truth, and the scribbles on its first frame."""
    for path in sorted((data / "video").glob("*.mp4")):
        yield path.stem, *protocol.read_sequence(path), np.load(path.with_suffix(".npz"))["scribbles"]


def followed(frames, truth, strokes, background):
    """Mean IoU without the first and the last frame, and the seconds that following took."""
    start = time.perf_counter()
    found = list(cc.track(frames, strokes, background=background))
    seconds = time.perf_counter() - start
    return np.nanmean(list(map(protocol.iou, found[1:-1], truth[1:-1]))), seconds


def opencv_seconds(frames, scribbles):
    threshold, start = in_range(frames[0], scribbles), time.perf_counter()
    for frame in frames:
        cv2.connectedComponentsWithStats(threshold(frame))
    return time.perf_counter() - start


def videos(data):
    """Light changes at once, after the marked frame."""
    scores, speeds = [], []
    for _, frames, truth, scribbles in sequences(data):
        mask = truth[0] * (truth[0] != 255)
        row = [followed(frames, truth, scribbles, 1)[0]]
        for name, light in protocol.LIGHTS.items():
            lit = np.stack([frames[0], *map(light, frames[1:], truth[1:])])
            score, seconds = followed(lit, truth, mask, 0)
            row.append(score)
            if name == "plain":
                speeds.append([len(frames), seconds, opencv_seconds(frames, scribbles)])
        scores.append(row)
    columns = ["Scribbles, plain", *(f"Mask, {name}" for name in protocol.LIGHTS)]
    print_table(["Following", *columns], [["Mean IoU", *np.mean(scores, axis=0)]])
    count, ours, theirs = np.transpose(speeds)
    rates = [round(count.sum() / ours.sum()), round(min(count / ours)), round(count.sum() / theirs.sum())]
    header = ["480p, decoded", "Frames a second", "Slowest sequence", "OpenCV loop", "Ratio"]
    print_table(header, [["`track`", *rates, f"{rates[0] / rates[2]:.2f}"]])


if __name__ == "__main__":
    folder = data_folder(__doc__)
    stills(folder)
    videos(folder)
