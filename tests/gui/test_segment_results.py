"""Checking, cleaning up, applying, following and exporting a result."""

import threading

import numpy as np
import pandas as pd
import pytest
import tifffile
from driving import choose, press, put_strokes, settle
from PIL import Image

import chromacut as cc
from chromacut.napari.arrays import LazyFrames
from chromacut.napari.results import ModelResult


@pytest.fixture
def stack(stripes):
    return np.stack([np.roll(stripes, shift, axis=1) for shift in range(6)])


@pytest.fixture
def marked_stack(viewer, dock, stack, stripe_strokes):
    viewer.add_image(stack, name="stack")
    viewer.dims.set_point(0, 0)
    put_strokes(dock, stripe_strokes, 0)
    return dock


@pytest.fixture
def held_job(viewer, dock, stack, stripe_strokes):
    """Starts Apply on a stack whose frame 3 is slow. Calling the fixture lets that frame through."""
    reached, release = threading.Event(), threading.Event()

    def read(index):
        if index == 3:
            reached.set()
            release.wait()
        return stack[index % 6]

    viewer.add_image(LazyFrames(read, (500,), stack.shape[1:], np.uint8), name="slow")
    viewer.dims.set_point(0, 0)
    put_strokes(dock, stripe_strokes, 0)
    dock.apply.button.click()
    settle(reached.is_set)

    def finish():
        release.set()
        settle(lambda: "chromacut-task" not in [thread.name for thread in threading.enumerate()])
        settle()

    yield finish
    finish()


def test_applying_to_a_range_gives_editable_labels(viewer, marked_stack, stack):
    dock, expected = marked_stack, marked_stack.state.model.predict(stack)
    dock.apply.range.first.setValue(1)
    dock.apply.range.last.setValue(3)
    assert dock.apply.button.text() == "Apply to 3 frames"
    press(dock.apply.button)
    applied = viewer.layers.selection.active
    expected[[0, 4, 5]] = 0
    assert np.array_equal(applied.data[:], expected)
    assert not dock.state.live.layer.visible

    applied.paint((2, 3, 3), 9)
    press(dock.apply.button)
    assert viewer.layers.selection.active is not applied
    assert applied.data[2, 3, 3] == 9

    dock.marking.mark(0)
    viewer.layers.selection.active.paint((0, 35, 5), 1)
    settle()
    assert dock.state.live.layer.visible


def test_cancel_keeps_nothing(viewer, dock, held_job):
    before = list(viewer.layers)
    assert not dock.apply.button.isEnabled()
    dock.feedback.progress.cancel_button.click()
    held_job()
    assert list(viewer.layers) == before
    assert "Cancelled" in dock.status.text
    assert dock.apply.button.isEnabled()


@pytest.mark.parametrize("name", ["slow", "seeds (slow)", "result (slow)"])
def test_deleting_a_layer_in_mid_run_is_harmless(viewer, dock, held_job, name):
    viewer.layers.remove(name)
    settle(lambda: name != "slow" or dock.state.picture is None)
    held_job()
    assert ("labels (slow)" in viewer.layers) == (name != "slow")
    assert dock.status.level == "hint"


def test_a_deleted_result_comes_back_with_the_next_stroke(viewer, marked):
    viewer.layers.remove(marked.state.live.layer)
    viewer.layers["seeds (stripes)"].paint((30, 30), 2)
    settle()
    assert marked.state.live.layer.data[30, 30] == 2


def test_scores_and_uncertainty_follow_the_frame_and_the_class(viewer, marked_stack, stack):
    dock, model = marked_stack, marked_stack.state.model
    brush = viewer.layers.selection.active
    press(dock.check.scores.box)
    press(dock.check.uncertainty.box)
    viewer.dims.set_point(0, 4)
    dock.marking.mark(0)
    settle()
    assert np.array_equal(viewer.layers["scores (stack)"]._slice.image.raw, model.scores(stack[4])[0])
    assert np.array_equal(viewer.layers["uncertainty (stack)"]._slice.image.raw, model.uncertainty(stack[4]))
    assert viewer.layers.selection.active is brush is viewer.layers[-1]

    viewer.layers.remove("scores (stack)")
    press(dock.check.uncertainty.box)
    assert not dock.check.scores.box.isChecked()
    assert len(viewer.layers) == 3


def test_overlays_are_never_computed_on_the_gui_thread(viewer, marked_stack, monkeypatch):
    threads, uncertainty = set(), ModelResult.uncertainty
    monkeypatch.setattr(
        ModelResult,
        "uncertainty",
        lambda *given: threads.add(threading.current_thread()) or uncertainty(*given),
    )
    press(marked_stack.check.uncertainty.box)
    viewer.dims.set_point(0, 1)
    settle()
    assert threads and threading.main_thread() not in threads


def test_classes_of_one_colour_are_pointed_out(marked, stripe_strokes):
    stripe_strokes[22:38, 25:35] = 3
    put_strokes(marked, stripe_strokes)
    assert "Object and Class 3 cannot be told apart" in marked.status.text


def test_a_frame_that_fits_badly_is_pointed_out(viewer, dock, stripes, stripe_strokes):
    viewer.add_image(np.stack([stripes, 255 - stripes]))
    viewer.dims.set_point(0, 0)
    put_strokes(dock, stripe_strokes, 0)
    assert dock.check.fit.text().endswith("100%")
    viewer.dims.set_point(0, 1)
    settle()
    assert "new to the model" in dock.status.text
    viewer.dims.set_point(0, 0)
    settle()
    assert dock.status.level == "hint"


def test_the_result_is_scored_against_a_truth_layer(viewer, marked):
    truth = np.zeros((40, 60), np.uint8)
    truth[:, 10:30] = 255
    viewer.add_labels(truth, name="truth")
    settle()
    choose(marked.check.truth, "truth")
    found = marked.state.live.layer.data > 0
    hits = (found & (truth > 0)).sum()
    figures = hits / (found | (truth > 0)).sum(), hits / found.sum(), hits / 800
    assert marked.check.figures.text() == "Object: IoU {:.2f}, precision {:.2f}, recall {:.2f}".format(
        *figures
    )


def test_clean_up_and_the_region_are_part_of_the_model(viewer, marked):
    press(marked.cleanup.draw_button)
    region = viewer.layers.selection.active
    region.add_rectangles(np.array([(10, 0), (19, 59)]))
    settle()
    assert np.flatnonzero(marked.state.live.layer.data[:, 30]).tolist() == list(range(10, 20))
    assert len(marked.state.model.settings.roi) == 1

    marked.cleanup.form.controls["min_size"].setValue(400)
    settle()
    assert not marked.state.live.layer.data.any()
    viewer.layers.remove(region)
    settle()
    assert marked.state.live.layer.data[:, 30].all()


def test_only_the_marked_object_of_a_still(viewer, dock, stripes, stripe_strokes):
    image, strokes = np.hstack([stripes, stripes]), np.hstack([stripe_strokes, 0 * stripe_strokes])
    viewer.add_image(image)
    put_strokes(dock, strokes)
    assert dock.state.live.layer.data[20, [30, 90]].tolist() == [2, 2]
    press(dock.start.only_marked)
    assert dock.state.live.layer.data[20, [30, 90]].tolist() == [2, 0]
    assert np.array_equal(dock.state.live.layer.data, cc.segment(image, strokes, only_marked=True))
    assert not dock.files.save_model_button.isEnabled()


def test_marked_objects_are_followed_through_a_stack(viewer, marked_stack, stack, stripe_strokes):
    dock = marked_stack
    viewer.dims.set_point(0, 4)
    press(dock.start.only_marked)
    expected = np.stack(list(cc.track(stack, stripe_strokes)))
    assert np.array_equal(dock.state.live.layer._slice.image.raw, expected[4])

    later = np.zeros((40, 60), np.uint8)
    later[10:30, 50:54] = 3
    put_strokes(dock, later, 3)
    press(dock.apply.button)
    expected = np.stack(list(cc.track(stack, {0: stripe_strokes, 3: later})))
    assert np.array_equal(viewer.layers.selection.active.data[:], expected)


def test_exports_hold_the_edits_made_by_hand(viewer, marked_stack, stack, answer, tmp_path):
    dock = marked_stack
    answer(*(tmp_path / name for name in ("live.tif", "edited.tif", "table.csv", "overlay.mp4")))
    press(dock.export.buttons["labels"])
    assert np.array_equal(tifffile.imread(tmp_path / "live.tif"), dock.state.model.predict(stack))

    press(dock.apply.button)
    applied = viewer.layers.selection.active
    applied.paint((2, 20, 8), 5)
    for button in dock.export.buttons.values():
        press(button)
    assert np.array_equal(tifffile.imread(tmp_path / "edited.tif"), applied.data[:])
    assert pd.read_csv(tmp_path / "table.csv").query("`class` == 5").frame.tolist() == [2]
    assert len(cc.read_video(tmp_path / "overlay.mp4")) == 6


def test_a_batch_reports_its_bad_file_and_replaces_nothing(marked, stripes, answer, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for name in ("1.png", "2.png"):
        Image.fromarray(stripes).save(photos / name)
    (photos / "3.png").write_text("not a picture")
    answer(photos, tmp_path, [photos / "1.png"], tmp_path, [photos / "3.png"], tmp_path)
    press(marked.batch.folder_button)
    assert marked.batch.failures.text().startswith("3.png")
    labels = sorted((tmp_path / "chromacut results" / "labels").iterdir())
    assert len(labels) == 2
    assert np.array_equal(tifffile.imread(labels[1]), marked.state.model.predict(stripes))

    press(marked.batch.files_button)
    assert (tmp_path / "chromacut results 2" / "objects.csv").exists()
    press(marked.batch.files_button)
    assert marked.status.level == "error"
    assert not (tmp_path / "chromacut results 3").exists()
