import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import grid_points_in_poly

import chromacut as cc
from chromacut.seeds.marks import MARKS_PER_CLASS

STACK = np.random.default_rng(0).integers(0, 256, (5, 40, 50, 3), np.uint8)
IMAGE = STACK[0]
ROWS, COLS = np.indices(IMAGE.shape[:2])


def painted(seeds):
    """The seeds of one frame as strokes."""
    (record,) = seeds.records
    strokes = np.zeros(record.shape, int)
    strokes[tuple(record.positions.T)] = np.maximum(record.classes, 1)
    return strokes


def test_labels_give_each_marked_pixel_with_its_color():
    strokes = np.random.default_rng(1).choice([0, 0, 0, 1, 2, 300], IMAGE.shape[:2])
    seeds = cc.Seeds.from_labels(IMAGE, strokes)
    np.testing.assert_array_equal(painted(seeds), strokes)
    np.testing.assert_allclose(seeds.colors, IMAGE[tuple(seeds.records[0].positions.T)] / 255, atol=1e-6)


@pytest.mark.parametrize(
    ("scale", "background", "value"), [(True, 1, 1), (1, 0, 1), (255, 0, 255), (7.0, 0, 7)]
)
def test_complete_masks(scale, background, value):
    seeds = cc.Seeds.from_labels(IMAGE, (ROWS < 10) * scale, background=background)
    assert seeds.values.tolist() == [0, value]
    assert np.count_nonzero(seeds.classes) == 500
    assert len(seeds) == 2000


def test_labels_and_points_on_a_stack_are_read_on_their_frames():
    strokes = np.zeros(STACK.shape[:3], np.uint8)
    strokes[1, 2, 3], strokes[4, 5, 6] = 1, 2
    for seeds in (
        cc.Seeds.from_labels(STACK, strokes),
        cc.Seeds.from_labels(STACK, {4: strokes[4], 1: strokes[1]}),
        cc.Seeds.from_points(STACK, [(1, 2.4, 2.6), (4, 5, 6), (9, 0, 0), (0, -1, 0)], [1.0, 2.0, 2.0, 2.0]),
    ):
        np.testing.assert_allclose(seeds.colors * 255, STACK[strokes > 0], atol=1e-4)
        assert seeds.classes.tolist() == [0, 2]


def test_a_record_is_bounded_and_keeps_a_dab_among_long_strokes():
    strokes = np.zeros((1000, 1000), np.uint8)
    strokes[:400], strokes[500:900], strokes[980:990, 980:990] = 1, 2, 2
    (record,) = cc.Seeds.from_labels(np.zeros((1000, 1000, 3), np.uint8), strokes).records
    assert np.bincount(record.classes).max() == MARKS_PER_CLASS
    assert np.count_nonzero(record.positions[:, 0] >= 980) >= 20


def test_seeds_pool():
    one, two = (cc.Seeds.from_points(IMAGE, [(3, 4)], value) for value in (1, 2))
    assert (one + two).classes.tolist() == sum([one, two]).classes.tolist() == [0, 2]


@given(st.integers(0, 10_000))
def test_polygons_agree_with_scikit_image(seed):
    polygon = np.random.default_rng(seed).uniform(-10, 60, (6, 2))
    inside = grid_points_in_poly(IMAGE.shape[:2], polygon)
    np.testing.assert_array_equal(painted(cc.Seeds.from_shapes(IMAGE, [polygon], [2])) == 2, inside)


@pytest.mark.parametrize(
    ("kind", "vertices", "expected"),
    [
        ("rectangle", [(5, 6), (9, 20)], (abs(ROWS - 7) <= 2) & (abs(COLS - 13) <= 7)),
        ("rectangle", [(10, 20), (20, 30), (30, 20), (20, 10)], abs(ROWS - 20) + abs(COLS - 20) <= 10),
        ("ellipse", [(20, 25), (8.5, 12.5)], np.hypot((ROWS - 20) / 8.5, (COLS - 25) / 12.5) <= 1),
        (
            "ellipse",
            [(13.5, 10.5), (30.5, 27.5), (26.5, 31.5), (9.5, 14.5)],
            np.hypot((ROWS + COLS - 41) / 17, (ROWS - COLS + 1) / 4) <= 1,
        ),
        ("line", [(10, 5), (10, 30)], (abs(ROWS - 10) <= 2) & (COLS >= 5) & (COLS <= 30)),
        (
            "path",
            [(10, 5), (10, 30), (10, 30), (60, 30)],
            (abs(ROWS - 10) <= 2) & (COLS >= 5) & (COLS <= 30)
            | (abs(COLS - 30) <= 2) & (ROWS >= 10)
            | (np.hypot(ROWS - 10, COLS - 30) <= 2.5),
        ),
    ],
)
def test_shapes_cover_their_pixels(kind, vertices, expected):
    seeds = cc.Seeds.from_shapes(IMAGE, [np.array(vertices)], [2], shape_type=kind, edge_width=5)
    np.testing.assert_array_equal(painted(seeds) == 2, expected)


def test_a_later_shape_covers_an_earlier_one():
    boxes = [np.array([(3, 0, 0), (3, 19, 19)]), np.array([(3, 5, 5), (3, 9, 9)])]
    seeds = cc.Seeds.from_shapes(STACK, boxes, [1, 2], "rectangle")
    assert np.bincount(seeds.classes).tolist() == [375, 0, 25]
    np.testing.assert_allclose(seeds.colors * 255, STACK[3][tuple(seeds.records[0].positions.T)], atol=1e-4)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cc.Seeds.from_labels(IMAGE[..., 0], ROWS), "grey"),
        (lambda: cc.Seeds.from_labels(IMAGE, ROWS[1:]), r"\(39, 50\).*\(40, 50\)"),
        (lambda: cc.Seeds.from_labels(STACK, ROWS), "which frame"),
        (lambda: cc.Seeds.from_labels(STACK, {7: ROWS}), "no frame 7"),
        (lambda: cc.Seeds.from_labels(IMAGE, IMAGE), "colour picture"),
        (lambda: cc.Seeds.from_labels(IMAGE, ROWS / 7), "whole numbers"),
        (lambda: cc.Seeds.from_labels(IMAGE, -ROWS), "whole numbers"),
        (lambda: cc.Seeds.from_labels(IMAGE, ROWS * COLS), "limit of 64"),
        (lambda: cc.Seeds.from_labels(IMAGE, 0 * ROWS).complete(), "Nothing is marked"),
        (lambda: cc.Seeds.from_labels(IMAGE, ROWS % 2).complete(), "background=0"),
        (lambda: cc.Seeds.from_points(STACK, [(1, 2)], 2), "3 finite coordinates"),
        (lambda: cc.Seeds.from_points(IMAGE, [(45, 2)], 2), "outside"),
        (lambda: cc.Seeds.from_points(IMAGE, [(1, 2)], [1, 2]), "1 points but 2 classes"),
        (lambda: cc.Seeds.from_shapes(IMAGE, [np.eye(2)], 2, "star"), "polygon, rectangle"),
    ],
)
def test_bad_seeds_get_a_message(make, message):
    with pytest.raises(cc.ChromacutError, match=message):
        make()
