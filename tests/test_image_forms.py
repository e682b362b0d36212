"""Images as people have them give the labels of the clean image."""

import dask.array as da
import numpy as np
import pytest
import xarray as xr
import zarr
from PIL import Image

import chromacut as cc
from chromacut.segmenters import METHODS

FORMS = {
    "RGBA": lambda image: np.dstack([image, np.full(image.shape[:2], 255, np.uint8)]),
    "16 bits": lambda image: image * np.uint16(257),
    "12 bits": lambda image: np.rint(image * (4095 / 255)).astype(np.uint16),
    "shifted to 12 bits": lambda image: image.astype(np.uint16) << 4,
    "shifted to 16 bits": lambda image: image.astype(np.uint16) << 8,
    "8 bits in uint16": lambda image: image.astype(np.uint16),
    "big-endian": lambda image: (image * np.uint16(257)).astype(">u2"),
    "floats to 1": lambda image: image / 255,
    "floats to 255": lambda image: image.astype(np.float32),
    "float16": lambda image: image.astype(np.float16),
    "int64": lambda image: image.astype(np.int64),
    "channel first": lambda image: np.ascontiguousarray(image.transpose(2, 0, 1)),
    "Fortran order": np.asfortranarray,
    "reversed view": lambda image: image[..., ::-1].copy()[..., ::-1],
    "dask": lambda image: da.from_array(image, chunks=100),
    "zarr": zarr.array,
    "xarray": lambda image: xr.DataArray(image.transpose(0, 2, 1), dims=("y", "band", "x")),
    "multiscale": lambda image: [image, image[::2, ::2]],
    "three channels": lambda image: list(image.transpose(2, 0, 1)),
    "Pillow": Image.fromarray,
    "leading axes": lambda image: image[None, None],
}


@pytest.fixture(scope="module")
def sample(photograph):
    return tuple(np.ascontiguousarray(array[::2, :400:2]) for array in photograph)


@pytest.fixture(params=list(METHODS), scope="module")
def model(request, sample):
    return METHODS[request.param]().fit(cc.Seeds.from_labels(*sample))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_labels(model, sample, form):
    clean, strokes = sample
    image, expected = FORMS[form](clean), model.predict(clean)
    np.testing.assert_array_equal(model.predict(image).squeeze(), expected)
    trained = type(model)().fit(cc.Seeds.from_labels(image, strokes))
    np.testing.assert_array_equal(trained.predict(image).squeeze(), expected)


@pytest.mark.parametrize("count", [3, 4])
def test_a_stack_of_three_or_four_frames_is_a_stack(model, sample, count):
    expected = model.predict(sample[0])
    np.testing.assert_array_equal(model.predict(np.stack([sample[0]] * count)), [expected] * count)


def test_transparent_and_nan_pixels_are_background(model, sample):
    clean, strokes = sample
    gaps = np.zeros(clean.shape[:2], bool)
    gaps[160:170, 40:50] = gaps[::37, ::41] = True
    expected = model.predict(clean) * ~gaps
    for image in (np.dstack([clean, ~gaps * np.uint8(255)]), np.where(gaps[..., None], np.nan, clean / 255)):
        labels = type(model)().fit(cc.Seeds.from_labels(image, strokes)).predict(image)
        assert not labels[gaps].any()
        assert np.mean(labels == expected) > 0.99
    assert not model.predict(np.zeros((9, 9, 4), np.uint8)).any()


def test_a_dark_frame_is_only_dark(sample):
    bright, dark = sample[0] * np.uint16(257), sample[0] * np.uint16(15)
    assert cc.Source(np.stack([dark, bright])).white_level == 65535
    model = cc.FuzzySegmenter(space="RGB").fit(cc.Seeds.from_labels(bright, sample[1]))
    assert not model.predict(dark).any()
    np.testing.assert_array_equal(model.predict(dark, white_level=15 * 255), model.predict(bright))


def test_values_past_the_training_level_get_their_own(sample):
    model = cc.FuzzySegmenter().fit(cc.Seeds.from_labels(sample[0] / 255, sample[1]))
    np.testing.assert_array_equal(model.predict(sample[0] * 1.0), model.predict(sample[0]))


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros((3, 3, 40, 50)), "channel_axis"),
        (np.zeros((4, 40, 50)), "channel_axis"),
        (np.zeros((9, 40, 50)), "grey"),
        (np.zeros((0, 50, 3)), "no colours"),
        (np.full((4, 5, 3), 10**6), "white_level"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6, 3)), "limit"),
        ("photograph.png", "read_image"),
    ],
)
def test_an_unclear_form_gets_a_message(image, message):
    with pytest.raises(cc.ChromacutError, match=message):
        cc.Source(image).frame()


def test_a_result_too_large_to_hold_is_refused(model):
    with pytest.raises(cc.ChromacutError, match="segment_stack"):
        model.predict(np.broadcast_to(np.uint8(0), (100_000, 1080, 1920, 3)))
