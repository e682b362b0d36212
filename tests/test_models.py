"""What every method promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import iou, stripes
from skimage.color import hsv2rgb

import chromacut as cc
from chromacut.images import frame
from chromacut.segmenters import METHODS

RED, GREEN, BLUE = (200, 40, 40), (40, 160, 60), (40, 60, 200)


@pytest.fixture(params=list(METHODS), scope="module")
def method(request):
    return METHODS[request.param]


@pytest.fixture(scope="module")
def model(method, clip):
    return method().fit(cc.Seeds.from_labels(clip[0], {0: clip[1]}))


@pytest.mark.parametrize(
    "pair", [(GREEN, RED), ((0, 0, 0), RED), (BLUE, (255, 255, 255)), (RED, (205, 44, 38))]
)
def test_one_point_on_each_flat_color_is_exact(method, pair):
    image, truth, _ = stripes(pair)
    labels = method().fit(cc.Seeds.from_points(image, [(3, 3), (3, 60)], [1, 2])).predict(image)
    np.testing.assert_array_equal(labels, truth)
    assert labels.dtype == np.uint8


@pytest.mark.parametrize("noise", [0, 5])
def test_one_click_is_enough(method, noise):
    image, truth, _ = stripes([GREEN, RED, BLUE, (128, 128, 128)], noise)
    labels = method().fit(cc.Seeds.from_points(image, [(30, 60)], [2])).predict(image)
    assert iou(labels == 2, truth == 2) > 0.95


def test_one_click_on_a_flat_image_finds_all_of_it(method):
    image = stripes([RED])[0]
    assert method().fit(cc.Seeds.from_points(image, [(3, 3)], [2])).predict(image).all()


def test_twelve_classes_keep_their_values(method):
    colors = 255 * hsv2rgb(np.column_stack([np.arange(13) / 13, np.full((13, 2), 0.8)]))
    image, truth, strokes = stripes(colors, noise=3)
    labels = (
        method()
        .fit(cc.Seeds.from_labels(image, np.where(strokes > 1, strokes * 100.0, strokes)))
        .predict(image)
    )
    assert labels.dtype == np.uint16
    assert np.mean(labels == truth * 100) > 0.97


def test_low_contrast_survives_in_8_and_16_bits(method):
    image, truth, strokes = stripes([(120, 121, 120), (123, 120, 120)], noise=0.5)
    assert np.mean(method().fit(cc.Seeds.from_labels(image, strokes)).predict(image) == truth) > 0.95
    deep = stripes([(100, 130, 100), (190, 100, 100)], noise=8)[0] + np.uint16(30_000)
    assert np.mean(method().fit(cc.Seeds.from_labels(deep, strokes)).predict(deep) == truth) > 0.95


def test_scores_agree_with_labels(model, clip):
    image = clip[0][3]
    scores = model.scores(image)
    assert (scores.dtype, scores.shape) == (np.float32, (3, *image.shape[:2]))
    assert 0 <= scores.min() <= scores.max() <= 1
    assert np.mean(model.classes_[scores.argmax(axis=0)] == model.predict(image)) > 0.9995
    second, best = np.sort(scores, axis=0)[-2:]
    np.testing.assert_allclose(model.uncertainty(image), 1 - (best - second), atol=1e-6)


def test_frames_give_the_same_result_in_any_order_and_thread(model, clip):
    video = clip[0]
    forward = pickle.loads(pickle.dumps(model)).predict(video)
    order = np.random.default_rng(0).permutation(len(video))
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(model.predict, video[order])), forward[order])


def test_tiles_leave_no_seams(method, photograph, monkeypatch):
    image, strokes = (np.repeat(np.repeat(array, 2, 0), 3, 1)[:1001, :1403] for array in photograph)
    model = method().fit(cc.Seeds.from_labels(image, strokes))
    whole, cleaning = model.predict(image), model.with_settings(min_size=60, fill_holes=True)
    monkeypatch.setattr(frame, "WHOLE_PIXELS", 1000)
    cleaned = cleaning.predict(image)
    monkeypatch.setattr(frame, "TILE", 512)
    np.testing.assert_array_equal(model.predict(image), whole)
    np.testing.assert_array_equal(cleaning.predict(image), cleaned)


@given(st.integers(1, 12), st.integers(1, 12))
def test_tiny_images(model, clip, height, width):
    labels = model.predict(clip[0][0, 175 : 175 + height, 75 : 75 + width])
    assert labels.shape == (height, width)
    assert set(np.unique(labels)) <= {0, 2, 3}


def test_refine_gives_a_new_model_and_leaves_the_old(method):
    image, truth, strokes = stripes([GREEN, RED, BLUE], noise=3)
    model = method().fit(cc.Seeds.from_labels(image, strokes * (strokes < 3)))
    before = model.predict(image)
    refined = model.refine(cc.Seeds.from_labels(image, strokes * (strokes == 3)))
    assert np.mean(refined.predict(image) == truth) > 0.97
    np.testing.assert_array_equal(model.predict(image), before)
    with pytest.raises(cc.ChromacutError, match="refine"):
        model.fit(model.seeds_)


def test_an_unfitted_model_and_a_wrong_setting_get_a_message(method):
    with pytest.raises(cc.ChromacutError, match="Call fit"):
        method().predict(stripes([RED])[0])
    with pytest.raises(cc.ChromacutError, match=r"no setting 'size'.*min_size"):
        method(size=3)


def test_fit_quality_falls_for_a_strange_frame(model, clip):
    image = clip[0][1]
    assert model.fit_quality(image) > 0.95
    assert model.fit_quality(image[..., [2, 0, 1]]) < 0.6


def test_classes_of_one_color_are_reported(method):
    image, _, strokes = stripes([GREEN, RED, RED, BLUE], noise=4)
    assert method().fit(cc.Seeds.from_labels(image, strokes)).confusions() == [(2, 3)]


def test_segment_is_the_default_model(photograph):
    expected = cc.AutoSegmenter().fit(cc.Seeds.from_labels(*photograph)).predict(photograph[0])
    np.testing.assert_array_equal(cc.segment(*photograph), expected)


def test_evaluate_counts_pixels():
    table = cc.evaluate([[2, 2, 2, 3, 0, 0, 2]], [[2, 2, 0, 0, 2, 3, 255]], ignore=255)
    assert table.to_numpy().tolist() == [[2, 2 / 4, 2 / 3, 2 / 3], [3, 0, 0, 0]]
    with pytest.raises(cc.ChromacutError, match="shape"):
        cc.evaluate([[1]], [[1, 0]])
