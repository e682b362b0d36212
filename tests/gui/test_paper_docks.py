"""The Colour space, Fuzzy model and Colour injection docks."""

import numpy as np
import pytest
from driving import choose, press, put_strokes, settle
from PIL import Image
from qtpy.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QTableView
from skimage.color import rgb2hsv

import chromacut as cc
from chromacut.napari.docks.color_space import ColorSpaceDock
from chromacut.napari.docks.fuzzy import FuzzyDock
from chromacut.napari.docks.injection import InjectionDock
from chromacut.napari.docks.measure import MeasureDock

RED = np.arange(60) // 20 == np.ones((40, 1))


@pytest.mark.parametrize("kind", [ColorSpaceDock, FuzzyDock, InjectionDock, MeasureDock])
def test_a_dock_says_what_is_missing_and_has_tooltips(viewer, opened, stripes, kind):
    dock = opened(kind)
    assert "Segment dock" in dock.status.text
    viewer.add_image(stripes)
    settle()
    assert "Segment dock" in dock.status.text
    for control in (QAbstractButton, QAbstractSpinBox, QComboBox):
        loose = [each for each in dock.findChildren(control) if not isinstance(each.parent(), QTableView)]
        assert all(each.toolTip() for each in loose)


def test_choosing_a_space_changes_the_model_and_its_channels_become_layers(viewer, marked, opened, stripes):
    dock, ranking = opened(ColorSpaceDock), cc.rank_color_spaces(marked.state.seeds)
    cells = dock.table.model()
    assert [cells.index(row, 0).data() for row in range(11)] == ranking.space.tolist()
    dock.table.clicked.emit(cells.index(ranking.space.tolist().index("HS"), 0))
    settle()
    assert marked.state.model.space_ == "HS"
    assert [mark.name for mark in dock.plot.chart.marks] == ["Background", "Object"]
    press(dock.channels_button)
    np.testing.assert_allclose(
        viewer.layers["HS channel S (stripes)"].data, rgb2hsv(stripes)[..., 1], atol=1e-5
    )
    press(dock.switch.button)
    assert marked.state.model.method == "auto"


def test_a_plot_is_saved_as_a_picture(marked, opened, answer, tmp_path):
    dock = opened(ColorSpaceDock)
    answer(tmp_path / "plot.png")
    press(dock.plot.save_button)
    picture = cc.read_image(tmp_path / "plot.png")
    assert picture.shape[1] > 1000 and picture.std() > 0


@pytest.mark.parametrize("space", ["S", "rg", "Lab"])
@pytest.mark.parametrize("variant", ["adaptive", "fixed", "truth", "falsity"])
def test_the_fuzzy_dock_draws_the_model_in_use(marked, opened, stripes, space, variant):
    dock = opened(FuzzyDock)
    choose(dock.form.controls["space"], space)
    choose(dock.form.controls["variant"], variant)
    model = marked.state.model
    assert (model.space_, model.settings.variant) == (space, variant)
    here = next(mark for mark in dock.thresholds.chart.marks if mark.name == "This frame")
    assert here.x[0] == pytest.approx(np.mean(stripes / 255 @ (0.299, 0.587, 0.114)), abs=0.01)
    assert len(here.y) == (2 if variant in ("adaptive", "fixed") else 1)
    is_cut = [
        any(getattr(m, "name", "").startswith("Cut") for m in p.chart.marks)
        for p in (dock.truth, dock.falsity)
    ]
    assert is_cut == [variant != "falsity", variant != "truth"]


def test_a_training_set_of_layers(viewer, dock, opened, stripes):
    for name in ("first", "second"):
        viewer.add_image(stripes, name=name)
    viewer.add_labels(RED.astype(np.uint8) * 255, name="mask")
    training = opened(FuzzyDock).training
    choose(training.image, "first")
    choose(training.labels, "mask")
    press(training.add_button)
    assert dock.state.model is None
    choose(training.reading, "Mask: all but 0")
    press(training.add_button)
    np.testing.assert_array_equal(dock.state.live.layer.data, 2 * RED)
    press(training.remove_buttons["mask on first"])
    assert dock.state.model is None


def test_a_training_set_from_a_folder(viewer, dock, opened, stripes, answer, tmp_path):
    for name in ("1", "15", "lone"):
        Image.fromarray(stripes).save(tmp_path / f"{name}.png")
    for name in ("1", "15"):
        Image.fromarray(RED).save(tmp_path / f"{name}_mask.png")
    viewer.add_image(stripes)
    training = opened(FuzzyDock).training
    choose(training.reading, "Mask: all but 0")
    answer(tmp_path, tmp_path / "15_mask.png")
    press(training.folder_button)
    assert len(dock.state.seeds.records) == 2 and "lone.png has no mask" in training.note.text
    np.testing.assert_array_equal(dock.state.live.layer.data, 2 * RED)


def test_the_injection_dock_agrees_with_the_api(viewer, dock, opened, clip):
    video, strokes = clip
    viewer.add_image(video, name="clip")
    put_strokes(dock, strokes * (strokes < 3), 0)
    injection, found = opened(InjectionDock), cc.find_injection(dock.state.seeds)
    assert injection.table.model().index(1, 1).data() == f"{found.fisher_after:,.2f}"
    press(injection.layer_button)
    expected = 255 * cc.inject(video[7], found.vector, clip=True)
    np.testing.assert_allclose(viewer.layers["injected (clip)"].data[7], expected, atol=0.51)
    press(injection.switch.button)
    assert dock.state.model.method == "injection" and "For this frame" in injection.vector.text()
    assert dock.state.picture.layer.name == "clip"


def test_one_colour_gives_seeds_and_the_mixtures_classes(viewer, dock, opened, stripes):
    viewer.add_image(stripes, name="stripes")
    color = opened(InjectionDock).color
    color.use_color((0.8, 0.2, 0.15))
    settle()
    assert np.mean(dock.state.live.layer.data == 2 * RED) > 0.98
    press(color.layer_button)
    assert len(set(viewer.layers["colour groups (stripes)"].data[20, [10, 30, 50]])) == 3
    press(color.forget_button)
    assert dock.state.model is None
