"""Write labels over their image, as a video or a picture."""

import colorsys
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image

from chromacut.errors import ChromacutError
from chromacut.images import Frame
from chromacut.kernels.tinting import tint

OVERLAY_SUFFIXES = (".mp4", ".png", ".jpg", ".jpeg")
# Larger frames are thinned to this many pixels a side, which is as much as players take.
MAX_SIDE = 4096
# For stacks that have no times.
DEFAULT_RATE = 10
TIME_BASE = Fraction(1, 90_000)
# With its macroblock tree, x264 gives other bytes each time on processors that have AVX-512.
# Each thread and each frame looked ahead holds tens of megabytes.
ENCODER = {"preset": "veryfast", "crf": "20", "mbtree": "0", "rc-lookahead": "0", "bf": "0", "threads": "3"}
BT709 = 1  # FFmpeg's tag for the matrix, the primaries and the transfer alike
# Steps of the golden angle keep any few hues far apart. Class 2 is green, which is rare in skin and stains.
_HUES = (0.38 + 0.382 * (np.arange(256) - 2)) % 1
PALETTE = np.array([np.multiply(colorsys.hsv_to_rgb(hue, 0.9, 1), 255) for hue in _HUES], np.uint8)

AddOverlay = Callable[[np.ndarray], None]


def draw_overlay(frame: Frame, labels: Any) -> np.ndarray:
    """The frame as uint8 RGB, with each class tinted and outlined."""
    every = slice(None, None, math.ceil(max(frame.shape) / MAX_SIDE))
    return tint(frame.read(every, every).rgb, np.array(labels[every, every], np.int32), PALETTE)


def overlay_writer(
    path: Path, file: Path, frames: range, times: Sequence[float] | None, pixel_aspect: Fraction
) -> AbstractContextManager[AddOverlay]:
    """A function that appends a picture to ``file``, in the format that ``path`` names."""
    if path.suffix.lower() == ".mp4":
        seconds = np.array(frames) / DEFAULT_RATE if times is None else np.asarray(times)[frames]
        return _video_writer(file, seconds - seconds[0], pixel_aspect)
    if len(frames) > 1:
        raise ChromacutError(
            f"{path.name} can hold one frame, not {len(frames)}. Name it .mp4, or pick a frame."
        )
    return _picture_writer(file, "PNG" if path.suffix.lower() == ".png" else "JPEG")


@contextmanager
def _picture_writer(file: Path, kind: str) -> Iterator[AddOverlay]:
    yield lambda picture: Image.fromarray(picture).save(file, kind, quality=92, compress_level=1)


@contextmanager
def _video_writer(file: Path, seconds: np.ndarray, pixel_aspect: Fraction) -> Iterator[AddOverlay]:
    rate = (len(seconds) - 1) / seconds[-1] if len(seconds) > 1 else DEFAULT_RATE
    container = av.open(str(file.absolute()), "w", format="mp4")
    stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), ENCODER)
    codec, reformatter, ticks = stream.codec_context, VideoReformatter(), iter(seconds / float(TIME_BASE))
    codec.time_base, codec.sample_aspect_ratio, codec.thread_type = TIME_BASE, pixel_aspect, "FRAME"
    codec.colorspace = codec.color_primaries = codec.color_trc = BT709

    def add(picture: np.ndarray) -> None:
        if picture.shape[0] % 2 or picture.shape[1] % 2:  # players only take even sizes
            picture = np.pad(picture, [(0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)], "edge")
        if not codec.is_open:
            codec.height, codec.width = picture.shape[:2]
        rgb = av.VideoFrame.from_numpy_buffer(picture)
        frame = reformatter.reformat(
            rgb, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
        )
        frame.pts, frame.time_base = round(next(ticks)), TIME_BASE
        container.mux(stream.encode(frame))

    try:
        yield add
        container.mux(stream.encode())
        container.close()
    finally:
        with suppress(av.FFmpegError):  # the failure that brought us here is the one to report
            container.close()
