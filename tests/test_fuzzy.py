import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import iou, stripes

import chromacut as cc
from chromacut import fuzzy
from chromacut.color.spaces import SPACES
from chromacut.seeds.marks import frame_luminance


def test_memberships_of_the_worked_example():
    np.testing.assert_allclose(cc.fuzzy.memberships([0, 1, 1, 3, 5]), [0, 0.1, 0.1, 0.2, 0.5])


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30))
def test_memberships_follow_equation_2(counts):
    expected = [(sum(h for h in counts if h <= own) - own) / max(sum(counts), 1) for own in counts]
    np.testing.assert_allclose(fuzzy.memberships(counts), expected)


def test_threshold_follows_equation_5():
    expected = 0.1 + 0.2 / (1 + np.exp((0.6 - 0.5) / 0.1)) - 0.3 / (1 + np.exp((1.5 - 2) / 0.7))
    assert fuzzy.threshold(np.array([0.1, 0.2, -0.3, 0.5, 0.1, 2, 0.7]), 0.6, 1.5) == pytest.approx(expected)


def test_a_tie_goes_to_the_greatest_difference_among_classes_that_accept():
    truth = np.array([[0.9, 0.9, 0.1, 0.5], [0.8, 0.4, 0.1, 0.1]])
    falsity = np.array([[0.3, 0.5, 0.0, 0.0], [0.1, 0.4, 0.0, 0.0]])
    assert fuzzy.classify(truth, falsity, np.array([[0.5, 0.5], [0.2, 0.5]])).tolist() == [2, 2, 0, 1]


def test_accepted_shares_count_each_pair_of_cuts():
    truth, falsity = np.random.default_rng(0).random((2, 200))
    expected = [
        [np.mean((truth >= t) & (falsity < f)) for f in [*fuzzy.LEVELS, 2]] for t in [0, *fuzzy.LEVELS]
    ]
    np.testing.assert_allclose(fuzzy.accepted_shares(truth, falsity), expected)


@pytest.mark.parametrize("space", SPACES)
def test_one_point_on_each_flat_color_is_exact_in_every_space(space):
    image, truth, _ = stripes([(40, 160, 90), (200, 30, 60)])
    seeds = cc.Seeds.from_points(image, [(3, 3), (3, 60)], [1, 2])
    np.testing.assert_array_equal(cc.FuzzySegmenter(space=space).fit(seeds).predict(image), truth)


@pytest.mark.parametrize(("variant", "unseen"), [("adaptive", 0), ("fixed", 0), ("truth", 0), ("falsity", 2)])
def test_only_the_falsity_variant_accepts_unseen_colors(variant, unseen):
    image, truth, strokes = stripes([(40, 160, 90), (200, 30, 60)], noise=4)
    model = cc.FuzzySegmenter(space="RGB", variant=variant).fit(cc.Seeds.from_labels(image, strokes))
    assert iou(model.predict(image) > 0, truth > 0) > 0.95
    assert model.predict(np.full((2, 2, 3), (0, 0, 255), np.uint8)).max() == unseen


def test_labels_are_the_cuts_of_the_memberships(photograph):
    image, strokes = photograph
    model = cc.FuzzySegmenter(space="rg").fit(cc.Seeds.from_labels(image, strokes))
    ((alpha_t, alpha_f),) = model.thresholds(*frame_luminance(cc.Source(image).frame()))
    step = 2 ** int(model.learned_["shift"])
    centers = image // step * step + (step - 1) / 2 + 1e-9
    rg = centers[..., :2] / centers.sum(axis=2, keepdims=True)
    cells = (
        np.floor((rg - model.bins_.low) / model.bins_.width).astype(int).clip(-1, model.bins_.shape[0]) + 1
    )
    accepted = np.pad((model.truth_[0] >= alpha_t) & (model.falsity_[0] < alpha_f), 1)
    assert np.mean((model.predict(image) == 2) == accepted[cells[..., 0], cells[..., 1]]) > 0.9999


def test_no_smoothing_is_the_papers_model():
    image, _, strokes = stripes([(40, 160, 90), (200, 30, 60)], noise=6)
    seeds = cc.Seeds.from_labels(image, strokes)
    model = cc.FuzzySegmenter(space="RG", smoothing=0).fit(seeds)
    edges = [
        low + width * np.arange(57) for low, width in zip(model.bins_.low, model.bins_.width, strict=True)
    ]
    counts = np.histogramdd(seeds.colors[seeds.classes == 2, :2], edges)[0]
    np.testing.assert_allclose(model.truth_[0], fuzzy.memberships(counts), atol=1e-6)


def test_thresholds_follow_the_light_only_where_that_helps():
    steps = np.arange(len(fuzzy.LEVELS) + 1)
    figures = np.array([(0.2, 2), (0.4, 2), (0.6, 2)])

    def alphas(best_rows):
        surfaces = np.array([np.exp(-(((steps[:, None] - row) / 4) ** 2)) + 0 * steps for row in best_rows])
        parameters = fuzzy.adaptive_parameters((fuzzy.LEVELS[15], 0.3), surfaces, figures, figures[1])
        return fuzzy.threshold(parameters[0], *figures.T)

    np.testing.assert_allclose(alphas([11, 16, 20]), fuzzy.LEVELS[[10, 15, 19]], atol=0.025)
    np.testing.assert_allclose(alphas([16, 16, 16]), fuzzy.LEVELS[15])
