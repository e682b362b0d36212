"""Compile kernels, and run them on a thread pool.

numba's own ``parallel=True`` aborts the process under its workqueue layer as soon as two threads
use it, and napari is one of them.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numba
import numpy as np

T = TypeVar("T")

# The kernels are bound by memory traffic, so more threads than this only add hand-over time.
THREADS = min(numba.config.NUMBA_NUM_THREADS, 8)
# Waking a thread costs about as much as looking up this many pixels.
PIXELS_PER_BAND = 100_000


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile ``function`` on first use, cache it on disk, and let it run without the GIL."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view for a kernel. numba compiles again for writable arrays, so inputs are always the other kind."""
    view = array.view()
    view.flags.writeable = False
    return view


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child inherits none of its parent's threads."""
    # The caller is a thread too. A spare one would often wake on the caller's core, and wait for it.
    return ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="chromacut")


def in_bands(work: Callable[[int, int], T], rows: int, row_length: int) -> list[T]:
    """Call ``work(start, stop)`` on bands that cover ``rows``, side by side; return the results in order."""
    count = max(1, min(THREADS, rows, rows * row_length // PIXELS_PER_BAND))
    first, *rest = pairwise(rows * band // count for band in range(count + 1))
    others = [(_pool(os.getpid()).submit(work, *band), band) for band in rest]
    # A band that no thread has begun, since all are busy with other frames, is done here.
    return [work(*first), *(work(*band) if future.cancel() else future.result() for future, band in others)]
