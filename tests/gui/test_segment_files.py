"""Models and saved work, written and read through the dock."""

import json
import zipfile

import numpy as np
import pytest
from driving import choose, press, put_strokes, settle
from napari.components import ViewerModel
from napari.layers import Labels, Points
from PIL import Image
from scenes import SAVED

import chromacut as cc
from chromacut.errors import ChromacutError
from chromacut.napari import saved_work
from chromacut.napari.docks.segment import SegmentDock


@pytest.fixture
def next_day(qtbot):
    dock = SegmentDock(ViewerModel())
    qtbot.addWidget(dock)
    return dock


@pytest.fixture
def work_file(marked, answer, tmp_path):
    press(marked.marking.tool_buttons["points"])
    marked.marking.tools.layer(Points).add((30, 30))
    answer(tmp_path / "a.chromacut-work")
    press(marked.files.save_work_button)
    return tmp_path / "a.chromacut-work"


def test_a_saved_model_is_loaded_with_its_settings_and_refined(marked, next_day, stripes, answer, tmp_path):
    marked.state.set_method("fuzzy", space="rg", min_size=5, roi=[[(0, 0), (0, 59), (19, 59), (19, 0)]])
    marked.state.classes.update({2: "Red"})
    settle()
    answer(*[tmp_path / "red.chromacut"] * 2)
    press(marked.files.save_model_button)
    press(next_day.files.load_model_button)
    next_day.state.viewer.add_image(stripes)
    settle()
    assert next_day.state.model.settings == marked.state.model.settings
    assert next_day.cleanup.region.currentText() == "As it was saved"
    assert np.array_equal(next_day.state.live.layer.data, marked.state.live.layer.data)

    strokes = np.zeros((40, 60), np.uint8)
    strokes[2:38, 2:18] = 3
    put_strokes(next_day, strokes)
    refined = cc.load_model(tmp_path / "red.chromacut").refine(cc.Seeds.from_labels(stripes, strokes))
    assert np.array_equal(next_day.state.live.layer.data, refined.predict(stripes))


def test_a_damaged_model_loses_nothing(marked, answer, tmp_path):
    model = marked.state.model
    (tmp_path / "bad.chromacut").write_bytes(b"PK nonsense")
    answer(tmp_path / "bad.chromacut")
    choose(marked.start.choice, "A model file")
    assert "damaged" in marked.status.text
    assert marked.state.model is model
    assert marked.start.choice.currentText() == "My marks alone"


def test_work_is_restored_with_its_image_after_the_folder_has_moved(
    viewer, dock, next_day, stripes, stripe_strokes, answer, tmp_path
):
    folder = tmp_path / "monday"
    (folder / "frames").mkdir(parents=True)
    for number in range(5):
        Image.fromarray(np.roll(stripes, number, axis=0)).save(folder / "frames" / f"{number}.png")
    dock.image.open(folder / "frames")
    put_strokes(dock, stripe_strokes, 3)
    dock.marking.tools.take("shapes")
    viewer.layers.selection.active.add_ellipses(
        np.array([(1, 22, 24), (1, 22, 36), (1, 36, 36), (1, 36, 24)])
    )
    dock.state.marks.add(viewer.add_points([(4, 25)], scale=(2, 2), features={"class": ["Moss"]}), frame=2)
    dock.state.set_start(cc.FuzzySegmenter(space="ab").fit(cc.Seeds.from_labels(stripes, stripe_strokes)))
    dock.state.set_extra_seeds("More", cc.Seeds.from_points(stripes, [(1, 1)], 1))
    dock.state.set_settings(fill_holes=True)
    settle()
    answer(folder / "a.chromacut-work")
    press(dock.files.save_work_button)
    expected = dock.state.live.layer.data[:]

    next_day.files.restore(folder.rename(tmp_path / "tuesday") / "a.chromacut-work")
    settle()
    restored = next_day.state
    assert restored.classes.names == {0: "Background", 2: "Object", 3: "Moss"}
    assert restored.model.settings == dock.state.model.settings
    assert restored.trained.frames == (1, 2, 3)
    assert np.array_equal(restored.seeds.colors, dock.state.seeds.colors)
    assert np.array_equal(restored.live.layer.data[:], expected)
    assert sum(isinstance(layer, Labels) for layer in restored.viewer.layers) == 2
    assert next_day.marking.tools.in_hand == "brush"


def test_restoring_keeps_the_marks_that_it_replaces(viewer, marked, work_file, stripe_strokes):
    earlier = marked.marking.tools.layer(Labels)
    earlier.paint((35, 50), 4)
    marked.files.restore(work_file)
    settle()
    assert earlier in viewer.layers
    assert earlier.data[35, 50] == 4
    assert np.array_equal(marked.marking.tools.layer(Labels).data, stripe_strokes)
    assert marked.state.model.classes_.tolist() == [0, 2]


def test_work_without_its_image_says_which_to_open(next_day, work_file):
    next_day.files.restore(work_file)
    settle()
    assert "done on stripes, of size 40 x 60" in next_day.status.text


def test_work_from_a_newer_version_is_refused(work_file, tmp_path):
    with zipfile.ZipFile(work_file) as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        new.writestr("work.json", json.dumps(json.loads(old.read("work.json")) | {"format": 2}))
    with pytest.raises(ChromacutError, match="newer"):
        saved_work.read(tmp_path / "new")


def test_damaged_work_is_read_correctly_or_refused(work_file, stripe_strokes):
    whole, rng, refused = work_file.read_bytes(), np.random.default_rng(0), 0
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] ^= 1 << rng.integers(8)
        work_file.write_bytes(damaged)
        try:
            assert np.array_equal(saved_work.read(work_file).data[0], stripe_strokes)
        except ChromacutError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.chromacut-work")), ids=lambda path: path.parent.name)
def test_work_from_each_release_is_restored_whole(next_day, path):
    next_day.files.restore(path)
    settle()
    state = next_day.state
    assert (state.classes.object_names, len(list(state.marks))) == ({2: "Suit", 3: "Face"}, 3)
    assert np.sum(state.live.layer.data != cc.read_labels(path.with_suffix(".png"))) <= 3
