import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import BACKGROUND, OBJECT, iou, seeds_of, stripes

import chromacut as cc
from chromacut.color import injection
from chromacut.seeds.mixture import find_classes

PAIR = OBJECT / 255, BACKGROUND / 255
RED, GREEN, BLUE = (200, 40, 40), (40, 160, 60), (40, 60, 200)


def fisher(first, second):
    """Eqs. 5 and 6, written out."""
    planes = [
        (c[:, 0] - (c[:, 1] + c[:, 2]) / 2) + 0.75**0.5 * (c[:, 1] - c[:, 2]) * 1j for c in (first, second)
    ]
    hue_variance = sum(np.cos(np.angle(z)).var() + np.sin(np.angle(z)).var() for z in planes)
    one, two = (1 - c.min(axis=1) / c.mean(axis=1) for c in (first, second))
    hue = np.angle(planes[0].mean() / planes[1].mean()) ** 2 / hue_variance
    return hue + (one.mean() - two.mean()) ** 2 / (one.var() + two.var())


def test_geometry_of_the_worked_example():
    assert injection.chroma(PAIR[0])[:, 0] == pytest.approx([0.2451, 0.0781, 0.2304], abs=1e-4)
    assert injection.hue_saturation(PAIR[0])[0][0] == pytest.approx(0.3085, abs=1e-4)
    assert injection.fisher_ratio(*PAIR) == pytest.approx([28.231, 2.186], abs=1e-3)
    (vector,) = injection.vectors_for(np.mean(PAIR, axis=1), np.radians([60]))
    assert vector == pytest.approx([-0.1147, 0.0225, 0.0922], abs=1e-4)
    assert injection.fisher_ratio(*PAIR, vector) == pytest.approx([45.946, 1.306], abs=1e-3)


def test_search_of_the_worked_example():
    one_side = injection.search(*PAIR, thetas=injection.THETAS[injection.THETAS > 0])
    assert one_side.angle == pytest.approx(18.65, abs=0.05)
    assert one_side.beta == pytest.approx(0.7864, abs=1e-4)
    found = cc.find_injection(seeds_of(BACKGROUND, OBJECT))
    assert (found.angle_before, found.angle) == pytest.approx((16.06, 21.8), abs=0.05)
    assert found.beta == pytest.approx(0.8518, abs=1e-4)
    assert found.vector == pytest.approx([-0.2245, -0.0323, 0.2568], abs=1e-3)


@given(st.integers(0, 10_000))
def test_injection_is_valid_and_never_lowers_the_fisher_ratio(seed):
    rng = np.random.default_rng(seed)
    classes = rng.normal(rng.uniform(0.15, 0.85, (2, 1, 3)), 0.03, (2, 40, 3)).clip(0.01, 1)
    found = injection.search(*classes)
    assert found.fisher_before == pytest.approx(fisher(*classes))
    assert found.fisher_after == pytest.approx(fisher(*(classes + found.vector)))
    assert found.fisher_after >= found.fisher_before
    assert found.vector.sum() == pytest.approx(0)
    assert np.all(np.abs(classes.mean(axis=1) + found.vector - 0.5) <= 0.5)


@pytest.mark.parametrize(
    "pair",
    [
        ((0, 0, 0), RED),
        (RED, (0, 0, 0)),
        ((0, 0, 0),) * 2,
        ((90,) * 3, (200,) * 3),
        (RED, RED),
        ((255,) * 3, RED),
    ],
)
@pytest.mark.parametrize("noise", [0, 2])
def test_black_grey_and_identical_classes_are_harmless(pair, noise):
    image, _, strokes = stripes(pair, noise)
    seeds = cc.Seeds.from_labels(image, strokes)
    found = cc.find_injection(seeds)
    assert np.isfinite([*found.vector, found.angle, found.fisher_after]).all()
    assert found.fisher_after >= found.fisher_before
    assert np.isfinite(cc.InjectionSegmenter().fit(seeds).scores(image)).all()


@pytest.mark.parametrize("inject", [True, False])
def test_reds_on_both_sides_of_zero_are_one_class(inject):
    image, truth, strokes = stripes([(200, 90, 40), RED], noise=5)
    model = cc.InjectionSegmenter(inject=inject).fit(cc.Seeds.from_labels(image, strokes))
    assert iou(model.predict(image) > 0, truth > 0) > 0.97
    assert model.vector_.any() == inject


def test_each_frame_gets_its_own_vector(clip):
    video, strokes = clip
    model = cc.InjectionSegmenter().fit(cc.Seeds.from_labels(video, {0: strokes}))
    assert not np.allclose(model.frame_vector(video[0]), model.frame_vector(video[8]))
    np.testing.assert_array_equal(model.frame_vector(np.zeros_like(video[0])), model.vector_)


def test_inject_adds_the_vector_and_keeps_a_lazy_stack_lazy(clip):
    video, vector = clip[0][:3], np.array([0.4, -0.1, -0.3])
    np.testing.assert_allclose(cc.inject(video[0], vector), video[0] / 255 + vector, atol=1e-6)
    np.testing.assert_allclose(cc.inject(video, vector), video / 255 + vector, atol=1e-6)
    lazy = cc.inject(da.from_array(video), vector, clip=True)
    np.testing.assert_allclose(lazy[2].compute(), np.clip(video[2] / 255 + vector, 0, 1), atol=1e-6)


def test_the_mixture_finds_the_classes_and_the_nearest_rival():
    image, truth, _ = stripes([GREEN, RED, BLUE, (200, 110, 40)], noise=4)
    classes = find_classes(image, (0.9, 0.1, 0.1))
    assert classes.mixture.n_components == 4
    assert classes.components(np.array([RED, (200, 110, 40)]) / 255).tolist() == [
        classes.nearest,
        classes.rival,
    ]
    seeds = cc.Seeds.suggest(image, (0.9, 0.1, 0.1))
    assert np.mean(seeds.classes == 2) == 0.5
    assert np.array_equal(truth[tuple(seeds.records[0].positions.T)] == 2, seeds.classes == 2)
    assert seeds.colors[seeds.classes == 2].std(axis=0).max() < 3.5 / 255
    assert iou(cc.InjectionSegmenter().fit(seeds).predict(image) == 2, truth == 2) > 0.97


def test_the_mixture_refuses_what_it_cannot_use():
    with pytest.raises(cc.ChromacutError, match="0 to 1"):
        cc.Seeds.suggest(stripes([GREEN, RED])[0], RED)
    with pytest.raises(cc.ChromacutError, match="one hue"):
        cc.Seeds.suggest(stripes([RED])[0], (1, 0, 0))
