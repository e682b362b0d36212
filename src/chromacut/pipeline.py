"""Work on the next few frames while the caller deals with this one."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from chromacut.kernels.threads import THREADS

T = TypeVar("T")
R = TypeVar("R")

# Decoding feeds no more than this, and each holds a frame and its temporaries.
WORKERS = min(THREADS, 3)


def map_ahead(function: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
    """Like ``map``, on a few threads. Items are drawn on the caller's thread, only just ahead."""
    with ThreadPoolExecutor(WORKERS, thread_name_prefix="chromacut-frames") as pool:
        yield from in_order((pool.submit(function, item) for item in items), WORKERS)


def in_order(futures: Iterable[Any], ahead: int) -> Generator[Any, None, None]:
    """The results of futures that are made as they are drawn, with ``ahead`` more of them under way."""
    pending: deque[Any] = deque()
    try:
        for future in futures:
            pending.append(future)
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
