"""The plugin's manifest, reader, writer, lazy arrays and jobs."""

import threading
from pathlib import Path

import numpy as np
import pytest
import tifffile
from driving import settle
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from npe2 import PluginManifest
from npe2.manifest.utils import import_python_name
from qtpy.QtCore import QEvent, QObject

from chromacut.errors import ChromacutError
from chromacut.io import VIDEO_SUFFIXES, Video
from chromacut.napari.arrays import LazyFrames, PaintedFrames
from chromacut.napari.jobs import Worker
from chromacut.napari.reader import read_layer_data
from chromacut.stacks import Outputs, export

SHAPE = (2, 3, 4, 5)


def test_the_manifest_names_what_exists():
    contributions = PluginManifest.from_file(Path(__file__).parents[2] / "napari.yaml").contributions
    assert all(callable(import_python_name(command.python_name)) for command in contributions.commands)
    assert set(contributions.readers[0].filename_patterns) == {f"*{suffix}" for suffix in VIDEO_SUFFIXES}


@pytest.mark.parametrize("key", ["photograph", "tissue", "clip"])
def test_samples_open_in_colour(viewer, key):
    (layer,) = viewer.open_sample("napari-chromacut", key)
    assert layer.rgb


def test_the_reader_is_lazy(viewer, stripes, tmp_path):
    frames = np.stack([stripes] * 5)
    export(frames, np.zeros((5, 40, 60), np.uint8), Outputs(overlay=tmp_path / "a clip.MP4"))
    (layer,) = viewer.open(tmp_path / "a clip.MP4", plugin="napari-chromacut")
    assert isinstance(layer.data, Video)
    assert (layer.name, layer.ndim) == ("a clip", 3)


def test_a_slide_with_no_pyramid_is_given_one(stripes, tmp_path, monkeypatch):
    for name in ("images.frame.WHOLE_PIXELS", "napari.picture.REDUCED_PIXELS", "io.stored.EAGER_BYTES"):
        monkeypatch.setattr(f"chromacut.{name}", 200)
    tifffile.imwrite(tmp_path / "slide.tif", stripes, tile=(16, 16))
    levels, _, _ = read_layer_data(tmp_path / "slide.tif")
    for level, step in zip(levels, (1, 2, 4), strict=True):
        np.testing.assert_array_equal(level, stripes[::step, ::step])


def test_the_writer_keeps_the_type_of_lazy_labels(viewer, tmp_path):
    labels = np.arange(60, dtype=np.uint8).reshape(5, 3, 4)
    layer = viewer.add_labels(LazyFrames(labels.__getitem__, (5,), (3, 4), np.uint8))
    layer.save(str(tmp_path / "labels.tif"), plugin="napari-chromacut")
    saved = tifffile.imread(tmp_path / "labels.tif")
    assert saved.dtype == np.uint8
    assert np.array_equal(saved, labels)


def test_3d_and_rolled_views_of_a_long_video_read_nothing(viewer, state, stripes):
    read = set()
    video = viewer.add_image(LazyFrames(lambda i: read.add(i) or stripes, (10**5,), stripes.shape, np.uint8))
    settle()
    read.clear()
    viewer.dims.ndisplay = 3
    viewer.dims.roll()
    assert viewer.dims.displayed == (1, 2)
    assert len(read) <= 1
    viewer.dims.transpose()
    assert viewer.dims.displayed == (2, 1)
    video.visible = False
    viewer.dims.ndisplay = 3
    assert viewer.dims.ndisplay == 3


@given(st.lists(arrays.basic_indices(SHAPE, allow_newaxis=False), min_size=1, max_size=4))
def test_painted_frames_behave_like_an_array(keys):
    painted, plain = PaintedFrames(SHAPE[:2], SHAPE[2:], np.uint8), np.zeros(SHAPE, np.uint8)
    for number, key in enumerate(keys):
        values = np.random.default_rng(number).integers(0, 9, np.shape(plain[key]))
        painted[key] = plain[key] = values
        assert np.array_equal(painted[key], plain[key])
    assert np.array_equal(painted, plain)


def test_painted_frames_take_lists_of_pixels():
    painted, pixels = (
        PaintedFrames((9,), (4, 5), np.uint8),
        (np.array([1, 7]), np.array([0, 3]), np.array([2, 2])),
    )
    painted[pixels] = np.array([5, 6])
    assert painted[pixels].tolist() == [5, 6]
    assert painted.edits == {1: 1, 7: 1}


def test_only_the_latest_answer_arrives():
    owner, answers, release = QObject(), [], threading.Event()
    worker = Worker(owner, answers.append)
    worker.submit(release.wait, answers.append)
    worker.submit(lambda: "skipped", answers.append)
    worker.submit(threading.current_thread, answers.append)
    release.set()
    settle()
    assert len(answers) == 1
    assert answers[0] is not threading.main_thread()


def test_an_error_arrives_as_a_sentence():
    def fail():
        raise ChromacutError("Do this instead.")

    owner, messages = QObject(), []
    Worker(owner, messages.append).submit(fail, print)
    settle()
    assert messages == ["Do this instead."]


def test_nothing_reaches_a_deleted_owner(qapp):
    owner, answers, release = QObject(), [], threading.Event()
    job = Worker(owner, answers.append).submit(release.wait, answers.append)
    owner.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    release.set()
    job.result()
    settle()
    assert answers == []
