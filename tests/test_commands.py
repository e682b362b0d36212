"""The commands that train, and the command line as a whole."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scenes import iou

import chromacut as cc
from chromacut.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, photograph):
    """Run a command in a folder with the sample photograph; give its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photograph[0]).save("image.png")
    Image.fromarray(photograph[1]).save("strokes.png")
    Image.fromarray((photograph[1] == 2).astype(np.uint8)).save("mask.png")
    Image.fromarray(photograph[0][..., 0]).save("grey.png")

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("", lambda: cc.AutoSegmenter()),
        ("--method fuzzy --space rg --min-size 30", lambda: cc.FuzzySegmenter(space="rg", min_size=30)),
        (
            "--method injection --no-inject --fill-holes",
            lambda: cc.InjectionSegmenter(inject=False, fill_holes=True),
        ),
    ],
)
def test_fit_and_segment_agree_with_the_api(run, photograph, options, model):
    assert run(f"fit image.png strokes.png -o suit.chromacut --name 2=suit {options}")[0] == 0
    assert run("segment suit.chromacut image.png --labels labels.tif")[0] == 0
    expected = model().fit(cc.Seeds.from_labels(*photograph)).predict(photograph[0])
    np.testing.assert_array_equal(tifffile.imread("labels.tif"), expected)
    assert cc.load_model("suit.chromacut").settings.class_names == {2: "suit"}


def test_fit_pools_pairs_of_complete_masks(run):
    assert run("fit image.png mask.png image.png mask.png -o m.chromacut --background 0")[0] == 0
    model = cc.load_model("m.chromacut")
    assert (model.classes_.tolist(), len(model.seeds_.records)) == ([0, 1], 2)


def test_named_points_keep_their_class_from_file_to_file(run, tmp_path, photograph):
    rows = ["0,300,100,Suit", "1,130,225,face", "2,60,340,background"]
    for name, order in (("a.csv", rows), ("b.csv", rows[::-1])):
        (tmp_path / name).write_text("\n".join(["index,axis-0,axis-1,class", *order]))
    assert run("fit image.png a.csv image.png b.csv -o m.chromacut")[0] == 0
    model = cc.load_model("m.chromacut")
    assert model.settings.class_names == {2: "Suit", 3: "face"}
    assert model.predict(photograph[0])[[300, 130], [100, 225]].tolist() == [2, 3]


def test_rank_prints_the_table(run, photograph):
    status, text = run("rank image.png strokes.png")
    spaces = cc.rank_color_spaces(cc.Seeds.from_labels(*photograph)).space.tolist()
    assert status == 0
    assert [line.split()[0] for line in text.splitlines()[1:12]] == spaces


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit image.png -o m", "has no labels"),
        ("fit grey.png strokes.png -o m", "grey"),
        ("fit image.png mask.png -o m", "--background 0"),
        ("fit image.png missing.png -o m", "missing.png"),
        ("fit image.png strokes.png -o grey.png", "exists"),
        ("fit image.png strokes.png -o image.png --overwrite", "is an input"),
        ("fit image.png strokes.png -o m --space rg", "--method fuzzy"),
        ("fit image.png strokes.png -o m --method magic", "auto, fuzzy, injection"),
        ("fit image.png strokes.png -o m --name suit", "2=leaf"),
        ("segment grey.png image.png --labels m.tif", "not a chromacut model"),
        ("gui missing.png", "no file"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(run, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, text = run(line)
    assert status == 1
    assert message in text
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_demo_writes_its_result_when_there_is_no_display(run, monkeypatch, tmp_path):
    monkeypatch.setattr("chromacut.cli.demo.has_display", lambda: False)
    (tmp_path / "chromacut-sample").mkdir()
    assert run("demo")[0] == 0
    labels, truth = tifffile.imread("chromacut-sample-2/labels.tif"), cc.samples.clip_truth()
    assert min(iou(labels == value, truth == value) for value in (2, 3)) > 0.85
    assert cc.read_image("chromacut-sample-2/overlay.png").shape == (*truth.shape[1:], 3)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import chromacut.cli", "numpy numba pydantic"),
        ("import chromacut as cc; [getattr(cc, name) for name in cc.__all__]", "napari qtpy cv2"),
    ],
)
def test_imports_stay_light(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not set(unwanted.split()) & set(loaded)


def test_track_agrees_with_the_api(run):
    video, truth = cc.samples.clip()[0][:8], cc.samples.clip_truth()
    tifffile.imwrite("clip.tif", video)
    Image.fromarray(truth[4]).save("balls.png")
    options = "--at 4 --background 0 --frames 2: --name 3=pink --labels l.tif --table t.csv --overlay o.mp4"
    assert run(f"track clip.tif balls.png {options}")[0] == 0
    expected = list(cc.track(video, {4: truth[4]}, background=0))[2:]
    np.testing.assert_array_equal(tifffile.imread("l.tif"), expected)
    table = pd.read_csv("t.csv")
    assert table["id"].tolist() == [2, 3] * 6
    assert table.area[table.class_name == "pink"].tolist() == [np.sum(each == 3) for each in expected]
    assert len(cc.read_video("o.mp4")) == 6


def test_track_cuts_the_marked_objects_out_of_a_still(run, photograph):
    assert run("track image.png strokes.png --labels l.png")[0] == 0
    np.testing.assert_array_equal(cc.read_labels("l.png"), cc.segment(*photograph, only_marked=True))
