import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import SAVED

import chromacut as cc
from chromacut import archive
from chromacut.segmenters import METHODS


@pytest.fixture(scope="module")
def sample(photograph):
    return tuple(array[::4, ::4] for array in photograph)


@pytest.fixture(params=list(METHODS), scope="module")
def model(request, sample):
    options = {
        "min_size": 5,
        "fill_holes": True,
        "roi": [[(0, 0), (127, 0), (127, 99)]],
        "class_names": {2: "é"},
    }
    return METHODS[request.param](**options).fit(cc.Seeds.from_labels(*sample))


@pytest.fixture(scope="module")
def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def rewritten(saved, name, change):
    """The file with one member changed, and checksums that still hold."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(file, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_a_loaded_model_predicts_and_refines_as_the_original(model, sample, tmp_path):
    model.save(tmp_path / "my módel.chromacut")
    loaded = cc.load_model(tmp_path / "my módel.chromacut")
    assert (type(loaded), loaded.settings) == (type(model), model.settings)
    np.testing.assert_array_equal(loaded.scores(sample[0]), model.scores(sample[0]))
    more = cc.Seeds.from_points(sample[0], [(25, 55)], [3])
    np.testing.assert_array_equal(
        loaded.refine(more).predict(sample[0]), model.refine(more).predict(sample[0])
    )


def test_a_file_holds_no_picture(saved):
    (record,) = cc.load_model(io.BytesIO(saved)).seeds_.records
    assert record.positions.size == 0
    assert np.all(np.diff(record.scene[..., 2].ravel()) >= 0)


def test_saving_replaces_a_file_only_when_asked(model, tmp_path):
    path = tmp_path / "model.chromacut"
    path.write_text("precious")
    with pytest.raises(cc.ChromacutError, match="exists"):
        model.save(path)
    assert path.read_text() == "precious"
    model.save(path, overwrite=True)
    assert cc.load_model(path).method == model.method
    assert list(tmp_path.iterdir()) == [path]


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_a_damaged_file_loads_correctly_or_is_refused(model, saved, sample, seed):
    rng, data = np.random.default_rng(seed), bytearray(saved)
    # The directory at the end has no checksum, so it gets half of the blows.
    place = rng.integers(len(data) - 1200 if seed % 2 else 0, len(data))
    if seed % 7 == 0:
        del data[place : place + rng.integers(1, 2000)]
    else:
        data[place] ^= 1 << rng.integers(8)
    try:
        loaded = cc.load_model(io.BytesIO(data))
    except cc.ChromacutError as error:
        assert "damaged" in str(error)
    else:
        np.testing.assert_array_equal(loaded.predict(sample[0]), model.predict(sample[0]))


def test_arrays_of_the_wrong_shape_or_of_objects_are_refused(model, saved):
    for name in model.learned_:
        for array in (np.zeros((2, 1, 1, 1, 1, 1), np.float32), np.array([print], object)):
            with pytest.raises(cc.ChromacutError, match="damaged"):
                cc.load_model(rewritten(saved, f"learned/{name}.npy", lambda _, array=array: npy(array)))


def test_a_newer_file_says_to_upgrade(saved):
    newer = rewritten(saved, "model.json", lambda text: json.dumps(json.loads(text) | {"format": 99}))
    with pytest.raises(cc.ChromacutError, match=r"newer.*Upgrade"):
        cc.load_model(newer)


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MODEL_BYTES", len(saved))
    with pytest.raises(cc.ChromacutError, match="limit"):
        cc.load_model(io.BytesIO(saved))


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.chromacut")), ids=lambda path: path.stem)
def test_a_model_from_each_release_opens_whole_and_gives_the_same_labels(path):
    model, image = cc.load_model(path), cc.read_image(path.with_name("image.png"))
    assert (model.method, model.settings.class_names) == (path.stem, {2: "suit", 3: "visage é"})
    # Another processor may round a tie the other way.
    assert np.sum(model.predict(image) != cc.read_labels(path.with_suffix(".png"))) <= 3
    assert model.refine(cc.Seeds.from_points(image, [(5, 5)], 4)).classes_.tolist() == [0, 2, 3, 4]
