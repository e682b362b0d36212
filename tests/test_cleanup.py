import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scenes import stripes
from scipy import ndimage

import chromacut as cc
from chromacut.segmenters.cleanup import clean
from chromacut.segmenters.settings import Settings


def specks(seed, classes):
    return np.random.default_rng(seed).choice(classes, (30, 40)).astype(np.uint8)


@given(st.integers(0, 10_000), st.integers(1, 9))
def test_small_objects_agree_with_scipy(seed, size):
    indices = specks(seed, [0, 0, 1, 2])
    expected = indices.copy()
    for value in (1, 2):
        objects = ndimage.label(indices == value, np.ones((3, 3)))[0]
        expected[(objects > 0) & (np.bincount(objects.ravel())[objects] < size)] = 0
    np.testing.assert_array_equal(clean(indices, None, Settings(min_size=size), False), expected)


@given(st.integers(0, 10_000))
def test_holes_agree_with_scipy(seed):
    indices = specks(seed, [0, 1])
    expected = ndimage.binary_fill_holes(indices)
    np.testing.assert_array_equal(clean(indices, None, Settings(fill_holes=True), False), expected)


def test_a_gap_between_classes_is_no_hole():
    indices = np.array([[1, 1, 2, 2, 2], [1, 0, 2, 0, 2], [1, 1, 2, 2, 2]], np.uint8)
    assert clean(indices, None, Settings(fill_holes=True), False)[1].tolist() == [1, 0, 2, 2, 2]


def test_a_region_of_interest_limits_labels_and_scores():
    image, truth, strokes = stripes([(40, 160, 60), (200, 40, 40)])
    model = cc.FuzzySegmenter(roi=[np.array([(10, 0), (10, 50), (19, 50), (19, 0)])])
    model.fit(cc.Seeds.from_labels(image, strokes))
    expected = np.zeros_like(truth)
    expected[10:20, :51] = truth[10:20, :51]
    np.testing.assert_array_equal(model.predict(image), expected)
    np.testing.assert_array_equal(2 * model.scores(image).argmax(axis=0), expected)
    np.testing.assert_array_equal(model.with_settings(roi=()).predict(image), truth)
