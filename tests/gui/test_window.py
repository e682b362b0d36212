"""Whole jobs in a real window, with real mouse and key events."""

import threading

import numpy as np
import pytest
import tifffile
from driving import canvas_of, drag, press, settle
from qtpy.QtCore import Qt
from scenes import iou

import chromacut as cc
from chromacut.cli import main
from chromacut.napari import launch
from chromacut.stacks import Outputs, export


def dock_of(viewer, name="Segment"):
    return viewer.window.add_plugin_dock_widget(launch.PLUGIN, name)[1]


@pytest.fixture
def window(qapp):
    """A viewer with the Segment dock open."""
    viewer = launch.open_viewer()
    yield viewer
    settle()
    viewer.close()


def test_from_a_recording_to_the_command_lines_labels(window, clip, answer, qtbot, tmp_path):
    path, truth, dock = tmp_path / "clip.mp4", cc.samples.clip_truth() == 2, dock_of(window)
    export(clip[0], np.zeros(truth.shape, np.uint8), Outputs(overlay=path))
    dock.image.open(path)
    settle()
    drag(window, (160, 55), (200, 105))
    with qtbot.waitActive(dock.window()):
        dock.window().activateWindow()
    qtbot.keyClick(canvas_of(window), Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    assert dock.state.classes.current == 0
    drag(window, (20, 30), (80, 400), (150, 245), (280, 270), (285, 20))
    settle()
    for frame in (0, 47, 20):
        window.dims.set_point(0, frame)
        settle()
        assert iou(dock.state.live.layer.data[frame] == 2, truth[frame]) > 0.9

    press(dock.apply.button)
    answer(tmp_path / "ball.chromacut")
    press(dock.files.save_model_button)
    with pytest.raises(SystemExit, match="0"):
        main(["segment", str(tmp_path / "ball.chromacut"), str(path), "--labels", str(tmp_path / "l.tif")])
    np.testing.assert_array_equal(window.layers.selection.active.data[:], tifffile.imread(tmp_path / "l.tif"))


def test_every_dock_opens_on_the_sample_and_a_colour_can_be_picked(window, qtbot):
    segment = dock_of(window)
    press(segment.image.sample_button)
    assert np.unique(segment.state.live.layer.data[0]).tolist() == [0, 2, 3]
    for action in segment.more.menu().actions():
        action.trigger()
        settle()
        dock = dock_of(window, action.text())
        qtbot.waitUntil(lambda dock=dock: not dock.visibleRegion().isEmpty(), timeout=30_000)
        settle()
        assert dock.state is segment.state
        assert dock.status.level == "hint"
        assert dock.page.widget().minimumSizeHint().width() < 390
    press(dock.color.pick_button)
    drag(window, (180, 80))
    settle()
    np.testing.assert_allclose(dock.color.suggestion.color * 255, window.layers[0].data[0, 180, 80], atol=10)
    assert segment.marking.tools.in_hand == "brush"


def test_painted_layers_can_be_deleted_one_by_one(window, stripes, qtbot):
    for image in (stripes, np.stack([stripes] * 5), stripes):
        window.add_image(image, rgb=True)
        settle()
        drag(window, (10, 30), (30, 30))
        settle()
        assert dock_of(window).state.result is not None
        while window.layers:
            window.layers.pop()
            qtbot.wait(30)
            settle()
    assert dock_of(window).status.level == "hint"


def test_closing_the_viewer_in_mid_run_is_harmless(qapp):
    viewer = launch.open_sample_viewer()
    settle()
    dock, going, reports = dock_of(viewer), threading.Event(), []

    def work(progress):
        going.wait(60)
        reports.append("began")
        progress(1, 2)
        reports.append("went on")

    dock.feedback.at_length("Applying", work, reports.append, dock.state.picture)
    viewer.close()
    settle()
    going.set()
    settle(lambda: reports and not any(each.name == "chromacut-task" for each in threading.enumerate()))
    assert reports == ["began"]
