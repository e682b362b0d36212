"""Decode any frame of an indexed video file, by its number."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from chromacut.errors import ChromacutError
from chromacut.io.packets import MISSING, demux, open_video
from chromacut.io.timeline import Timeline, decode

# These have no index of their own, and a search by time is slow or fails in them.
SEEK_BY_BYTE = {"mpegts", "mpeg", "mpegvideo", "h264", "hevc", "m4v"}
# A seek that lands too late is tried again from this many keyframes earlier.
SEEK_MARGINS = (0, 1, 4)
# Decoding this many frames is cheaper than a seek, which empties the decoder's threads.
SHORT_HOP = 8

Numbered = tuple[int, av.VideoFrame]


class Decoder:
    """One open file and a position in it, for one thread at a time. With 0 ``threads``, FFmpeg chooses."""

    def __init__(self, path: Path, timeline: Timeline, threads: int = 0) -> None:
        self._path, self._timeline, self._threads = path, timeline, threads
        self._key_numbers = timeline.numbers[timeline.keys]
        self._container: Any = None
        self._stream: Any = None
        self._frames: Generator[Numbered, None, None] | None = None
        self._current: Numbered | None = None
        self._next: Numbered | None = None
        self._wanted = 0

    def read(self, number: int) -> av.VideoFrame:
        """The frame with this number or, as a player would show, the last good one before it."""
        must_seek = not self._is_near(number)
        self._wanted = number
        if must_seek:
            self._seek(number)
        while self._frames and (self._current is None or self._current[0] < number):
            self._next = self._next or next(self._frames, None)
            if self._next is None or (self._current and self._next[0] > number):
                break
            self._current, self._next = self._next, None
        if self._current is None:
            raise ChromacutError(f"{self._path.name} has changed since it was opened. Open it again.")
        if self._current[0] != number:
            message = f"{self._path.name} has frames that cannot be decoded; the frame before stands in."
            warnings.warn(message, stacklevel=2)
        return self._current[1]

    def start_for(self, number: int) -> int:
        """The first frame that would be decoded on the way to this one."""
        if self._is_near(number):
            return min(number, self._wanted + 1)
        return int(self._key_numbers[self._key_before(number)].clip(0, number))

    def _is_near(self, number: int) -> bool:
        """Whether decoding on from here reaches this frame sooner than a seek."""
        if self._current is None or number < self._wanted:
            return False
        return self._key_numbers[self._key_before(number)] <= self._wanted + SHORT_HOP

    def close(self) -> None:
        """Let go of the file; the next `read` opens it again."""
        if self._container is not None:
            self._container.close()
        self._container = self._stream = self._frames = self._current = self._next = None

    def _key_before(self, number: int) -> int:
        """The keyframe to start from; where frames are counted, the count begins at the one after it."""
        key = int(np.searchsorted(self._key_numbers, number, "right")) - 1
        return max(0, key - (not self._timeline.timed))

    def _seek(self, number: int) -> None:
        self._current = None
        for key in range(self._key_before(number), -1, -1):
            frames = self._decode_from(key)
            self._frames, self._next = frames, next(frames, None)
            if self._next and self._next[0] <= number:
                return

    def _decode_from(self, key: int) -> Generator[Numbered, None, None]:
        frames = self._decode_packets(self._packets_from(key), int(self._timeline.keys[key]))
        numbers = self._timeline.numbers
        if self._timeline.timed:
            yield from ((int(numbers[frame.pts]), frame) for frame in frames if numbers[frame.pts] >= 0)
            return
        # When a keyframe comes out, so has every packet up to the furthest one seen, and no other.
        later_keys = set(self._timeline.keys[key + 1 :].tolist())
        number, furthest = (-1 if key == 0 else None), 0
        for frame in frames:
            furthest = max(furthest, int(numbers[frame.pts]))
            if frame.pts in later_keys:
                number = furthest
            elif number is not None and numbers[frame.pts] >= 0:
                number += 1
            else:
                continue
            yield number, frame

    def _decode_packets(self, packets: Iterator[Any], start: int) -> Iterator[av.VideoFrame]:
        numbers, stream = self._timeline.numbers, self._stream
        for place, packet in zip(range(start, len(numbers)), packets, strict=False):
            # On the way to a frame, those that nothing refers to need no decoding.
            passing = self._timeline.timed and 0 <= numbers[place] < self._wanted - 1
            stream.codec_context.skip_frame = "NONREF" if passing else "DEFAULT"
            yield from decode(stream, packet, place)
        yield from decode(stream, None, len(numbers))

    def _packets_from(self, key: int) -> Iterator[Any]:
        if key > 0:
            if self._container is None:
                self._reopen()
            for margin in SEEK_MARGINS:
                with suppress(av.FFmpegError):
                    if packets := self._find(key, max(0, key - margin)):
                        return packets
        self._reopen()
        return islice(demux(self._container, self._stream), int(self._timeline.keys[key]), None)

    def _find(self, key: int, earlier: int) -> Iterator[Any] | None:
        """Seek to one keyframe and read on to another; None if the seek went past it."""
        target, goal = self._timeline.key_packets[[earlier, key]]
        if self._container.format.name in SEEK_BY_BYTE and target["pos"] != MISSING:
            self._container.seek(int(target["pos"]), unsupported_byte_offset=True)
        elif target["pts"] != MISSING or target["dts"] != MISSING:
            self._container.seek(int(max(target["pts"], target["dts"])), stream=self._stream)
        else:
            return None
        field = "pts" if goal["pos"] == MISSING else "pos"
        packets = demux(self._container, self._stream)
        for packet in packets:
            mark = getattr(packet, field)
            if mark == goal[field] and packet.size == goal["size"]:
                return chain([packet], packets)
            if mark is not None and mark > goal[field]:
                break
        return None

    def _reopen(self) -> None:
        self.close()
        self._container, self._stream = open_video(self._path)
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = self._threads
