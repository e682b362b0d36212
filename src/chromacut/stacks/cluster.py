"""Segment and measure on a Dask cluster. Workers decode; only compressed labels and rows come back.

Linking and writing stay with the caller, and see the frames in order, so the outputs are a local run's.
"""

import math
import pickle
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np

from chromacut.errors import ChromacutError
from chromacut.images import Source
from chromacut.io.images import read_image
from chromacut.io.lazy import source_frames
from chromacut.io.overlay import draw_overlay
from chromacut.pipeline import in_order
from chromacut.segmenters.base import Segmenter
from chromacut.stacks.outputs import Outputs, Result, digest
from chromacut.stacks.predicting import predict_frame

WAIT_SECONDS = 20
# A task is about this many pixels, or 50 frames of 1080p: long beside the cost of a seek, and cheap to redo.
STRETCH_PIXELS = 10**8
MAX_STRETCH_FRAMES = 100
# A stretch is drawn out by up to this factor to end at a keyframe, so that no frame is decoded twice.
KEYFRAME_PATIENCE = 6


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of a scheduler that has at least one worker."""
    try:
        from distributed import Client
    except ImportError:
        raise ChromacutError(
            "A cluster needs Dask's scheduler: pip install 'napari-chromacut[cluster]'."
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChromacutError(
            f"No scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise ChromacutError(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from None
        yield client


def results(
    client: Any, model: Segmenter, source: Source, path: Path, frames: range, outputs: Outputs
) -> Generator[Result, None, None]:
    """Each frame's result, in order."""
    overlaid = source_frames(source, frames) if outputs.overlay else None
    with closing(_stretch_results(client, model, source, path, frames, outputs)) as stretches:
        for stretch in stretches:
            for packed, objects in stretch:
                labels = _unpack(packed, source.frame_shape, model.classes_.dtype)
                yield Result(labels, objects, draw_overlay(next(overlaid), labels) if overlaid else None)


def _stretch_results(
    client: Any, model: Segmenter, source: Source, path: Path, frames: range, outputs: Outputs
) -> Generator[list[Any], None, None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    # A lazy image travels with its index, which spares each task a scan of the file.
    image = None if isinstance(source.data, np.ndarray) else source.data
    # A task, not scattered data, so that the scheduler can make it again if its worker dies.
    shared = client.submit(pickle.loads, pickle.dumps((model, image)), pure=False)
    futures = (
        client.submit(
            _work, shared, path, source.white_level, stretch, replace(outputs, overlay=None), pure=False
        )
        for stretch in stretches(source, frames)
    )
    try:
        yield from in_order(futures, 2 * sum(client.nthreads().values()))
    except (KilledWorker, CancelledError, OSError) as error:
        raise ChromacutError(f"The cluster gave up on {path.name} ({error}). See its logs.") from error


def stretches(source: Source, frames: range) -> Iterator[range]:
    """Cut frames into tasks."""
    length = min(MAX_STRETCH_FRAMES, math.ceil(STRETCH_PIXELS / math.prod(source.frame_shape)))
    cuts = np.searchsorted(frames, getattr(source.data, "keyframes", []))
    start = 0
    while start < len(frames):
        near = cuts[(cuts >= start + length) & (cuts <= start + KEYFRAME_PATIENCE * length)]
        stop = int(near[0]) if len(near) else start + length
        yield frames[start:stop]
        start = stop


def _work(
    shared: tuple[Segmenter, Any], path: Path, white: float, frames: range, outputs: Outputs
) -> list[Any]:
    """On a worker: the packed labels and the objects of each frame."""
    model, image = shared
    if not path.exists():
        raise ChromacutError(f"A worker cannot see {path}. Put it on a disk that all of them share.")
    found = []
    for frame in source_frames(Source(read_image(path) if image is None else image, white), frames):
        labels, objects, _ = digest(predict_frame(model, frame), frame, outputs)
        found.append(
            (imagecodecs.zstd_encode(labels.tobytes()) if isinstance(labels, np.ndarray) else labels, objects)
        )
    return found


def _unpack(packed: Any, shape: tuple[int, int], dtype: np.dtype) -> Any:
    """A slide's labels travel as the compressed array that they are already."""
    if not isinstance(packed, bytes):
        return packed
    return np.frombuffer(imagecodecs.zstd_decode(packed), dtype).reshape(shape)
