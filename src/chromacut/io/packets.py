"""List the packets of a video file without decoding them."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np

from chromacut.errors import ChromacutError

MISSING = np.iinfo(np.int64).min
PACKET = np.dtype(
    [("pts", "i8"), ("dts", "i8"), ("pos", "i8"), ("size", "i8"), ("key", "?"), ("hidden", "?")]
)
# Headers round the duration, and not every file says how long its last frame lasts.
DURATION_SLACK = 0.5
# Times worked out from an MP4's tables are compared with those of this many real packets.
CHECKED_PACKETS = 32


def open_video(path: Path) -> tuple[Any, Any]:
    """A container and its main video stream."""
    # A playlist that poses as a video must not reach the network.
    container = av.open(str(path), container_options={"protocol_whitelist": "file"})
    stream = container.streams.best("video")
    if stream is None or stream.codec_context is None:
        container.close()
        raise ChromacutError(f"{path.name} holds no video that FFmpeg can decode. Convert it to H.264.")
    return container, stream


def demux(container: Any, *streams: Any) -> Iterator[Any]:
    """The packets that hold data, up to the end of the file or of what can be read of it."""
    with suppress(av.InvalidDataError):
        yield from (packet for packet in container.demux(*streams) if packet.size)


def list_packets(path: Path) -> tuple[np.ndarray, bool]:
    """The whole video packets in the file's order, as `PACKET` records, and whether it is cut short."""
    container, stream = open_video(path)
    with container:
        if "mp4" not in container.format.name:
            return _by_reading(container, stream)
        packets = _from_tables(path, container, stream)
    if packets is None:
        container, stream = open_video(path)
        with container:
            return _by_reading(container, stream)
    whole = packets["pos"] + packets["size"] <= path.stat().st_size
    return packets[whole], not whole.all()


def _record(packet: Any) -> tuple[int, ...]:
    pts, dts, pos = (MISSING if value is None else value for value in (packet.pts, packet.dts, packet.pos))
    return pts, dts, pos, packet.size, packet.is_keyframe, packet.is_discard


def _by_reading(container: Any, video: Any) -> tuple[np.ndarray, bool]:
    records, broken = [], False
    ends: dict[Any, int] = {}
    for packet in demux(container):
        stream = packet.stream
        if packet.pts is not None:
            ends[stream] = max(ends.get(stream, MISSING), packet.pts + (packet.duration or 0))
        if stream is video:
            records.append(_record(packet))
            broken = packet.is_corrupt
    broken = broken or _ends_within_a_block(container)
    end = max((float(ticks * stream.time_base) for stream, ticks in ends.items()), default=np.inf)
    short = end + DURATION_SLACK < _stated_duration(container, video)
    return np.array(records[: len(records) - broken], PACKET), broken or short


def _ends_within_a_block(container: Any) -> bool:
    """A transport stream states no length, but is made of blocks of one of three sizes."""
    return container.format.name == "mpegts" and all(container.size % block for block in (188, 192, 204))


def _stated_duration(container: Any, video: Any) -> float:
    """Seconds by the header, for the formats where it is not a guess from the file's size."""
    if container.format.name == "avi":
        return float(video.frames * video.time_base)
    if "matroska" in container.format.name or "mp4" in container.format.name:
        return (container.duration or 0) / av.time_base
    return 0


def _from_tables(path: Path, container: Any, stream: Any) -> np.ndarray | None:
    """The packets by an MP4's own tables, which spares reading gigabytes; None if they do not tell.

    FFmpeg shows all of the tables but the offsets from decoding to presentation time.
    """
    entries = stream.index_entries
    if not 0 < len(entries) == stream.frames:  # fragmented, or edited
        return None
    records = [(0, e.timestamp, e.pos, e.size, e.is_keyframe, e.is_discard) for e in entries]
    packets = np.array(records, PACKET)
    lengths, offsets = _time_offsets(path, stream.index).T
    if lengths.sum() == len(packets) and lengths.min() >= 0:
        packets["pts"] = np.repeat(offsets, lengths)
    elif len(lengths):
        return None
    real = np.array([_record(packet) for packet in islice(demux(container, stream), CHECKED_PACKETS)], PACKET)
    if not len(real) or packets["hidden"].any() or not packets["size"].all():
        return None
    packets["pts"] += packets["dts"]
    packets["pts"] += real["pts"][0] - packets["pts"][0]
    same = all(np.array_equal(real[field], packets[field][: len(real)]) for field in ("pts", "pos", "key"))
    return packets if same else None


def _time_offsets(path: Path, track: int) -> np.ndarray:
    """The ``ctts`` box of ISO 14496-12: rows of a number of samples and their offset."""
    with path.open("rb") as file:
        spans = [(0, path.stat().st_size)]
        for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"ctts"):
            spans = [inner for span in spans for inner in _boxes(file, name, *span)]
            if name == b"trak":
                spans = spans[track : track + 1]
        for start, stop in spans:
            file.seek(start + 8)  # past the version and the number of rows
            data = file.read(max(0, stop - start - 8))
            return np.frombuffer(data, ">i4", len(data) // 8 * 2).reshape(-1, 2)
    return np.empty((0, 2), int)


def _boxes(file: BinaryIO, name: bytes, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Where the contents of the boxes with this name lie, between two offsets."""
    while start + 16 <= stop:
        file.seek(start)
        size, kind, large_size = struct.unpack(">I4sQ", file.read(16))
        size, header = (large_size, 16) if size == 1 else (size, 8)
        if size < header:
            return
        if kind == name:
            yield start + header, min(start + size, stop)
        start += size
