import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chromacut.segmenters.table import BUSY_PIXELS, ColorTable, evaluate_cells


def scramble(colors):
    return (np.rint(510 * colors) @ [3, 7, 11]).astype(int) % 61


@given(st.integers(0, 2), st.integers(1, 30), st.integers(1, 70))
def test_a_table_gives_the_function_of_each_cells_center(shift, height, width):
    table = ColorTable(scramble, shift)
    for rgb in np.random.default_rng(width).integers(0, 256, (2, height, width, 3), np.uint8):
        rgb.flags.writeable = False
        centers = ((rgb >> shift << shift) + (2**shift - 1) / 2) / 255
        np.testing.assert_array_equal(table.apply(rgb), scramble(centers))
        np.testing.assert_allclose(evaluate_cells(np.transpose, rgb, shift), centers.transpose(2, 0, 1), 1e-6)


def test_a_busy_table_gives_the_same_result_without_its_function():
    calls = []
    table = ColorTable(lambda colors: calls.append(len(colors)) or scramble(colors), 2)
    for _ in range(2):
        table.apply(np.zeros((1000, BUSY_PIXELS // 2000, 3), np.uint8))
    calls.clear()
    rgb = np.random.default_rng(0).integers(0, 256, (400, 600, 3), np.uint8)
    np.testing.assert_array_equal(table.apply(rgb), scramble(((rgb & 252) + 1.5) / 255))
    assert not calls
