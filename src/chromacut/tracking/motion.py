"""How the cells of a window moved since the last frame, and how its background did."""

import numpy as np

from chromacut.kernels.motion import (
    BLOCK,
    PITCH,
    between_pixels,
    halve,
    improve_blocks,
    pixel_motion,
    search_blocks,
)

# How far a block is sought at a quarter of the size.
REACH = 7
# The background's motion is fitted to this many blocks, ignoring those off by each tolerance in turn.
FITTED_BLOCKS, TOLERANCES = 250, (2.5, 1.0, 0.5)


def match(current: np.ndarray, previous: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The motion of blocks (rows, columns, 2) and of cells (2, h, w) between packed pictures."""
    pyramid = [(current, previous)]
    for _ in range(2):
        pyramid.append((halve(pyramid[-1][0]), halve(pyramid[-1][1])))
    blocks = search_blocks(*pyramid[2], REACH)
    for level in (2, 1, 0):
        if level < 2:
            blocks = _doubled(blocks, pyramid[level][0].shape)
        scaled = round(guess[0] / 2**level), round(guess[1] / 2**level)
        for backward in (False, True):
            improve_blocks(*pyramid[level], blocks, scaled, backward)
    exact = between_pixels(current, previous, blocks)
    return exact, pixel_motion(current, previous, exact)


def _doubled(blocks: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    for axis in range(2):
        blocks = blocks.take((np.arange(shape[axis] // PITCH - 1) - 1) // 2, axis, mode="clip")
    return 2 * blocks


def background_motion(blocks: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """The affine motion (2, h, w) that most of the blocks share, among those centred on ``clear`` cells."""
    height, width = clear.shape
    usable = np.argwhere(clear[PITCH::PITCH, PITCH::PITCH])
    usable = usable[:: len(usable) // FITTED_BLOCKS + 1]
    terms = np.zeros((3, 2))
    if len(usable):
        places = np.column_stack([np.ones(len(usable)), usable * PITCH + (BLOCK - 1) / 2])
        moves = blocks[usable[:, 0], usable[:, 1]]
        terms[0] = np.sort(moves, axis=0)[len(moves) // 2]
        for tolerance in TOLERANCES:
            weighted = places.T / (1 + ((places @ terms - moves) ** 2).sum(axis=1) / tolerance**2) ** 2
            terms = np.linalg.solve(weighted @ places + np.diag([1e-6, 10, 10]), weighted @ moves)
    shift, down, across = terms.astype(np.float32)[:, :, None, None]
    return (
        shift
        + down * np.arange(height, dtype=np.float32)[:, None]
        + across * np.arange(width, dtype=np.float32)
    )


def is_blank(current: np.ndarray, previous: np.ndarray) -> bool:
    """Whether RGB cells (3, h, w) have lost nearly all their contrast, as in a blackout or a flash."""
    now, then = (rgb[:, ::3, ::3].std(axis=(1, 2)).max() for rgb in (current, previous))
    return bool(now < 0.15 * then)


def light_change(current: np.ndarray, previous: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """The three gains that bring RGB cells (3, h, w) back to the light of the ``previous`` ones."""
    height, width = current.shape[1:]
    grid = np.s_[:, 2::6, 2::6]
    rows = (motion[grid][0] + np.arange(2.5, height, 6)[:, None]).astype(int).clip(0, height - 1)
    columns = (motion[grid][1] + np.arange(2.5, width, 6)).astype(int).clip(0, width - 1)
    now, then = current[grid].reshape(3, -1) + 1, previous[:, rows, columns].reshape(3, -1) + 1
    ratios = np.log(then / now)
    middle = np.sort(ratios)[:, ratios.shape[1] // 2, None]
    # The median alone would miss a fade of less than one level a frame. Dark cells have noisy ratios.
    weights = np.sqrt(now * then) / (1 + (((ratios - middle) / 0.05) ** 2).sum(axis=0))
    return np.exp((weights * ratios).sum(axis=1) / weights.sum(axis=1))
