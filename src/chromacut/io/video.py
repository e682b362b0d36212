"""A video file as a lazy array."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from chromacut.errors import ChromacutError
from chromacut.io.conversion import MATRICES, UNTAGGED, Conversion
from chromacut.io.decoder import Decoder
from chromacut.io.lazy import LazyStack
from chromacut.io.orientation import Orientation
from chromacut.io.paths import existing, reading
from chromacut.io.scrubbing import Scrubber
from chromacut.io.timeline import DEFAULT_RATE, index_video

# In phones' 10-bit video the last two bits are noise, and 16-bit frames cost several times as much.
MAX_BITS_IN_A_BYTE = 10
# Each decodes a frame ahead, so even two cores need this many to stay busy while frames are worked on.
THREADS_IN_A_PASS = 8


def read_video(path: str | PathLike[str], *, matrix: str | None = None) -> "Video":
    """Open a video file as a lazy array of upright RGB frames.

    Parameters
    ----------
    path : path
        Any file that FFmpeg can decode.
    matrix : {"bt601", "bt709", "bt2020"}, optional
        How the file's YCbCr becomes RGB. By default as the file says. One that does not say is read
        as BT.601, as napari's own reader and OpenCV read it.

    Returns
    -------
    Video
        Of shape (T, H, W, 3). ``video[t]`` is a frame, and ``video.times`` are in seconds.

    Warns
    -----
    UserWarning
        If the file is cut short.
    """
    if matrix is not None and matrix not in MATRICES:
        raise ChromacutError(f"There is no colour matrix {matrix!r}. Choose from {', '.join(MATRICES)}.")
    video = Video(existing(path), matrix)
    if video.truncated:
        warnings.warn(f"{video.path.name} is truncated: only {len(video)} frames can be read.", stacklevel=2)
    return video


class Video(LazyStack):
    """The frames of a video file, as `read_video` gives them. Safe in threads, and cheap to pickle.

    Attributes
    ----------
    path : Path
    times : (T,) float
        Seconds from the first frame.
    rate : float
        Mean frames a second.
    pixel_aspect : Fraction
        A pixel's width over its height. Frames are not stretched to make it 1.
    matrix_known : bool
        False if neither the file nor the caller named the colour matrix.
    truncated : bool
        Whether the file ends early.
    white_level : int
    """

    def __init__(self, path: Path, matrix: str | None = None) -> None:
        with reading(path):
            self._timeline, first, aspect = index_video(path)
        self.path, self.times, self.truncated = path, self._timeline.times, self._timeline.truncated
        self.rate = (len(self.times) - 1) / float(self.times[-1]) if len(self.times) > 1 else DEFAULT_RATE
        self.matrix_known = bool(matrix or first.colorspace != UNTAGGED or first.format.is_rgb)
        deep = not first.format.has_palette and first.format.components[0].bits > MAX_BITS_IN_A_BYTE
        self.dtype = np.dtype(np.uint16 if deep else np.uint8)
        self.white_level = int(np.iinfo(self.dtype).max)
        self._orientation = Orientation.from_display_matrix(first.side_data.get("DISPLAYMATRIX"))
        self.shape = (len(self.times), *self._orientation.shape(first.height, first.width), 3)
        self.pixel_aspect = 1 / aspect if self._orientation.transpose else aspect
        self._frame_bytes = sum(plane.buffer_size for plane in first.planes)
        # A screen recording may change size on the way, so every frame is given the first one's.
        self._conversion = Conversion(first.height, first.width, self.dtype, matrix)
        self._start()

    def _start(self) -> None:
        self._lock = Lock()
        self._reformatter = VideoReformatter()
        self._scrubber = Scrubber(self.path, self._timeline, self._frame_bytes)

    def _frame(self, number: int) -> np.ndarray:
        with self._lock, reading(self.path):
            return self._to_rgb(self._scrubber.read(number), self._reformatter)

    def frames(self, numbers: range) -> Iterator[np.ndarray]:
        """Yield the frames with these numbers, from a decoder of their own, caching none."""
        reformatter = VideoReformatter()
        with closing(Decoder(self.path, self._timeline, THREADS_IN_A_PASS)) as decoder, reading(self.path):
            for number in numbers:
                yield self._to_rgb(decoder.read(range(len(self))[number]), reformatter)

    @property
    def keyframes(self) -> np.ndarray:
        """The numbers of the frames at which decoding can start."""
        return self._timeline.numbers[self._timeline.keys].clip(0)

    def _to_rgb(self, frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
        return self._orientation.upright(self._conversion.to_rgb(frame, reformatter))

    def close(self) -> None:
        """Let go of the file and the cached frames. Reading a frame opens it again."""
        with self._lock:
            self._scrubber.close()
            self._scrubber = Scrubber(self.path, self._timeline, self._frame_bytes)

    def __getstate__(self) -> dict[str, Any]:
        local = ("_lock", "_reformatter", "_scrubber")
        return {name: value for name, value in vars(self).items() if name not in local}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()
