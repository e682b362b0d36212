"""Apply a table of colour cells to pixels.

A cell is ``2 ** shift`` levels wide. Its number packs blue, green and red, with red in the lowest bits.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from chromacut.kernels.threads import kernel

# A table holds each value plus 1, so that a new one is all zeros and takes no memory until it is used.
UNKNOWN = 0
MISSED = 255
STRETCH = 32


@intrinsic
def _eight_cells(context: Any, rgb: Any, shift: Any, cells: Any, first: Any) -> Any:
    """`cells_of` for eight pixels from ``first`` on, in vector instructions. It reads 32 bytes.

    LLVM makes code a third as fast from any loop, and this step was half the cost of a lookup.
    """

    def generate(context: Any, build: Any, signature: Any, values: Any) -> None:
        source, target = (
            context.make_array(signature.args[i])(context, build, values[i]).data for i in (0, 2)
        )
        shift, first, word = values[1], values[3], ir.IntType(32)
        words, raw = ir.VectorType(word, 8), ir.VectorType(ir.IntType(8), 32)

        def spread(value: Any) -> Any:
            zeros = words(None)
            return build.shuffle_vector(build.insert_element(zeros, value, word(0)), zeros, zeros)

        address = build.gep(source, [build.mul(first, first.type(3))])
        loaded = build.load(build.bitcast(address, raw.as_pointer()), align=1)
        order = ir.VectorType(word, 32)([3 * pixel + min(byte, 2) for pixel in range(8) for byte in range(4)])
        pixels = build.bitcast(build.shuffle_vector(loaded, loaded, order), words)
        packed = words(None)
        for channel in range(3):
            mask = build.shl(
                build.lshr(word(255), shift), build.mul(build.sub(word(8), shift), word(channel))
            )
            moved = build.lshr(pixels, spread(build.mul(shift, word(channel + 1))))
            packed = build.or_(packed, build.and_(moved, spread(mask)))
        build.store(packed, build.bitcast(build.gep(target, [first]), words.as_pointer()), align=4)

    return numba.void(rgb, numba.uint32, cells, numba.int64), generate


@kernel
def _in_eights(pixels: int) -> int:
    """How many pixels `_eight_cells` may take: it leaves three, so that no read goes past the end."""
    return max(pixels - 3, 0) // 8 * 8


@kernel
def cells_of(flat_rgb: np.ndarray, shift: int, cells: np.ndarray) -> None:
    """The uint32 cell of each pixel of contiguous uint8 RGB."""
    quick, bits = _in_eights(cells.size), 8 - shift
    for x in range(0, quick, 8):
        _eight_cells(flat_rgb, shift, cells, x)
    for x in range(quick, cells.size):
        red, green, blue = (
            flat_rgb[3 * x] >> shift,
            flat_rgb[3 * x + 1] >> shift,
            flat_rgb[3 * x + 2] >> shift,
        )
        cells[x] = (blue << bits | green) << bits | red


@kernel
def look_up(
    rows: np.ndarray, shift: int, table: np.ndarray, out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Set ``out`` from the table, for (h, 3 w) pixels. Return the flat places and cells that it lacks."""
    height, width = out.shape
    cells, following = np.empty(width, np.uint32), np.empty(width, np.uint32)
    places, missed = np.empty(width, np.uint32), np.empty(width, np.uint32)
    count, quick = 0, _in_eights(width)
    cells_of(rows[0], shift, cells)
    for y in range(height):
        row, below = out[y], rows[min(y + 1, height - 1)]
        # The next row comes in from memory while this one is looked up.
        for x in range(0, quick, 8):
            _eight_cells(below, shift, following, x)
            for step in range(8):
                row[np.uint64(x + step)] = table[cells[np.uint64(x + step)]]
        cells_of(below[3 * quick :], shift, following[quick:])
        relabel(cells[quick:], table, row[quick:])
        if _decode(row):
            if count + width > places.size:
                places, missed = np.concatenate((places, places)), np.concatenate((missed, missed))
            count += _list_missed(row, cells, y * width, places[count:], missed[count:])
        cells, following = following, cells
    return places[:count], missed[:count]


@kernel
def _decode(row: np.ndarray) -> bool:
    """Take 1 from each entry, which turns `UNKNOWN` into `MISSED`. Return whether there was one."""
    found = False
    for x in range(row.size):
        found |= row[x] == UNKNOWN
        row[x] -= np.uint8(1)
    return found


@kernel
def _list_missed(
    row: np.ndarray, cells: np.ndarray, first: int, places: np.ndarray, missed: np.ndarray
) -> int:
    count = 0
    for start in range(0, row.size, STRETCH):
        # Most stretches have none, which a loop of fixed length finds in a few vector instructions.
        suspect = start + STRETCH > row.size
        if not suspect:
            for step in range(STRETCH):
                suspect |= row[np.uint64(start + step)] == MISSED
        for x in range(start, min(start + STRETCH, row.size) if suspect else start):
            if row[x] == MISSED:
                places[count], missed[count] = first + x, cells[x]
                count += 1
    return count


@kernel
def number_cells(cells: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Each of ``cells`` once. ``numbers``, all 0 at first, gets each cell's place in that list plus 1."""
    found = np.empty_like(cells)
    count = 0
    for cell in cells:
        if numbers[cell] == 0:
            found[count] = cell
            count += 1
            numbers[cell] = count
    return found[:count]


@kernel
def relabel(indices: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """``out = values[indices]`` on flat arrays, without NumPy's copy of the indices as int64."""
    for i in range(indices.size):
        out[i] = values[indices[i]]
