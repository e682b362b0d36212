"""Frames in the order in which someone at a slider asks for them.

A codec only runs forward from a keyframe, so stepping backward would decode half a group of
pictures for each step. Instead, a second decoder fetches the stretch that comes next, ahead of time.
"""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Lock

import av

from chromacut.io.decoder import Decoder
from chromacut.io.timeline import Timeline

# About two seconds of 1080p, as it comes from the codec.
CACHE_BYTES = 200 << 20
MAX_CACHED_FRAMES = 256
MIN_CACHED_FRAMES = 4
# A move of up to this many frames is a step. As many are kept before the target of a jump.
STEP = 8


class Scrubber:
    """A cache in front of two decoders, for one thread at a time."""

    def __init__(self, path: Path, timeline: Timeline, frame_bytes: int) -> None:
        self._decoder, self._backward_decoder = Decoder(path, timeline), Decoder(path, timeline)
        self._capacity = max(MIN_CACHED_FRAMES, min(CACHE_BYTES // frame_bytes, MAX_CACHED_FRAMES))
        self._stretch = self._capacity * 4 // 9  # one on show, one being fetched, and a little behind
        self._cache: dict[int, av.VideoFrame] = {}
        self._cache_lock = Lock()
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="chromacut-video")
        self._fetch: Future[None] | None = None
        self._fetching = range(0)
        self._position = 0
        self._direction = 1

    def read(self, number: int) -> av.VideoFrame:
        """The frame with this number."""
        move, self._position = number - self._position, number
        if move:
            self._direction = -1 if -STEP <= move < 0 else 1
        if self._fetch and number in self._fetching and number not in self._cache:
            wait([self._fetch])
        frame = self._cache.get(number) or self._decode(number)
        if self._direction < 0 and (self._fetch is None or self._fetch.done()):
            self._fetch_before(number)
        return frame

    def close(self) -> None:
        """Let go of the file and the cached frames."""
        self._pool.shutdown()
        self._decoder.close()
        self._cache.clear()

    def _decode(self, number: int) -> av.VideoFrame:
        """Decode a frame, and keep the few before it that are decoded on the way in any case."""
        first = max(self._decoder.start_for(number), number - min(STEP, self._stretch))
        for each in range(first, number + 1):
            frame = self._decoder.read(each)
            self._keep(each, frame)
        return frame

    def _fetch_before(self, number: int) -> None:
        nearby = range(number - 1, max(-1, number - 1 - self._stretch), -1)
        missing = next((each for each in nearby if each not in self._cache), None)
        if missing is not None:
            self._fetching = range(max(0, missing + 1 - self._stretch), missing + 1)
            self._fetch = self._pool.submit(self._fill, self._fetching)

    def _fill(self, numbers: range) -> None:
        try:
            for number in numbers:
                self._keep(number, self._backward_decoder.read(number))
        finally:
            self._backward_decoder.close()  # or it would hoard the buffers of evicted frames

    def _keep(self, number: int, frame: av.VideoFrame) -> None:
        with self._cache_lock:
            self._cache[number] = frame
            if len(self._cache) > self._capacity:
                del self._cache[max(self._cache, key=self._remoteness)]

    def _remoteness(self, number: int) -> int:
        """Frames already passed are less likely to be wanted than those to come."""
        ahead = (number - self._position) * self._direction
        return ahead if ahead >= 0 else -STEP * ahead
