"""Frames coming in and labels going out, in memory that does not grow with the video."""

import tempfile
import weakref
import zlib
from array import array
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock

import numpy as np

from chromacut.images import Frame, Source
from chromacut.io.lazy import source_frames
from chromacut.kernels.components import Runs

# Results move to a file at this size, so that many short stretches do not each hold one open.
SPOOL_BYTES = 2**16


class Shelf:
    """A list of frames' runs, compressed in a temporary file that has no name."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(SPOOL_BYTES)  # noqa: SIM115 (it lives as long as the shelf)
        self._ends = array("q", [0])
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, runs: Runs) -> None:
        """Add a frame."""
        packed = zlib.compress(np.array(runs, np.int32).tobytes(), 1)
        with self._lock:
            self._file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + self._file.write(packed))

    def __getitem__(self, index: int) -> Runs:
        with self._lock:
            self._file.seek(self._ends[index])
            packed = self._file.read(self._ends[index + 1] - self._ends[index])
        return Runs(*np.frombuffer(zlib.decompress(packed), np.int32).reshape(4, -1).copy())


class Reader:
    """Gives frames by number, and fetches the next on another thread while this one is worked on."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._frames: dict[int, Future[Frame]] = {}
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="chromacut-track")
        self._decoder = _Decoder(source)

    def frame(self, number: int, direction: int = 0) -> Frame:
        """The frame, after which the one in ``direction`` (1 or -1) is likely to be wanted."""
        self._frames = {n: future for n, future in self._frames.items() if abs(n - number) <= 1}
        for n in (number, number + direction):
            if n not in self._frames and 0 <= n < len(self._source):
                self._frames[n] = self._pool.submit(self._decoder.read, n, direction > 0)
        if self._frames[number].exception():
            return self._frames.pop(number).result()  # raises, and lets a later call try again
        return self._frames[number].result()

    def close(self) -> None:
        """Let go of the frames and the decoder."""
        self._frames = {}
        self._pool.submit(self._decoder.close).result()


class _Decoder:
    """Reads a video forward with a decoder of its own, to leave a viewer's cache and position alone."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._stream: Iterator[Frame] = iter(())
        self._next = -1

    def read(self, number: int, forward: bool) -> Frame:
        if not forward:
            return self._source.frame(number)
        if number != self._next:
            self._stream = source_frames(self._source, range(number, len(self._source)))
        self._next = -1  # a stream that has failed is over
        frame = next(self._stream)
        self._next = number + 1
        return frame

    def close(self) -> None:
        self._stream, self._next = iter(()), -1
