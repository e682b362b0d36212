"""The Measure dock."""

import numpy as np
import pandas as pd
import pytest
from driving import choose, press, put_strokes, settle

import chromacut as cc
from chromacut.napari.docks.measure import MeasureDock


@pytest.fixture
def video(clip):
    """Eight frames, of which the sixth is half in strange colours."""
    video = clip[0][:8].copy()
    video[5, :, 240:] = (0, 250, 0)
    return video


@pytest.fixture
def measured(viewer, dock, opened, video, clip):
    viewer.add_image(video, name="clip", scale=(1, 0.5, 2))
    put_strokes(dock, clip[1], 0)
    measure = opened(MeasureDock)
    press(measure.button)
    return measure


def test_the_table_is_the_apis_in_the_layers_units(measured, video, answer, tmp_path):
    state = measured.state
    expected = cc.measure(
        state.model.predict(video), video, scale=(0.5, 2), class_names=state.classes.object_names
    )
    pd.testing.assert_frame_equal(measured.measurement.objects, expected)
    choose(measured.readout.kind, "Totals")
    answer(tmp_path / "totals.csv")
    press(measured.export_button)
    totals = pd.read_csv(tmp_path / "totals.csv")
    assert len(totals) == 16 and totals.area.sum() == expected.area.sum()


def test_the_plot_and_the_table_lead_to_frames(viewer, measured):
    readout = measured.readout
    assert measured.measurement.poor.tolist() == [5]
    assert readout.plot.chart.marks[-1].name == "Fits the model badly"
    readout.plot.clicked.emit(2.2)
    assert viewer.dims.point[0] == readout.plot.cursor_line.value() == 2
    press(readout.poor_button)
    assert viewer.dims.point[0] == 5
    last = measured.measurement.objects.iloc[-1]
    readout.table.clicked.emit(readout.table.model().index(last.name, 0))
    center = (7, last.centroid_y / 0.5, last.centroid_x / 2)
    np.testing.assert_allclose(viewer.layers["chosen object"].data, [center], atol=2)


def test_objects_and_tracks_become_layers(viewer, measured):
    press(measured.objects_button)
    press(measured.tracks_button)
    table = measured.measurement.objects
    for row in table[table.frame == 3].itertuples():
        assert np.sum(viewer.layers["objects (clip)"].data[3] == row.id) == row.area
    assert len(viewer.layers["tracks (clip)"].data) == len(table)


def test_a_table_that_edits_have_outdated_is_not_exported(viewer, dock, measured):
    press(dock.apply.button)
    press(measured.button)
    assert measured.export_button.isEnabled()
    labels = viewer.layers["labels (clip)"]
    labels.paint((dock.state.frame, 10, 10), 2)
    settle()
    assert measured.is_outdated and not measured.export_button.isEnabled()


def test_followed_objects_keep_their_values_as_identities(dock, measured):
    press(dock.start.only_marked)
    press(measured.button)
    assert set(measured.measurement.objects["id"]) == {2, 3}


def test_any_still_labels_are_measured_at_once(viewer, opened):
    labels = np.zeros((20, 30), np.uint8)
    labels[2:6, 3:8] = labels[10:12, 20:22] = 7
    viewer.add_labels(labels)
    assert opened(MeasureDock).measurement.objects.area.tolist() == [20, 4]
