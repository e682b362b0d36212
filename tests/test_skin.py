"""The built-in skin model, and the script that trains it."""

import io

import numpy as np
import pytest
from scenes import stripes
from scipy import ndimage

import chromacut as cc
from chromacut.segmenters import BUILT_IN
from chromacut.segmenters.skin import network
from scripts import build_skin_model

FACE, SUIT = np.s_[105:150, 195:255], np.s_[300:340, 100:140]


@pytest.fixture(scope="module")
def model():
    return cc.load_model("skin")


def test_the_file_is_small_and_credits_its_sources(model):
    assert BUILT_IN["skin"].stat().st_size < 10**6
    assert all(name in model.sources_ for name in ("Phung", "Kawulok", "Topiwala"))


@pytest.mark.parametrize("gain", [1, 0.5])
def test_a_face_is_found_and_little_else(model, photograph, gain):
    labels = model.predict((photograph[0] * gain).astype(np.uint8))
    assert np.mean(labels[FACE] == 2) > 0.85
    assert np.mean(labels[:250, 300:] == 2) < 0.1


def test_scores_agree_with_labels(model, photograph):
    refined = model.refine(cc.Seeds.from_points(photograph[0], [(320, 120)], 3))
    for each in (model, refined):
        scores = each.scores(photograph[0])
        np.testing.assert_allclose(scores.sum(axis=0), 1, atol=1e-5)
        assert np.mean(each.classes_[scores.argmax(axis=0)] == each.predict(photograph[0])) > 0.999


@pytest.mark.parametrize(("place", "value", "expected"), [(FACE, 1, 0), (SUIT, 2, 2), (SUIT, 5, 5)])
def test_strokes_overrule_it_and_are_saved(model, photograph, place, value, expected):
    image, strokes, file = photograph[0], np.zeros_like(photograph[1]), io.BytesIO()
    strokes[place] = value
    refined = model.refine(cc.Seeds.from_labels(image, strokes))
    assert np.mean(refined.predict(image)[place] == expected) > 0.8
    refined.save(file)
    np.testing.assert_array_equal(cc.load_model(file).predict(image), refined.predict(image))


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (7, 5)])
def test_tiny_images(model, shape):
    assert not model.predict(np.full((*shape, 3), (30, 60, 200), np.uint8)).any()


def test_a_convolution_is_scipys():
    rng = np.random.default_rng(0)
    cells, layer = rng.normal(size=(1, 6, 7, 2)), rng.normal(size=(19, 1))
    expected = ndimage.correlate(cells[0], layer[:-1].reshape(3, 3, 2), mode="constant")[..., 1] + layer[-1]
    np.testing.assert_allclose(network._convolve(cells, layer, [])[0, ..., 0], expected.clip(0))


def test_gradients_agree_with_finite_differences():
    rng, tape = np.random.default_rng(0), []
    layers = [layer.astype(float) for layer in build_skin_model.random_layers(rng)]
    cells, slope = rng.normal(size=(1, 16, 16, network.FEATURES)), rng.normal(size=(1, 16, 16, 4))
    loss = np.sum(network.planes(layers, cells, tape) * slope)
    for number, gradient in enumerate(build_skin_model.backward(layers, tape, slope)):
        moved, step = list(layers), 1e-8 * rng.normal(size=gradient.shape)
        moved[number] = layers[number] + step
        change = np.sum(network.planes(moved, cells, []) * slope) - loss
        assert change == pytest.approx(np.sum(gradient * step), rel=1e-3)


def test_the_script_learns_from_labelled_pictures():
    image, truth, _ = stripes([(40, 90, 160), (200, 140, 110)], noise=4, size=(100, 60))
    trained = build_skin_model.train({"people": [(image, truth == 2)]}, steps=15)
    assert np.mean(trained.predict(image) == truth) > 0.95
