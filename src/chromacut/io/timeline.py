"""Which packet of a video file is which frame, and when it is shown.

Headers give no count, or a wrong one, and seeking by time lands on wrong frames, so a file is indexed.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from chromacut.errors import ChromacutError
from chromacut.io.packets import MISSING, demux, list_packets, open_video

# Decoded on opening, to see which of the first packets give no frame. Codecs reorder no more than this.
PROBED_PACKETS = 16
# Enough to tell fields from frames, where timestamps show that nothing comes before the first keyframe.
FEW_PACKETS = 4
# FFmpeg's choice too, for a stream that tells nothing of time.
DEFAULT_RATE = 25


@dataclass(frozen=True)
class Timeline:
    """The index of a video file.

    Attributes
    ----------
    numbers : (packets,) int
        The frame that each packet gives, or -1.
    timed : bool
        Whether timestamps gave the frames' order. If not, ``numbers`` follow the file's order,
        and a decoder has to count the frames as they come out.
    keys : (keyframes,) int
        The packets at which decoding can start.
    key_packets : (keyframes,) records
        What those packets look like, to find them again.
    times : (frames,) float
        Seconds from the first frame.
    truncated : bool
        Whether the file ends early.
    """

    numbers: np.ndarray
    timed: bool
    keys: np.ndarray
    key_packets: np.ndarray
    times: np.ndarray
    truncated: bool


def index_video(path: Path) -> tuple[Timeline, av.VideoFrame, Fraction]:
    """A file's timeline, its first frame, and a stored pixel's width over its height."""
    packets, truncated = list_packets(path)
    container, stream = open_video(path)
    with container:
        start = int(packets["key"].argmax()) if len(packets) else 0
        shown, first = _probe(container, stream, packets, start)
        if first is None:
            raise ChromacutError(f"No frame of {path.name} can be decoded. Copy or export it again.")
        timed = _times_give_order(packets, shown, stream.codec_context.has_b_frames)
        order = np.flatnonzero(shown)
        if timed:
            order = order[np.argsort(packets["pts"][order])]
            order = order[: _count_before_gap(packets, order)] if truncated else order
        times, aspect = _seconds(packets[order], stream), _aspect(stream)
    numbers = np.full(len(packets), -1, np.int32)
    numbers[order] = np.arange(len(order))
    keys = np.union1d([start], np.flatnonzero(packets["key"] & (numbers >= 0)))
    return Timeline(numbers, timed, keys, packets[keys], times, truncated), first, aspect


def _aspect(stream: Any) -> Fraction:
    ratio = stream.sample_aspect_ratio
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(1)


def decode(stream: Any, packet: Any, place: int) -> list[av.VideoFrame]:
    """The frames that feeding a packet releases; the ``pts`` of each is its own packet's place.

    None for a packet releases the rest. A damaged packet gives nothing.
    """
    if packet is not None:
        packet.pts, packet.dts = place, None
    with suppress(av.InvalidDataError, av.error.PermissionError):  # some decoders return a bare -1
        return [frame for frame in stream.codec_context.decode(packet) if frame.pts is not None]
    return []


def _probe(container: Any, stream: Any, packets: np.ndarray, start: int) -> tuple[np.ndarray, Any]:
    """Which packets give a frame, and the first frame.

    A recording that was cut from a longer one begins with packets that refer to frames it lacks.
    """
    shown = ~packets["hidden"]
    shown[:start] = False
    if not shown.any():
        return shown, None
    pts = packets["pts"][shown][:PROBED_PACKETS]
    starts_cleanly = pts[0] != MISSING and np.any(np.diff(pts) < 0) and pts[0] == pts.min()
    stop = min(len(packets), int(shown.argmax()) + (FEW_PACKETS if starts_cleanly else PROBED_PACKETS))
    stream.codec_context.thread_type = "AUTO"
    frames = []
    for place, packet in islice(enumerate(demux(container, stream)), start, stop):
        frames += decode(stream, packet, place)
    frames += decode(stream, None, stop)
    places = np.array([frame.pts for frame in frames], int)
    shown[:stop] &= np.isin(np.arange(stop), places)
    # Camcorders code the two fields of an interlaced frame as two packets.
    if len(frames) > 1 and stream.codec_context.name == "h264" and not np.any((places - start) % 2):
        shown[start + 1 :: 2] = False
    return shown, frames[0] if frames else None


def _times_give_order(packets: np.ndarray, shown: np.ndarray, reorders: bool) -> bool:
    pts = packets["pts"][shown]
    if np.any(pts == MISSING) or len(np.unique(pts)) < len(pts):
        return False
    if np.any(np.diff(pts[packets["key"][shown]]) < 0):  # recordings joined end to end
        return False
    # AVI has no presentation times, and FFmpeg makes up ones that follow the file's order.
    return not (reorders and np.all(np.diff(pts) > 0))


def _count_before_gap(packets: np.ndarray, order: np.ndarray) -> int:
    """In a file that is cut short, the last frames may lie beyond some that were still to come."""
    pts = packets["pts"][order]
    steps = np.diff(pts)
    if not len(steps):
        return len(order)
    gaps = (steps > 1.5 * np.median(steps[-PROBED_PACKETS:])) & (pts[1:] >= pts[order.argmax()])
    return int(gaps.argmax()) + 1 if gaps.any() else len(order)


def _seconds(packets: np.ndarray, stream: Any) -> np.ndarray:
    for ticks in (packets["pts"], packets["dts"]):
        if np.all(ticks != MISSING) and np.all(np.diff(ticks) > 0):
            return (ticks - ticks[0]) * stream.time_base.numerator / stream.time_base.denominator
    return np.arange(len(packets)) / float(stream.guessed_rate or DEFAULT_RATE)
