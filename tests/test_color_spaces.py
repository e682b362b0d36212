import numpy as np
import pytest
from scenes import BACKGROUND, OBJECT, seeds_of
from skimage import color

import chromacut as cc
from chromacut.color.separability import separability
from chromacut.color.spaces import SPACES, convert, luminance_figures

COLORS = np.concatenate([np.random.default_rng(0).random((500, 3)), list(np.ndindex(2, 2, 2)), [(0.5,) * 3]])


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        ("HS", color.rgb2hsv(COLORS)[:, :2]),
        ("H", color.rgb2hsv(COLORS)[:, :1]),
        ("S", color.rgb2hsv(COLORS)[:, 1:2]),
        ("I", color.rgb2yiq(COLORS)[:, 1:2]),
        ("CbCr", color.rgb2ypbpr(COLORS)[:, 1:]),
        ("Lab", color.rgb2lab(COLORS) / 100),
        ("ab", color.rgb2lab(COLORS)[:, 1:] / 100),
    ],
)
def test_spaces_agree_with_scikit_image(space, expected):
    np.testing.assert_allclose(convert(COLORS, space), expected, atol=1e-3)


def test_black_has_the_chromaticity_of_grey():
    np.testing.assert_allclose(convert(np.zeros(3), "rg"), [1 / 3, 1 / 3])


def test_a_wrong_name_gets_the_valid_ones():
    with pytest.raises(cc.ChromacutError, match="RGB, RG, rg"):
        convert(COLORS, "hsv")
    with pytest.raises(cc.ChromacutError, match="CbCr"):
        cc.FuzzySegmenter(space="hsv")


def test_luminance_figures_are_those_of_yiq():
    luminance = color.rgb2yiq(COLORS)[:, 0]
    assert luminance_figures(COLORS) == pytest.approx((luminance.mean(), luminance.mean() / luminance.std()))


def test_ranking_gives_the_worked_example():
    table = cc.rank_color_spaces(seeds_of(BACKGROUND, OBJECT))
    expected = {"RGB": 18.655, "RG": 22.542, "rg": 894.57, "I": 1111.48, "KL": 33.954, "S": 49.839}
    assert table.set_index("space").separability[list(expected)].to_dict() == pytest.approx(
        expected, rel=1e-4
    )
    assert sorted(table.space) == sorted(SPACES)
    assert table.score.is_monotonic_decreasing


def test_separability_of_hue_is_the_same_across_zero():
    hues = np.random.default_rng(0).normal([[0], [0.2]], 0.02, (2, 50))

    def at(turn):
        hsv = np.stack([(hues + turn) % 1, np.ones_like(hues), np.ones_like(hues)], axis=-1)
        return separability(*color.hsv2rgb(hsv), "H")

    assert at(0) == pytest.approx(at(0.3))


def test_ranking_finds_the_space_that_holds_the_difference():
    rng = np.random.default_rng(0)
    background, objects = (rng.normal((150, 100, blue), (20, 20, 3), (400, 3)) for blue in (60, 80))
    table = cc.rank_color_spaces(seeds_of(background, objects)).set_index("space")
    assert table.score["RGB"] > 0.85
    assert table.score["RG"] < 0.35
    assert cc.FuzzySegmenter().fit(seeds_of(background, objects)).space_ == table.index[0]
