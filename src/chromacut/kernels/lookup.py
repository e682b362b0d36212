"""Apply a table of colour cells to pixels."""

import numpy as np

from chromacut.kernels.threads import kernel

# The code of a cell that is not evaluated yet, and what a palette maps that code to.
UNKNOWN = 0
MISSED = 255
# An unknown cell that `distinct_cells` has already listed.
LISTED = 1


@kernel
def _cell(red: int, green: int, blue: int, shift: np.uint32) -> np.uint32:
    bits = np.uint32(8) - shift
    high = np.uint32(np.uint32(np.uint32(red) >> shift) << bits) | np.uint32(np.uint32(green) >> shift)
    return np.uint32(np.uint32(high << bits) | np.uint32(np.uint32(blue) >> shift))


@kernel
def cells_of(flat_rgb: np.ndarray, shift: np.uint32, cells: np.ndarray) -> None:
    """The cell of each pixel, in a table whose cells are ``2 ** shift`` levels wide."""
    for x in range(cells.size):
        cells[x] = _cell(flat_rgb[3 * x], flat_rgb[3 * x + 1], flat_rgb[3 * x + 2], shift)


@kernel
def look_up(
    rows: np.ndarray, shift: np.uint32, codes: np.ndarray, palette: np.ndarray, out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Set ``out = palette[codes[cell]]`` for (h, 3 w) pixels. Return the places and cells still unknown."""
    height, width = out.shape
    cells = np.empty(width, np.uint32)
    places, missed = np.empty(width, np.uint32), np.empty(width, np.uint32)
    count = 0
    for y in range(height):
        # Three simple loops, of which the first and the last are vectorised, beat one that is not.
        cells_of(rows[y], shift, cells)
        row = out[y]
        for x in range(width):
            row[x] = palette[codes[cells[x]]]
        if not _any_missed(row):
            continue
        if count + width > places.size:
            places, missed = np.concatenate((places, places)), np.concatenate((missed, missed))
        count += _list_missed(row, cells, y * width, places[count:], missed[count:])
    return places[:count], missed[:count]


@kernel
def _any_missed(row: np.ndarray) -> bool:
    found = False
    for x in range(row.size):
        found |= row[x] == MISSED
    return found


@kernel
def _list_missed(
    row: np.ndarray, cells: np.ndarray, first: int, places: np.ndarray, missed: np.ndarray
) -> int:
    count = 0
    for start in range(0, row.size, 128):
        stretch = row[start : start + 128]
        if _any_missed(stretch):
            for x in range(stretch.size):
                if stretch[x] == MISSED:
                    places[count], missed[count] = first + start + x, cells[start + x]
                    count += 1
    return count


@kernel
def distinct_cells(cells: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each of ``cells`` that is unknown, once. They are marked as listed in ``codes``."""
    found = np.empty_like(cells)
    count = 0
    for cell in cells:
        if codes[cell] == UNKNOWN:
            codes[cell] = LISTED
            found[count] = cell
            count += 1
    return found[:count]


@kernel
def relabel(indices: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """``out = values[indices]`` on flat arrays, without NumPy's copy of the indices as int64."""
    for i in range(indices.size):
        out[i] = values[indices[i]]
