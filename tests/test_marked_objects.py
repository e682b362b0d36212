"""Only the marked objects: in a still, and through a video whose truth is drawn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import iou
from scipy import ndimage, sparse
from scipy.sparse.csgraph import maximum_flow

import chromacut as cc
from chromacut.kernels.mincut import NEIGHBORS, min_cut
from chromacut.tracking import Tracker

SHAPE, RADIUS = (120, 240), 14
SKIN, WALL = (205, 140, 110), (90, 90, 100)


def film(*paths, wall=None):
    """Like discs (2, 3, ...) that move along (T, 2) paths over textured ground, and their true labels."""
    rng = np.random.default_rng(0)
    ground = (70, 120, 80) + 60 * ndimage.gaussian_filter(rng.normal(size=(*SHAPE, 3)), (2, 2, 0))
    rows, cols = np.indices(SHAPE)
    truth = np.zeros((len(paths[0]), *SHAPE), np.uint8)
    video = ground + rng.normal(0, 2, (len(truth), *SHAPE, 3))
    for value, path in enumerate(paths, start=2):
        for frame, labels, (y, x) in zip(video, truth, path, strict=True):
            distance = np.hypot(rows - y, cols - x)
            disc = distance <= RADIUS
            frame[disc] = np.outer(1 - 0.2 * (distance[disc] / RADIUS) ** 2, SKIN)
            labels[disc] = value
    if wall:
        video[..., wall, :], truth[..., wall] = WALL, 0
    return video.round().clip(0, 255).astype(np.uint8), truth


def line(start, stop, count=40):
    return np.linspace(start, stop, count)


def dabs(labels):
    """A stroke in the middle of each object."""
    strokes = np.zeros_like(labels)
    for value in np.unique(labels)[1:]:
        strokes[ndimage.distance_transform_edt(labels == value) > RADIUS - 4] = value
    return strokes


def worst(found, truth, value):
    return min(iou(ours == value, theirs == value) for ours, theirs in zip(found, truth, strict=True))


@given(st.integers(0, 10**6))
def test_the_cut_costs_what_the_maximum_flow_does(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(2, 12, 2))
    odds, links = rng.integers(-9, 10, shape), rng.integers(0, 5, (4, *shape))
    mask = min_cut(odds.astype(np.float32), links.astype(np.float32))
    graph, cost = np.zeros((odds.size + 2,) * 2, np.int32), np.abs(odds)[mask != (odds > 0)].sum()
    graph[-2, :-2], graph[:-2, -1] = odds.clip(0).ravel(), (-odds).clip(0).ravel()
    for (d, y, x), link in np.ndenumerate(links):
        v, u = y + NEIGHBORS[d][0], x + NEIGHBORS[d][1]
        if v < shape[0] and 0 <= u < shape[1]:
            graph[y * shape[1] + x, v * shape[1] + u] = graph[v * shape[1] + u, y * shape[1] + x] = link
            cost += link * (mask[y, x] != mask[v, u])
    assert cost == maximum_flow(sparse.csr_array(graph), odds.size, odds.size + 1).flow_value


def test_a_still_gives_the_marked_object_and_not_its_twin():
    (image,), (truth,) = film([(60, 60)], [(60, 180)])
    strokes = dabs(truth * (truth == 2))
    assert iou(cc.segment(image, strokes, only_marked=True) == 2, truth == 2) > 0.95
    assert iou(cc.segment(image, strokes) == 2, truth > 0) > 0.8


def test_touching_twins_in_a_still_keep_their_values():
    (image,), (truth,) = film([(60, 100)], [(60, 126)])
    labels = cc.segment(image, dabs(truth) * np.uint16(200), only_marked=True)
    assert labels.dtype == np.uint16
    assert min(iou(labels == 200 * value, truth == value) for value in (2, 3)) > 0.85


def test_transparent_pixels_are_never_marked_objects():
    (image,), (truth,) = film([(60, 60)])
    image = np.dstack([image, np.where(np.arange(SHAPE[1]) < 66, 255, 0) * np.ones(SHAPE)]).astype(np.uint8)
    labels = cc.segment(image, dabs(truth), only_marked=True)
    assert labels[:, :66].any() and not labels[:, 66:].any()


@given(st.integers(1, 9), st.integers(1, 9))
def test_tiny_videos(height, width):
    video, strokes = np.full((3, height, width, 3), 90, np.uint8), np.zeros((height, width), np.uint8)
    strokes[0, 0] = 2
    found = np.stack(list(cc.track(video, strokes)))
    assert found.shape == (3, height, width) and found[0, 0, 0] == 2


def test_twins_keep_their_identities_as_they_touch_and_pass():
    video, truth = film(line((50, 30), (50, 210)), line((72, 210), (72, 30)))
    found = list(cc.track(video, dabs(truth[0])))
    assert min(worst(found, truth, value) for value in (2, 3)) > 0.7


def test_an_unmarked_twin_is_left_out():
    video, truth = film(line((45, 30), (45, 210)), line((80, 210), (80, 30)))
    assert worst(cc.track(video, dabs(truth[0] * (truth[0] == 2))), truth, 2) > 0.85


@pytest.mark.parametrize("how", ["leaves", "is hidden"])
def test_an_absent_object_is_picked_up_again(how):
    there = line((60, 180), (60, 280), 20)
    path = np.vstack([there, there[::-1]]) if how == "leaves" else line((60, 30), (60, 210))
    video, truth = film(path, [(20, 20)] * 40, wall=slice(95, 145) if how == "is hidden" else None)
    found = np.stack(list(cc.track(video, dabs(truth[0] * (truth[0] == 2)))))
    gone = ~(truth == 2).any(axis=(1, 2))
    assert gone.sum() > 3 and not found[gone].any()
    assert worst(found[-5:], truth[-5:], 2) > 0.85


@pytest.mark.parametrize("level", [0, 255])
def test_objects_are_picked_up_after_a_blackout_or_a_flash(clip, level):
    video = clip[0][:10].copy()
    video[3:5] = level
    found, truth = np.stack(list(cc.track(video, clip[1]))), cc.samples.clip_truth()
    assert min(worst(found[7:], truth[7:10], value) for value in (2, 3)) > 0.9


def test_followed_objects_are_measured_as_they_come(clip):
    video = clip[0][:4]
    expected = cc.measure(np.stack(list(cc.track(video, clip[1]))), video, by_value=True)
    assert cc.measure(cc.track(video, clip[1]), video, by_value=True).equals(expected)


def test_the_sample_is_followed_both_ways_as_the_light_changes(clip):
    truth = cc.samples.clip_truth()
    found = cc.segment(clip[0], {20: truth[20]}, only_marked=True, background=0)
    np.testing.assert_array_equal(found[20], truth[20])
    assert min(worst(found, truth, value) for value in (2, 3)) > 0.9


@pytest.mark.parametrize("convert", [lambda v: v * np.uint16(257), lambda v: np.moveaxis(v / 255, -1, 1)])
def test_other_forms_of_a_video_give_the_same_labels(convert):
    video, truth = film(line((50, 30), (60, 60), 6))
    expected = list(cc.track(video, dabs(truth[0])))
    np.testing.assert_array_equal(list(cc.track(convert(video), dabs(truth[0]))), expected)


def test_a_later_stroke_corrects_from_there_and_recomputes_nothing_before():
    video, truth = film(line((30, 30), (30, 210)), line((90, 210), (90, 30)))
    first = dabs(truth[0]).clip(0, 2)
    tracker = Tracker(video)
    tracker.mark({0: first})
    before = [tracker.labels(frame) for frame in range(40)]
    assert iou(before[39] == 2, truth[39] > 0) > 0.9
    marks = {0: first, 25: (dabs(truth[25]) == 3).astype(np.uint8)}
    tracker.mark(marks)
    assert list(tracker.run()) == list(range(25, 40))
    after = [tracker[frame] for frame in range(40)]
    np.testing.assert_array_equal(after[:25], before[:25])
    assert worst(after[25:], truth[25:], 2) > 0.85
    np.testing.assert_array_equal(list(cc.track(video, marks)), after)


def test_frames_are_read_only_as_results_are_asked_for():
    video, truth = film(line((50, 30), (60, 60), 6))
    endless = np.broadcast_to(video[0], (10**6, *SHAPE, 3))
    assert iou(next(cc.track(endless, dabs(truth[0]))) == 2, truth[0] == 2) > 0.9


@pytest.mark.parametrize(
    ("strokes", "message"),
    [
        (np.zeros(SHAPE, np.uint8), "Nothing is marked"),
        (np.ones(SHAPE, np.uint8), "background=0"),
        (np.full((9, 9), 2), "shape"),
        ({7: np.full(SHAPE, 2)}, "frame 7"),
    ],
)
def test_bad_strokes_are_refused_at_once(strokes, message):
    with pytest.raises(cc.ChromacutError, match=message):
        cc.track(np.zeros((2, *SHAPE, 3), np.uint8), strokes)
