"""The result follows strokes, points, shapes, undo and the slider, and agrees with the API."""

import numpy as np
import pytest
from driving import choose, press, put_strokes, settle
from napari.layers import Labels, Points, Shapes
from qtpy.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QTreeWidget

import chromacut as cc
from chromacut.napari.arrays import LazyFrames
from chromacut.napari.classes import class_color


def test_a_newcomer_is_led_from_nothing_to_a_result(viewer, dock, stripes):
    assert "Open a colour image" in dock.status.text
    viewer.add_image(stripes)
    settle()
    brush = viewer.layers.selection.active
    assert (brush.mode, brush.selected_label) == ("paint", 2)
    assert "Paint a stroke" in dock.status.text

    brush.paint((20, 30), brush.selected_label)
    settle()
    assert "Background" in dock.status.text
    assert dock.state.live.layer.data[20, 30] == 2

    dock.marking.mark(0)
    for column in (10, 50):
        brush.paint((20, column), brush.selected_label)
    settle()
    assert (dock.state.live.layer.data[:, 22:38] == 2).all()
    assert not dock.state.live.layer.data[:, :18].any()
    assert viewer.layers.selection.active is brush


@pytest.mark.parametrize("method", ["Automatic", "Fuzzy", "Colour injection"])
def test_each_method_agrees_with_the_api(viewer, dock, photograph, method):
    image, strokes = photograph
    viewer.add_image(image)
    put_strokes(dock, strokes)
    choose(dock.method.choice, method)
    expected = type(dock.state.model)().fit(cc.Seeds.from_labels(image, strokes)).predict(image)
    assert dock.state.model.method == {"Aut": "auto", "Fuz": "fuzzy", "Col": "injection"}[method[:3]]
    assert np.array_equal(dock.state.live.layer.data, expected)


def test_controls_come_from_the_settings(marked):
    choose(marked.method.choice, "Fuzzy")
    controls = marked.method.form.controls
    assert set(controls) == {"space", "variant", "smoothing"}
    assert (controls["smoothing"].minimum(), controls["smoothing"].maximum()) == (0, 10)
    choose(controls["space"], "Lab")
    controls["smoothing"].setValue(2)
    settle()
    assert (marked.state.model.space_, marked.state.model.settings.smoothing) == ("Lab", 2)
    marked.state.set_method("fuzzy", space="HS")
    assert controls["space"].currentText() == "HS"


def test_undo_and_redo_are_followed_even_from_another_frame(viewer, dock, clip):
    viewer.add_image(clip[0])
    brush = put_strokes(dock, clip[1], 0)
    viewer.dims.set_point(0, 5)
    brush.paint((5, 10, 10), 4)
    settle()
    assert dock.state.model.classes_.tolist() == [0, 2, 3, 4]
    assert dock.state.trained.frames == (0, 5)
    viewer.dims.set_point(0, 9)
    brush.undo()
    settle()
    assert dock.state.model.classes_.tolist() == [0, 2, 3]
    brush.redo()
    settle()
    assert 4 in dock.state.model.classes_


def test_the_slider_computes_one_frame_and_trains_nothing(viewer, dock, clip):
    video, strokes = clip
    read = []
    viewer.add_image(
        LazyFrames(lambda i: read.append(i) or video[i % 48], (10**5,), video.shape[1:], np.uint8)
    )
    viewer.dims.set_point(0, 0)
    put_strokes(dock, strokes, 0)
    model, result = dock.state.model, dock.state.live.layer
    read.clear()
    viewer.dims.set_point(0, 70_000)
    settle()
    assert set(read) == {70_000}
    assert dock.state.model is model
    assert np.array_equal(result._slice.image.raw, model.predict(video[70_000 % 48]))
    assert np.array_equal(result.data[7], model.predict(video[7]))
    assert not result.editable


def test_points_and_shapes_take_the_current_class(viewer, dock, stripes):
    viewer.add_image(stripes)
    settle()
    press(dock.marking.tool_buttons["points"])
    points = viewer.layers.selection.active
    points.add((20, 30))
    dock.marking.mark(0)
    points.add((20, 10))
    assert points.features["class"].tolist() == [2, 1]
    assert np.allclose(points.face_color, [class_color(2), class_color(0)])

    press(dock.marking.add_button)
    press(dock.marking.tool_buttons["shapes"])
    viewer.layers.selection.active.add_rectangles(np.array([(5, 45), (15, 55)]))
    settle()
    assert np.bincount(dock.state.seeds.classes).tolist() == [1, 0, 1, 121]
    assert dock.state.live.layer.data[30, [10, 30, 50]].tolist() == [0, 2, 3]

    points.features = {"class": [1, 2]}
    settle()
    assert dock.state.live.layer.data[30, [10, 30, 50]].tolist() == [2, 0, 3]


def test_classes_are_named_and_removed(marked, answer):
    marked.marking.class_list.topLevelItem(1).setText(0, "<b>Leaf</b>")
    settle()
    assert marked.state.model.settings.class_names == {2: "<b>Leaf</b>"}

    press(marked.marking.add_button)
    marked.marking.tools.layer(Labels).paint((30, 50), 3)
    settle()
    answer(False, True)
    press(marked.marking.remove_button)
    assert 3 in marked.state.model.classes_
    press(marked.marking.remove_button)
    assert list(marked.state.classes.names) == marked.state.model.classes_.tolist() == [0, 2]


def test_clearing_marks_clears_the_result(marked, answer):
    for tool in ("points", "shapes"):
        press(marked.marking.tool_buttons[tool])
    marked.marking.tools.layer(Points).add((3, 30))
    marked.marking.tools.layer(Shapes).add_rectangles(np.array([(5, 25), (9, 29)]))
    answer(True)
    press(marked.marking.clear_button)
    assert marked.state.model is None
    assert not marked.state.live.layer.data.any()


def test_naparis_label_box_picks_the_class(marked):
    marked.marking.tools.layer(Labels).selected_label = 1
    assert marked.marking.class_list.currentItem().text(0) == "Background"


def test_a_class_above_255_can_be_painted(marked):
    marked.marking.mark(300)
    marked.marking.tools.layer(Labels).paint((30, 50), 300)
    settle()
    assert marked.state.model.classes_.tolist() == [0, 2, 300]


def test_background_alone_gets_advice(viewer, dock, stripes):
    viewer.add_image(stripes)
    put_strokes(dock, np.eye(40, 60, dtype=np.uint8))
    assert "Only background is marked" in dock.status.text
    assert not dock.apply.button.isEnabled()


def test_each_image_keeps_its_own_marks(viewer, marked, stripes):
    first, model = marked.state.picture.layer, marked.state.model
    second = viewer.add_image(stripes[:, ::-1], name="second")
    settle()
    assert marked.state.picture.layer is second
    assert marked.state.model is None

    choose(marked.start.choice, "The model of")
    assert np.array_equal(marked.state.live.layer.data, model.predict(second.data))
    choose(marked.start.choice, "My marks alone")
    choose(marked.image.choice, first.name)
    assert not second.visible
    assert np.array_equal(marked.state.live.layer.data, model.predict(stripes))


def test_strokes_refine_the_skin_model(viewer, dock, photograph):
    image = photograph[0]
    viewer.add_image(image)
    settle()
    choose(dock.start.choice, "The built-in skin")
    skin = cc.load_model("skin")
    assert np.array_equal(dock.state.live.layer.data, skin.predict(image))

    strokes = (photograph[1] == 2).astype(np.uint8)
    put_strokes(dock, strokes)
    refined = skin.refine(cc.Seeds.from_labels(image, strokes))
    assert np.array_equal(dock.state.live.layer.data, refined.predict(image))
    choose(dock.method.choice, "Fuzzy")
    assert dock.start.choice.currentText() == "My marks alone"


def test_extra_seeds_train_too(marked, stripes):
    marked.state.set_extra_seeds("Other images", cc.Seeds.from_points(stripes, [(3, 50)], 7))
    settle()
    assert marked.state.model.classes_.tolist() == [0, 2, 7]
    marked.state.set_extra_seeds("Other images", None)
    settle()
    assert marked.state.model.classes_.tolist() == [0, 2]


def test_every_control_has_a_tooltip(marked):
    choose(marked.method.choice, "Fuzzy")
    controls = marked.findChildren(QAbstractButton)
    for kind in (QComboBox, QAbstractSpinBox, QTreeWidget):
        controls += marked.findChildren(kind)
    assert len(controls) > 40
    assert [control for control in controls if len(control.toolTip()) < 20] == []
