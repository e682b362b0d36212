"""Seeds from the user's own layers, wherever they lie, and images in the forms that people have."""

import dask.array as da
import numpy as np
import pytest
import xarray as xr
import zarr
from driving import choose, press, put_strokes, settle
from PIL import Image

import chromacut as cc
from chromacut.napari import layers

TRANSFORM = {"scale": (2, 0.5), "translate": (30, -7), "rotate": 25, "shear": [0.2]}


def use(dock, layer):
    settle()
    choose(dock.layers.choice, layer.name)
    return dock.layers.entries[-1]


def marked_pixels(dock):
    (record,) = dock.state.seeds.records
    return dict(zip(map(tuple, record.positions.tolist()), record.classes.tolist(), strict=True))


def test_own_layers_lie_exactly_over_a_transformed_image(viewer, dock, stripes, stripe_strokes):
    image = viewer.add_image(stripes, affine=[[1, 0.1, 3], [0, 1, 4], [0, 0, 1]], **TRANSFORM)
    brush = put_strokes(dock, stripe_strokes)
    image.translate = (5, 5)
    settle()
    assert np.allclose((layers.to_world(image) @ [7, 9, 1])[:2], image.data_to_world((7, 9)))
    for layer in (brush, dock.state.live.layer):
        assert np.allclose(layer.data_to_world((7, 9)), image.data_to_world((7, 9)))
    assert np.array_equal(dock.state.live.layer.data, cc.segment(stripes, stripe_strokes))


def test_points_are_read_through_both_transforms(viewer, dock, stripes):
    image = viewer.add_image(stripes, **TRANSFORM)
    wanted = {(20, 10): 0, (21, 30): 2, (5, 50): 3}
    world = np.array([image.data_to_world(pixel) for pixel in [*wanted, (500, 500)]])
    points = viewer.add_points(
        (world - 4) / 3, scale=(3, 3), translate=(4, 4), features={"label": [1.0, 2.0, 3.0, 2.0]}
    )
    use(dock, points)
    assert marked_pixels(dock) == wanted


def test_a_column_may_hold_names_or_one_layer_be_one_class(viewer, dock, stripes):
    viewer.add_image(stripes)
    features = {"kind": ["background", "Moss", "object", None]}
    entry = use(dock, viewer.add_points([(1, 10), (1, 50), (1, 30), (9, 9)], features=features))
    assert set(marked_pixels(dock).values()) == {2}
    choose(entry.classes, "From the column kind")
    assert marked_pixels(dock) == {(1, 10): 0, (1, 50): 3, (1, 30): 2}
    assert dock.state.classes.names[3] == "Moss"
    press(dock.layers.entries[0].drop_button)
    assert not len(dock.state.seeds)


@pytest.mark.parametrize("kind", ["rectangle", "ellipse", "polygon", "line", "path"])
def test_shapes_agree_with_the_api(viewer, dock, stripes, kind):
    viewer.add_image(stripes)
    vertices = np.array([(4, 24), (4, 36), (30, 36), (30, 24)])[: 2 if kind == "line" else 4]
    use(dock, viewer.add_shapes([vertices / 2], shape_type=kind, edge_width=2.5, scale=(2, 2)))
    (expected,) = cc.Seeds.from_shapes(stripes, [vertices], 2, kind, edge_width=5).records
    assert set(marked_pixels(dock)) == set(map(tuple, expected.positions.tolist()))


def test_scaled_and_moved_labels_are_resampled(viewer, dock, stripes):
    viewer.add_image(stripes)
    small = np.zeros((5, 5), np.uint8)
    small[1, 2] = 2
    use(dock, viewer.add_labels(small, scale=(3, 3), translate=(10, 24)))
    assert set(marked_pixels(dock)) == {(row, col) for row in (12, 13, 14) for col in (29, 30, 31)}


def test_labels_of_another_size_are_refused_and_nothing_is_lost(viewer, marked):
    wrong = viewer.add_labels(np.full((30, 30), 2, np.uint8))
    entry = use(marked, wrong)
    assert "30 x 30" in marked.status.text
    assert marked.status.level == "error"
    press(entry.drop_button)
    assert marked.state.model is not None
    assert wrong in viewer.layers


def test_a_flat_layer_over_a_stack_is_read_on_the_frame_shown(viewer, dock, stripes, stripe_strokes):
    viewer.add_image(np.stack([stripes, stripes[..., ::-1], stripes // 2]), scale=(5, 1, 1))
    viewer.dims.set_point(0, 10)
    entry = use(dock, viewer.add_labels(stripe_strokes))
    assert entry.frame.value() == 2
    entry.frame.setValue(1)
    settle()
    expected = cc.Seeds.from_labels(stripes[..., ::-1], stripe_strokes)
    assert np.array_equal(dock.state.seeds.colors, expected.colors)


@pytest.mark.parametrize("value", [True, 1, 255, 1000])
def test_complete_masks(viewer, dock, stripes, value):
    viewer.add_image(stripes)
    mask = np.zeros((40, 60), bool if value is True else np.uint16)
    mask[:, 20:40] = value
    entry = use(dock, viewer.add_labels(mask))
    assert entry.complete.isChecked() == (value is True)
    if value is not True:
        assert value != 1 or "0 is background" in dock.status.text
        press(entry.complete)
    assert np.array_equal(dock.state.live.layer.data, cc.segment(stripes, mask, background=0))


def test_strokes_correct_a_complete_mask(viewer, dock, stripes):
    viewer.add_image(stripes)
    mask = np.zeros((40, 60), bool)
    mask[:, 20:] = True
    choose(use(dock, viewer.add_labels(mask)).classes, "All Object")
    strokes = np.zeros((40, 60), np.uint8)
    strokes[:, 40:] = 1
    put_strokes(dock, strokes)
    assert np.bincount(dock.state.seeds.classes).tolist() == [1600, 0, 800]


def test_a_mask_is_opened_from_a_file(viewer, dock, stripes, stripe_strokes, answer, tmp_path):
    viewer.add_image(stripes, scale=(2, 2))
    settle()
    palette = Image.fromarray(stripe_strokes)
    palette.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0])
    palette.save(tmp_path / "é strokes.PNG")
    answer(tmp_path / "é strokes.PNG")
    choose(dock.layers.choice, "From a file")
    assert np.array_equal(dock.state.live.layer.data, cc.segment(stripes, stripe_strokes))


def test_painting_on_a_lazy_stack_of_the_users(viewer, dock, stripes, stripe_strokes):
    viewer.add_image(np.stack([stripes] * 5))
    data = zarr.zeros((5, 40, 60), chunks=(1, 40, 60), dtype=np.uint8)
    data[4] = stripe_strokes
    layer = viewer.add_labels(data)
    use(dock, layer)
    viewer.dims.set_point(0, 1)
    layer.paint((1, 30, 50), 3)
    settle()
    assert dock.state.trained.frames == (1, 4)
    viewer.dims.set_point(0, 3)
    layer.undo()
    settle()
    assert dock.state.trained.frames == (4,)


FORMS = {
    "RGBA": lambda image: np.dstack([image, np.full(image.shape[:2], 255, np.uint8)]),
    "16-bit": lambda image: image.astype(np.uint16) * 257,
    "12-bit": lambda image: (image * (4095 / 255)).round().astype(np.uint16),
    "big-endian": lambda image: (image.astype(np.uint16) * 257).astype(">u2"),
    "floats to 255": lambda image: image.astype(np.float32),
    "floats to 1": lambda image: image / 255,
    "dask": da.from_array,
    "zarr": zarr.array,
    "xarray": xr.DataArray,
    "multiscale": lambda image: [image, image[::2, ::2]],
    "channel-first": lambda image: np.moveaxis(image, 2, 0),
    "lazy channel-first": lambda image: zarr.array(np.moveaxis(image, 2, 0)),
}


@pytest.mark.parametrize("form", FORMS)
def test_images_as_people_have_them(viewer, dock, stripes, stripe_strokes, form):
    viewer.add_image(FORMS[form](stripes))
    put_strokes(dock, stripe_strokes)
    assert np.array_equal(dock.state.live.layer.data, cc.segment(stripes, stripe_strokes))


def test_a_tiny_image_that_napari_takes_for_a_stack(viewer, dock, stripes, stripe_strokes):
    viewer.add_image(stripes[:20])
    put_strokes(dock, stripe_strokes[:20])
    assert np.array_equal(dock.state.live.layer.data, cc.segment(stripes[:20], stripe_strokes[:20]))


def test_three_channel_layers(viewer, dock, stripes, stripe_strokes):
    viewer.add_image(stripes[..., ::-1], channel_axis=2, colormap=["blue", "green", "red"], scale=(2, 3))
    settle()
    assert "red, green and blue" in dock.status.text
    press(dock.image.channels.combine_button)
    assert np.array_equal(np.asarray(dock.state.picture.layer.data), stripes)
    put_strokes(dock, stripe_strokes)
    assert np.array_equal(dock.state.live.layer.data, cc.segment(stripes, stripe_strokes))
    assert dock.state.live.layer.scale.tolist() == [2, 3]


def test_two_axes_of_three_are_left_to_the_user(viewer, dock, stripes):
    viewer.add_image(np.stack([np.moveaxis(stripes, 2, 0)] * 3))
    settle()
    assert dock.state.picture is None
    choose(dock.image.choice, "Image: colours along axis 1")
    assert np.array_equal(dock.state.picture.layer.data[2], stripes)


def test_a_grey_image_is_explained(viewer, dock, stripes):
    viewer.add_image(stripes[..., 0])
    settle()
    assert "Open an RGB image" in dock.status.text
    assert len(viewer.layers) == 1


def test_cmyk_that_napari_misread_is_opened_again(viewer, dock, stripes, tmp_path):
    Image.fromarray(stripes).convert("CMYK").save(tmp_path / "print.jpg", quality=98)
    viewer.open(tmp_path / "print.jpg")
    settle()
    assert np.abs(dock.state.picture.layer.data - stripes.astype(int)).mean() < 6


def test_extra_leading_axes(viewer, dock, stripes, stripe_strokes):
    stack = np.stack([np.roll(stripes, shift, axis=1) for shift in range(6)]).reshape(2, 3, 40, 60, 3)
    viewer.add_image(stack)
    viewer.dims.set_point((0, 1), (1, 1))
    put_strokes(dock, stripe_strokes, (0, 0)).paint((1, 1, 30, 32), 2)
    settle()
    assert dock.state.trained.frames == (0, 4)
    expected = dock.state.model.predict(stack)
    assert np.array_equal(dock.state.live.layer._slice.image.raw, expected[1, 1])
    press(dock.apply.button)
    assert np.array_equal(viewer.layers.selection.active.data[:], expected)


def test_the_white_level_can_be_given(viewer, dock, stripes, stripe_strokes):
    viewer.add_image(stripes.astype(np.uint16) * 4)
    put_strokes(dock, stripe_strokes)
    dock.reading.white_level.setValue(1020)
    settle()
    assert np.allclose(dock.state.seeds.colors, cc.Seeds.from_labels(stripes, stripe_strokes).colors)


@pytest.mark.parametrize("multiscale", [False, True])
def test_a_huge_image_is_previewed_small_and_applied_in_full(viewer, dock, stripes, monkeypatch, multiscale):
    for name, pixels in [
        ("picture.MAX_LIVE_PIXELS", 10**4),
        ("picture.REDUCED_PIXELS", 2400),
    ]:
        monkeypatch.setattr(f"chromacut.napari.{name}", pixels)
    slide = stripes.repeat(4, axis=0).repeat(4, axis=1)
    image = viewer.add_image([slide, slide[::2, ::2]] if multiscale else slide, **TRANSFORM)
    use(dock, viewer.add_points([(9, 40), (9, 120), (9, 200)], features={"class": [1, 2, 1]}, **TRANSFORM))
    preview = dock.state.live.layer
    assert preview.data.shape == (40, 60)
    assert np.allclose(preview.data_to_world((-0.5, 59.5)), image.data_to_world((-0.5, 239.5)))
    press(dock.apply.button)
    levels, expected = viewer.layers.selection.active.data, dock.state.model.predict(slide)
    assert np.array_equal(levels[0][:], expected)
    assert np.array_equal(levels[2][:], expected[::4, ::4])
    assert (expected[:, 85:155] == 2).all()
