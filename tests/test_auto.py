"""What the default model promises beyond the others."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import iou, stripes
from skimage.measure import block_reduce

import chromacut as cc
from benchmarks.protocol import LIGHTS
from chromacut import grid

LEAF, SOIL = (90, 140, 70), (150, 110, 80)


def painted(mask):
    image = np.where(mask[..., None], LEAF, SOIL) + np.random.default_rng(0).normal(0, 5, (*mask.shape, 3))
    return image.round().astype(np.uint8)


def dots(shape, radius):
    rows, cols = np.indices(shape) % 100 - 50
    return np.hypot(rows, cols) <= radius


def fitted(mask):
    """From a stroke on the background and the top left object."""
    strokes = np.zeros(mask.shape, np.uint8)
    strokes[2:6, 5:200] = 1
    strokes[:100, :100][mask[:100, :100]] = 2
    return cc.AutoSegmenter().fit(cc.Seeds.from_labels(painted(mask), strokes))


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 6))
def test_cells_are_block_means(height, width, size):
    image = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    expected = block_reduce(image.astype(float), (size, size, 1), np.nanmean, np.nan)
    np.testing.assert_allclose(np.moveaxis(grid.cell_colors(image, size), 0, -1), expected, rtol=1e-5)


@pytest.mark.parametrize("radius", [1, 3, 12])
def test_objects_smaller_than_a_cell_are_found(radius):
    mask = dots((1000, 1800), radius)
    assert iou(fitted(mask).predict(painted(mask)) > 0, mask) > 0.9


def test_thin_lines_are_found():
    mask = np.broadcast_to(np.arange(1000)[:, None] % 100 == 50, (1000, 1800))
    assert iou(fitted(mask).predict(painted(mask)) > 0, mask) > 0.9


def test_a_model_of_a_crop_serves_the_whole_and_smaller_objects():
    model, mask = fitted(dots((200, 200), 25)), dots((1500, 1500), 4)
    assert iou(model.predict(painted(mask)) > 0, mask) > 0.9


@pytest.mark.parametrize("light", ["dim", "warm", "shadow", "intruder"])
def test_a_change_of_light_is_undone(photograph, light):
    image, strokes = photograph
    model = cc.AutoSegmenter().fit(cc.Seeds.from_labels(image, strokes))
    plain = model.predict(image)
    lit = LIGHTS[light](image, plain)
    assert iou(model.predict(lit) > 0, plain > 0) > 0.88
    assert (model.fit_quality(lit) > 0.9) == (light != "intruder")


def test_a_frame_that_lacks_the_object_stays_empty():
    image, _, strokes = stripes([(120, 120, 120), (180, 120, 100)], noise=3)
    assert not cc.AutoSegmenter().fit(cc.Seeds.from_labels(image, strokes)).predict(image[:, :40]).any()


def test_a_dab_corrects_what_long_strokes_taught():
    colors = [(60, 90, 160), (200, 80, 60), (190, 95, 60)]
    image, _, _ = stripes(colors, noise=5, size=(300, 150))
    strokes = np.zeros(image.shape[:2], np.uint8)
    strokes[10:290, 20:130], strokes[10:290, 170:280] = 1, 2
    assert cc.segment(image, strokes)[:, 320:].mean() > 1
    strokes[150:155, 370:380] = 1
    labels = cc.segment(image, strokes) > 0
    assert labels[:, 320:].mean() < 0.1 < 0.95 < labels[:, 160:290].mean()


def test_strokes_teach_and_do_not_override_pixels():
    image, truth, strokes = stripes([SOIL, LEAF], noise=2)
    strokes[30, 20:44], strokes[10:50, 50:66] = 1, 2
    np.testing.assert_array_equal(cc.segment(image, strokes)[30], truth[30])
