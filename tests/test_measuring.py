import numpy as np
import pandas as pd
import pytest
from skimage.draw import disk
from skimage.measure import label, regionprops

from chromacut.errors import ChromacutError
from chromacut.io.lazy import Plane
from chromacut.measuring import class_totals, instance_labels, measure, objects, tracks_data


def blobs(seed, shape=(45, 60)):
    rng = np.random.default_rng(seed)
    labels = np.kron(rng.choice([0, 0, 2, 3], (15, 12)), np.ones((3, 5), int)).astype(np.uint8)
    labels[rng.random(shape) < 0.2] = 0
    return labels, rng.integers(0, 256, (*shape, 3), np.uint8)


def discs(*frames, radius=5):
    labels = np.zeros((len(frames), 100, 200), np.uint8)
    for plane, centers in zip(labels, frames, strict=True):
        for center in centers:
            plane[disk(center, radius)] = 2
    return labels


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scale", [(1, 1), (0.5, 2)])
def test_figures_agree_with_regionprops(seed, scale):
    labels, image = blobs(seed)
    image = image / 255 if seed % 2 else image
    table = measure(labels, image, scale=scale)
    regions = regionprops(label(labels), image, spacing=scale)
    assert table["id"].tolist() == [region.label for region in regions]
    for row, region in zip(table.to_dict("records"), regions, strict=True):
        box = np.multiply(region.bbox, scale * 2)
        axes = region.axis_major_length, region.axis_minor_length
        expected = [region.area, *region.centroid, *box, *axes, *region.intensity_mean]
        np.testing.assert_allclose(
            [row[name] for name in table.columns[4:].drop("orientation")], expected, atol=1e-6
        )
        assert row["class"] == labels[tuple(region.coords[0])]
        if axes[0] - axes[1] > 1e-6:
            assert np.sin(row["orientation"] - region.orientation) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("by_value", [False, True])
def test_bands_of_a_slide_join_up(by_value, monkeypatch):
    monkeypatch.setattr(objects, "BAND_ROWS", 4)
    for labels in [*(blobs(seed)[0] for seed in range(5)), np.zeros((9, 9), np.uint8)]:
        in_bands = objects.find_objects(Plane(labels, ()), by_value=by_value)
        np.testing.assert_array_equal(in_bands, objects.find_objects(labels, by_value=by_value))


def test_objects_that_pass_each_other_keep_their_identities():
    table = measure(discs(*([(44, 20 + 16 * t), (56, 180 - 16 * t)] for t in range(10))))
    assert table.groupby("id")["centroid_y"].agg(set).to_dict() == {1: {44}, 2: {56}}


def test_an_identity_survives_a_short_absence_only():
    here, far = [(50, 50)], [(50, 150)]
    assert measure(discs(here, [], [], here, far, [], [], [], far))["id"].tolist() == [1, 1, 2, 3]


def test_identities_cross_neither_classes_nor_series():
    labels = discs([(50, 50)], [(50, 50)])
    assert measure(np.stack([labels, labels]))["id"].tolist() == [1, 1, 2, 2]
    labels[1] *= 2
    assert measure(labels)["id"].tolist() == [1, 2]


def test_by_value_joins_the_pieces():
    table = measure(discs([(20, 20), (80, 100)]), by_value=True)
    assert table[["id", "centroid_y", "centroid_x", "top", "right"]].values.tolist() == [[2, 50, 60, 16, 105]]


def test_totals_tracks_and_instances():
    labels = discs([(20, 20), (60, 60)], [], [(60, 22), (58, 62)])
    times, area = [0, 0.1, 0.5], np.count_nonzero(labels[0]) * 4
    table = measure(labels, times=times, scale=2, class_names={2: "ball"})
    totals = class_totals(table, range(3), times)
    assert totals.values.tolist() == [
        [0, 0, 2, "ball", 2, area],
        [1, 0.1, 2, "ball", 0, 0],
        [2, 0.5, 2, "ball", 2, area],
    ]
    assert tracks_data(table, 2).tolist() == [[1, 0, 20, 20], [2, 0, 60, 60], [2, 2, 58, 62], [3, 2, 60, 22]]
    instances = np.asarray(instance_labels(labels, table.sort_values("centroid_x")))
    np.testing.assert_array_equal(instances > 0, labels > 0)
    assert all(instances[t, y, x] == id for id, t, y, x in tracks_data(table, 2).astype(int))


def test_a_range_of_frames_keeps_their_numbers():
    labels = discs(*([(50, 20 + t)] for t in range(6)))
    part = measure(labels, frames=range(2, 6, 2))
    pd.testing.assert_frame_equal(part, measure(labels).iloc[2::2].reset_index(drop=True))


def test_no_objects_give_an_empty_table_with_all_columns():
    table = measure(np.zeros((2, 5, 5), bool), np.zeros((2, 5, 5, 3), np.uint8))
    assert table.shape == (0, 17)
    assert class_totals(table).empty


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"image": np.zeros((9, 9, 3))}, "image has shape"),
        ({"times": [0, 1]}, "2 times"),
        ({"scale": -1}, "scale"),
        ({"frames": range(5)}, "frames"),
        ({"labels": np.full((5, 5), 0.5)}, "whole numbers"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(ChromacutError, match=cause):
        measure(**{"labels": np.ones((5, 5), int), **arguments})
