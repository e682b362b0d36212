"""Dense motion by block matching, and the carrying of images along it.

Pictures are C-contiguous (h, w, 4) uint8. A motion ``(v, u)`` at a pixel of the current picture says that
the pixel was ``v`` rows and ``u`` columns away in the previous one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from chromacut.kernels.threads import kernel

# Blocks are 8 pixels square, so that a row is one 32-byte vector, and overlap by half.
BLOCK, PITCH = 8, 4
# What a pixel of disagreement with the expected motion costs a block, so that flat blocks go with their
# neighbours, and the disagreement past which the block is taken to belong to something else.
STIFFNESS, BREAKING_POINT = 24, 6
OUTSIDE = 1 << 24


@intrinsic
def _row_difference(_context: Any, first: Any, start: Any, second: Any, other_start: Any) -> Any:
    """Sum of absolute differences of 32 bytes: seven times as fast as numba's own code for the loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), 4 * BLOCK) for bits in (8, 32))
        rows = []
        for k in (0, 2):
            data = context.make_array(signature.args[k])(context, builder, arguments[k]).data
            address = builder.bitcast(builder.gep(data, [arguments[k + 1]]), narrow.as_pointer())
            rows.append(builder.zext(builder.load(address, align=1), wide))
        signed, zero = builder.sub(*rows), wide(None)
        absolute = builder.select(builder.icmp_signed("<", signed, zero), builder.sub(zero, signed), signed)
        add_up = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), [wide]), "llvm.vector.reduce.add.v32i32"
        )
        return builder.call(add_up, [absolute])

    return types.int32(first, types.int64, second, types.int64), generate


@kernel
def pack(planes: np.ndarray) -> np.ndarray:
    """A picture from (3, h, w) planes in 0..255. Its fourth channel is the first plane's gradient."""
    height, width = planes.shape[1:]
    picture = np.empty((height, width, 4), np.uint8)
    for y in range(height):
        above, line, below = planes[0, max(y - 1, 0)], planes[0, y], planes[0, min(y + 1, height - 1)]
        for x in range(width):
            for c in range(3):
                picture[y, x, c] = np.int32(planes[c, y, x])
            across = line[np.uint32(min(x + 1, width - 1))] - line[np.uint32(max(x - 1, 0))]
            picture[y, x, 3] = min(int(abs(below[x] - above[x]) + abs(across)), 255)
    return picture


@kernel
def halve(picture: np.ndarray) -> np.ndarray:
    """The picture at half its size."""
    half = np.empty((picture.shape[0] // 2, picture.shape[1] // 2, 4), np.uint8)
    for y in range(half.shape[0]):
        upper, lower = picture[2 * y], picture[2 * y + 1]
        for x in range(half.shape[1]):
            for c in range(4):
                total = 2 + upper[2 * x, c] + upper[2 * x + 1, c] + lower[2 * x, c] + lower[2 * x + 1, c]
                half[y, x, c] = total >> 2
    return half


@kernel
def _mismatch(current: np.ndarray, previous: np.ndarray, y: int, x: int, v: int, u: int) -> int:
    height, width = current.shape[:2]
    if not (0 <= y + v <= height - BLOCK and 0 <= x + u <= width - BLOCK):
        return OUTSIDE
    total = 0
    for row in range(y, y + BLOCK):
        total += _row_difference(current, 4 * (row * width + x), previous, 4 * ((row + v) * width + x + u))
    return total


@kernel
def search_blocks(current: np.ndarray, previous: np.ndarray, reach: int) -> np.ndarray:
    """The best motion of each block, (rows, columns, 2), among all within ``reach``."""
    motion = np.zeros((current.shape[0] // PITCH - 1, current.shape[1] // PITCH - 1, 2), np.int64)
    for i in range(motion.shape[0]):
        for j in range(motion.shape[1]):
            least = OUTSIDE
            for v in range(-reach, reach + 1):
                for u in range(-reach, reach + 1):
                    cost = _mismatch(current, previous, i * PITCH, j * PITCH, v, u) + 4 * (abs(v) + abs(u))
                    if cost < least:
                        least, motion[i, j, 0], motion[i, j, 1] = cost, v, u
    return motion


@kernel
def improve_blocks(
    current: np.ndarray, previous: np.ndarray, motion: np.ndarray, guess: tuple[int, int], backward: bool
) -> None:
    """One sweep in which each block tries its neighbours' motions, the ``guess``, and then small steps."""
    rows, columns = motion.shape[:2]
    tries = np.empty((6, 2), np.int64)
    tries[5, 0], tries[5, 1] = guess
    for count in range(rows * columns):
        i, j = divmod(rows * columns - 1 - count if backward else count, columns)
        for k, (down, right) in enumerate(((0, 1), (0, -1), (1, 0), (-1, 0), (0, 0))):
            row, column = min(max(i + down, 0), rows - 1), min(max(j + right, 0), columns - 1)
            tries[k, 0], tries[k, 1] = motion[row, column, 0], motion[row, column, 1]
        least, best_v, best_u = 2 * OUTSIDE, 0, 0
        for k in range(14):
            if k < 6:
                v, u = tries[k, 0], tries[k, 1]
            else:
                v, u = best_v + (1, -1, 0, 0)[k & 3], best_u + (0, 0, 1, -1)[k & 3]
            if k and v == best_v and u == best_u:
                continue
            if k == 10 and best_v == tries[4, 0] and best_u == tries[4, 1]:
                break
            cost = _mismatch(current, previous, i * PITCH, j * PITCH, v, u)
            for n in range(4):
                cost += STIFFNESS * min(abs(v - tries[n, 0]) + abs(u - tries[n, 1]), BREAKING_POINT) // 4
            if cost < least:
                least, best_v, best_u = cost, v, u
        motion[i, j, 0], motion[i, j, 1] = best_v, best_u


@kernel
def between_pixels(current: np.ndarray, previous: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """The blocks' motions to a fraction of a pixel, from the V that the mismatch makes round its minimum."""
    exact = np.empty(motion.shape, np.float32)
    for i in range(motion.shape[0]):
        for j in range(motion.shape[1]):
            y, x, v, u = i * PITCH, j * PITCH, motion[i, j, 0], motion[i, j, 1]
            middle = _mismatch(current, previous, y, x, v, u)
            for axis in range(2):
                before = _mismatch(current, previous, y, x, v - 1 + axis, u - axis)
                after = _mismatch(current, previous, y, x, v + 1 - axis, u + axis)
                rise = max(before, after) - middle
                shift = (before - after) / (2 * rise) if 0 < rise < OUTSIDE // 2 else 0.0
                exact[i, j, axis] = motion[i, j, axis] + min(max(shift, -0.5), 0.5)
    return exact


@kernel
def pixel_motion(current: np.ndarray, previous: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Motion (2, h, w): each pair of pixels takes that of the nearby block which explains it best."""
    height, width = current.shape[:2]
    rows, columns = blocks.shape[:2]
    whole = np.empty(blocks.shape, np.int64)
    for n in range(blocks.size):
        whole.flat[n] = np.floor(blocks.flat[n] + 0.5)
    motion = np.empty((2, height, width), np.float32)
    for y in range(0, height, 2):
        for x in range(0, width, 2):
            middle_i, middle_j = (
                min(max(y - 2, 0) // PITCH, rows - 1),
                min(max(x - 2, 0) // PITCH, columns - 1),
            )
            least, best_i, best_j = np.int64(OUTSIDE), middle_i, middle_j
            for down, right in ((0, 0), (0, 2), (0, -2), (2, 0), (-2, 0)):
                i, j = min(max(middle_i + down, 0), rows - 1), min(max(middle_j + right, 0), columns - 1)
                v, u = whole[i, j, 0], whole[i, j, 1]
                if (down or right) and abs(v - whole[best_i, best_j, 0]) + abs(
                    u - whole[best_i, best_j, 1]
                ) < 2:
                    continue
                if 0 <= y + v < height - 1 and 0 <= x + u < width - 1:
                    cost = np.int64(24 if down or right else 0)
                    for row in range(y, y + 2):
                        for column in range(x, x + 2):
                            for c in range(3):
                                cost += abs(
                                    np.int64(current[row, column, c])
                                    - np.int64(previous[row + v, column + u, c])
                                )
                    if cost < least:
                        least, best_i, best_j = cost, i, j
            for axis in range(2):
                for row in range(y, y + 2):
                    motion[axis, row, x] = motion[axis, row, x + 1] = blocks[best_i, best_j, axis]
    return motion


@kernel
def carry(planes: np.ndarray, motion: np.ndarray, scale: float, top: float, left: float) -> np.ndarray:
    """Read ``planes`` (n, H, W) bilinearly at ``(pixel + motion) * scale + (top, left)``; 0 outside them."""
    count, rows, columns = planes.shape
    height, width = motion.shape[1:]
    carried = np.empty((count, height, width), np.float32)
    places, shares = np.empty(width, np.uint32), np.empty((3, width), np.float32)
    down, right, inside = shares[0], shares[1], shares[2]
    for y in range(height):
        for x in range(width):
            row, column = (y + motion[0, y, x]) * scale + top, (x + motion[1, y, x]) * scale + left
            inside[x] = (row > -1) & (row < rows) & (column > -1) & (column < columns)
            row, column = min(max(row, 0.0), rows - 1.001), min(max(column, 0.0), columns - 1.001)
            i, j = np.int32(row), np.int32(column)
            places[x], down[x], right[x] = i * columns + j, row - i, column - j
        for n in range(count):
            flat, line = planes[n].reshape(-1), carried[n, y]
            for x in range(width):
                above, below, one = places[x], np.uint32(places[x] + columns), np.uint32(1)
                upper = flat[above] + right[x] * (flat[above + one] - flat[above])
                lower = flat[below] + right[x] * (flat[below + one] - flat[below])
                line[x] = inside[x] * (upper + down[x] * (lower - upper))
    return carried
