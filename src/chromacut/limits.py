"""What chromacut accepts. Input past a limit is refused before any work is done."""

import math

import numpy as np

from chromacut.errors import ChromacutError

MAX_CLASSES = 64
MAX_LABEL_VALUE = 2**31 - 1
MAX_FRAME_PIXELS = 10**10
MAX_SEED_FRAMES = 2000
MAX_MODEL_BYTES = 2**30
MAX_HEADER_BYTES = 2**24
# Results that are returned whole. Lazy and streamed ones have no such limit.
MAX_RESULT_BYTES = 2**33


def check_limit(amount: int, limit: int, what: str, remedy: str) -> None:
    """Refuse ``amount`` of ``what`` (a plural noun) if it is over ``limit``."""
    if amount > limit:
        raise ChromacutError(f"{amount:,} {what} is over the limit of {limit:,}. {remedy}")


def check_result_size(shape: tuple[int, ...], dtype: np.typing.DTypeLike, lazy_way: str) -> None:
    """Refuse a result that is too large to return whole."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    check_limit(
        size, MAX_RESULT_BYTES, "bytes of results", f"Use {lazy_way}, which gives them piece by piece."
    )
