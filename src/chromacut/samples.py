"""Samples to try chromacut on, with strokes, made from pictures that scikit-image ships."""

from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw

CLIP_FRAMES = 48
CLIP_SHAPE = (300, 480)
BALL_RADII = {2: 46, 3: 32}
BRUSH = 7

Paths = dict[int, list[list[tuple[int, int]]]]


def photograph() -> tuple[np.ndarray, np.ndarray]:
    """NASA's portrait of Eileen Collins, and strokes on her orange suit (2) and the background (1)."""
    paths = {
        1: [[(30, 20), (200, 30), (330, 14)], [(30, 200), (140, 225), (230, 225)], [(60, 340), (380, 440)]],
        2: [[(250, 120), (330, 90), (440, 125)], [(300, 275), (325, 330)], [(390, 45), (470, 40)]],
    }
    image = np.array(_picture("astronaut.png"))
    return image, _strokes(image.shape[:2], paths)


def tissue() -> tuple[np.ndarray, np.ndarray]:
    """A stained section of colon, and strokes on brown glands (2), blue nuclei (3) and the rest (1)."""
    paths = {
        1: [[(320, 12), (380, 22)], [(90, 325), (175, 365)], [(255, 262), (280, 235)]],
        2: [[(60, 60), (150, 140), (210, 220)], [(330, 70), (470, 100)], [(350, 310), (440, 360)]],
        3: [[(312, 432), (320, 428)], [(264, 469), (270, 466)]],
    }
    image = np.array(_picture("ihc.png"))
    strokes = _strokes(image.shape[:2], paths)
    # A stroke is wider than a nucleus.
    strokes[(strokes == 3) & (image[..., 0] > 160)] = 0
    return image, strokes


def clip() -> tuple[np.ndarray, np.ndarray]:
    """A clip (48, 300, 480, 3) of two balls in fading, warming light, and frame 0's strokes (300, 480).

    The orange ball is class 2 and the pink one class 3.
    """
    sky = np.array(_picture("rocket.jpg"))
    balls = {value: _ball(value) for value in BALL_RADII}
    rng = np.random.default_rng(0)
    video = np.empty((CLIP_FRAMES, *CLIP_SHAPE, 3), np.uint8)
    for index, truth in enumerate(clip_truth()):
        frame = sky[40 : 40 + CLIP_SHAPE[0], 60 + index : 60 + index + CLIP_SHAPE[1]].copy()
        for value, ball in balls.items():
            frame[truth == value] = ball[_disc(value)]
        gains = np.float32(1 - index / CLIP_FRAMES * np.array([0.3, 0.38, 0.48]))
        video[index] = np.minimum(frame * gains + rng.integers(0, 4, frame.shape, np.uint8), 255)
    paths: Paths = {1: [[(20, 30), (150, 240), (280, 270)], [(285, 20), (200, 235), (230, 460)]]}
    for value, radius in BALL_RADII.items():
        row, col = _center(value, 0)
        paths[value] = [
            [(row - radius // 2, col - radius * 2 // 3), (row + radius // 2, col + radius * 2 // 3)]
        ]
    return video, _strokes(CLIP_SHAPE, paths)


def clip_truth() -> np.ndarray:
    """The true labels of `clip`, (48, 300, 480)."""
    truth = np.zeros((CLIP_FRAMES, *CLIP_SHAPE), np.uint8)
    for index, labels in enumerate(truth):
        for value, radius in BALL_RADII.items():
            row, col = _center(value, index)
            labels[row - radius : row + radius + 1, col - radius : col + radius + 1][_disc(value)] = value
    return truth


def _picture(name: str) -> Image.Image:
    with (files("skimage") / "data" / name).open("rb") as file:
        return Image.open(file).convert("RGB")


def _center(value: int, index: int) -> tuple[int, int]:
    progress = index / (CLIP_FRAMES - 1)
    if value == 2:
        return round(180 + 40 * np.sin(2 * np.pi * progress)), round(80 + 320 * progress)
    return round(80 - 35 * np.sin(np.pi * progress)), round(400 - 330 * progress)


def _disc(value: int) -> np.ndarray:
    steps = np.arange(-BALL_RADII[value], BALL_RADII[value] + 1)
    return np.hypot(steps[:, None], steps) <= BALL_RADII[value]


def _ball(value: int) -> np.ndarray:
    """The middle of a retina; for the pink ball, with its red as blue too."""
    size = 2 * BALL_RADII[value] + 1
    ball = np.array(_picture("retina.jpg").resize((size, size), box=(100, 100, 1300, 1300)))
    return ball if value == 2 else ball[..., [0, 1, 0]]


def _strokes(shape: tuple[int, ...], paths: Paths) -> np.ndarray:
    canvas = Image.new("L", (shape[1], shape[0]))
    for value, lines in paths.items():
        for line in lines:
            ImageDraw.Draw(canvas).line([point[::-1] for point in line], value, BRUSH, joint="curve")
    return np.array(canvas)
