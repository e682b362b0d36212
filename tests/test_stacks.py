import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tifffile
import typer
from PIL import Image
from typer.testing import CliRunner

import chromacut as cc
from chromacut.cli.outputs import parse_frames
from chromacut.cli.segment import segment
from chromacut.errors import ChromacutError
from chromacut.images import frame as frame_module
from chromacut.images import lazy
from chromacut.io import labels as labels_module
from chromacut.io import stored
from chromacut.measuring import class_totals, objects
from chromacut.stacks import Outputs, batch, export, predict_frames, segment_files
from tests.test_writing import contents
from tests.videos import JITTER, draw_frame, patch_model, read_index, write_video


@pytest.fixture(scope="module")
def model():
    return patch_model(class_names={2: "=red", 3: "white"})


@pytest.fixture
def video(tmp_path):
    write_video(tmp_path / "clip.mp4", n=30, times_ms=JITTER)
    return cc.read_video(tmp_path / "clip.mp4")


@pytest.fixture
def photographs(tmp_path):
    (tmp_path / "in").mkdir()
    for number, name in enumerate(["a.png", "a.bmp", "b é.PNG"]):
        Image.fromarray(draw_frame(number + 1)).save(tmp_path / "in" / name)
    return tmp_path / "in"


def all_outputs(folder, labels="labels.tif", overwrite=False):
    return Outputs(*(folder / name for name in (labels, "table.csv", "totals.csv", "overlay.mp4")), overwrite)


def test_lazy_labels_equal_predict_in_any_order(model, video):
    expected, labels = model.predict(np.asarray(video)), cc.segment_stack(model, video)
    assert labels.chunksize == (1, 128, 192)
    for key in np.s_[17, 3, ::-4, :]:
        np.testing.assert_array_equal(labels[key].compute(), expected[key])
    np.testing.assert_array_equal(list(predict_frames(model, video, range(5, 30, 3))), expected[5::3])
    nested = np.moveaxis(video[:6].reshape(2, 3, 128, 192, 3), -1, 0)
    labels = cc.segment_stack(model, cc.Source(nested, channel_axis=0))
    np.testing.assert_array_equal(labels.compute(), expected[:6].reshape(2, 3, 128, 192))


@pytest.mark.parametrize("name", ["labels.tif", "labels.zarr"])
def test_a_video_becomes_labels_tables_and_an_overlay(name, model, video, tmp_path):
    outputs, steps = all_outputs(tmp_path, name), []
    failures = segment_files(
        model, [video.path], outputs, frames=slice(4, 20), progress=lambda *s: steps.append(s)
    )
    assert not failures
    assert steps == [(video.path, done, 16) for done in range(1, 17)]
    labels = model.predict(video)
    np.testing.assert_array_equal(cc.read_labels(outputs.labels), labels[4:20])
    expected = cc.measure(labels, video, frames=range(4, 20), class_names={2: "'=red", 3: "white"})
    for path, table in [(outputs.table, expected), (outputs.totals, class_totals(expected))]:
        written = pd.read_csv(path)
        assert set(written.pop("file")) == {"clip.mp4"}
        pd.testing.assert_frame_equal(written, table, check_dtype=False, rtol=5e-8)
    overlay = cc.read_video(outputs.overlay)
    np.testing.assert_allclose(overlay.times, video.times[4:20] - video.times[4], atol=1e-4)
    change = np.abs(overlay[3].astype(int) - video[7]).max(axis=-1)
    assert np.median(change[labels[7] == 0]) < 5 < 30 < np.median(change[labels[7] > 0])


def test_export_takes_any_iterable_of_labels(video, tmp_path):
    labels = np.zeros(video.shape[:3], np.uint16)
    labels[:, :5, :5] = labels[:, 20:25, :5] = 300
    export(video, iter(labels), all_outputs(tmp_path), by_value=True, scale=2)
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "labels.tif"), labels)
    assert pd.read_csv(tmp_path / "table.csv")[["id", "area"]].values.tolist() == [[300, 200]] * 30
    assert [read_index(frame) for frame in cc.read_video(tmp_path / "overlay.mp4")] == list(range(30))
    with pytest.raises(ChromacutError, match="frame 9"):
        export(video, iter(labels[:9]), Outputs(tmp_path / "short.tif"))
    with pytest.raises(ChromacutError, match="input"):
        export(video, labels, Outputs(overlay=video.path, overwrite=True))


@pytest.mark.parametrize("name", ["labels.tif", "labels.zarr"])
def test_a_slide_is_done_in_tiles_with_the_same_result(name, model, tmp_path, monkeypatch):
    image = draw_frame(1234, 600, 700)
    tifffile.imwrite(tmp_path / "slide.tif", image)
    expected = model.predict(image)
    table = cc.measure(expected, image)
    monkeypatch.setattr(frame_module, "WHOLE_PIXELS", 1000)
    for module in (frame_module, lazy, batch, labels_module):
        monkeypatch.setattr(module, "TILE", 256)
    monkeypatch.setattr(objects, "BAND_ROWS", 100)
    monkeypatch.setattr(stored, "EAGER_BYTES", 0)
    labels = cc.segment_stack(model, cc.read_image(tmp_path / "slide.tif"))
    assert labels.numblocks == (3, 3)
    np.testing.assert_array_equal(labels.compute(), expected)
    outputs, steps = Outputs(tmp_path / name, tmp_path / "table.csv", overlay=tmp_path / "overlay.png"), []
    segment_files(model, [tmp_path / "slide.tif"], outputs, progress=lambda *step: steps.append(step[1:]))
    assert steps == [(done, 9) for done in range(1, 10)]
    np.testing.assert_array_equal(cc.read_labels(outputs.labels), expected)
    np.testing.assert_allclose(pd.read_csv(outputs.table)[table.columns], table, rtol=5e-8)
    np.testing.assert_array_equal(cc.read_image(outputs.overlay)[expected == 0], image[expected == 0])


def test_a_batch_goes_on_past_a_bad_file(model, video, photographs, tmp_path):
    (photographs / "0 broken.jpg").write_bytes(b"nonsense")
    outputs = Outputs(tmp_path / "out", tmp_path / "table.csv", overlay=tmp_path / "out")
    failures = segment_files(model, [photographs, video.path, tmp_path / "absent.png"], outputs)
    assert [failure.path.name for failure in failures] == ["0 broken.jpg", "absent.png"]
    assert pd.read_csv(outputs.table)["file"].unique().tolist() == ["a.bmp", "a.png", "b é.PNG", "clip.mp4"]
    np.testing.assert_array_equal(
        tifffile.imread(tmp_path / "out/a.bmp_labels.tif"), model.predict(draw_frame(2))
    )
    overlays = sorted(path.name for path in (tmp_path / "out").glob("*overlay*"))
    assert overlays == ["a.bmp_overlay.jpg", "a.png_overlay.jpg", "b é_overlay.jpg", "clip_overlay.mp4"]


def test_an_input_that_fails_midway_leaves_no_rows(model, video, tmp_path):
    (tmp_path / "frames").mkdir()
    for number in range(9):
        Image.fromarray(draw_frame(number, 64 if number == 8 else 128)).save(
            tmp_path / f"frames/{number}.png"
        )
    outputs = Outputs(tmp_path / "out/{name}.zarr", tmp_path / "table.csv")
    (failure,) = segment_files(model, [tmp_path / "frames", video.path], outputs, stack=True)
    assert "8.png" in failure.reason
    assert set(pd.read_csv(outputs.table)["file"]) == {"clip.mp4"}
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["clip.zarr"]


def test_numbered_images_are_a_stack_unless_the_outputs_are_named_for_many(model, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(3):
        Image.fromarray(draw_frame(number)).save(tmp_path / f"in/{number}.png")
    segment_files(model, [tmp_path / "in"], Outputs(tmp_path / "all.tif", tmp_path / "table.csv"))
    segment_files(model, [tmp_path / "in"], Outputs(tmp_path / "each"))
    each = [tifffile.imread(tmp_path / f"each/{number}_labels.tif") for number in range(3)]
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "all.tif"), each)
    assert pd.read_csv(tmp_path / "table.csv")["file"].unique().tolist() == [
        "in/0.png",
        "in/1.png",
        "in/2.png",
    ]


def test_bad_outputs_are_refused_and_nothing_changes(model, video, photographs, tmp_path):
    (tmp_path / "link.mp4").hardlink_to(video.path)
    before = contents(tmp_path)
    for inputs, outputs, cause in [
        (video.path, Outputs(), "nothing to write"),
        (video.path, Outputs(tmp_path / "labels.jpg"), "should end in"),
        (video.path, Outputs(table=tmp_path / "a.csv", totals=tmp_path / "a.csv"), "same name"),
        (video.path, Outputs(overlay=tmp_path / "link.mp4", overwrite=True), "is an input"),
        (video.path, Outputs(tmp_path / "a.tif", overlay=tmp_path / "a.png"), "one frame"),
        (photographs, Outputs(tmp_path / "a.tif"), "is one file"),
        (photographs / "a.png", Outputs(photographs / "{name}.png", overwrite=True), "is an input"),
    ]:
        with pytest.raises(ChromacutError, match=cause):
            segment_files(model, [inputs], outputs)
    assert contents(tmp_path) == before


def test_cancelling_leaves_earlier_files_and_nothing_else(model, video, tmp_path):
    def cancel(path, done, total):
        if done == 20:
            raise KeyboardInterrupt

    segment_files(model, [video.path], all_outputs(tmp_path, "labels.zarr"), frames=slice(3))
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        segment_files(model, [video.path], all_outputs(tmp_path, "labels.zarr", True), progress=cancel)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("limit", [300, 3000, 12_000])
@pytest.mark.parametrize(
    "kinds", [["labels"], ["table"], ["overlay"], ["labels", "table", "totals", "overlay"]]
)
def test_a_full_disk_leaves_earlier_files_and_nothing_else(kinds, limit, model, tmp_path):
    resource = pytest.importorskip("resource")
    write_video(tmp_path / "clip.mp4", n=100)
    outputs = Outputs(**{kind: all_outputs(tmp_path).paths[kind] for kind in kinds}, overwrite=True)
    segment_files(model, [tmp_path / "clip.mp4"], outputs, frames=slice(3))
    before, usual = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
    try:
        with pytest.raises(ChromacutError, match="cannot be written"):
            segment_files(model, [tmp_path / "clip.mp4"], outputs)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert contents(tmp_path) == before


def test_a_killed_run_leaves_only_hidden_drafts(model, video, tmp_path):
    model.save(tmp_path / "m.chromacut")
    (tmp_path / "table.csv").write_text("earlier")
    script = """
import os, chromacut as cc
from chromacut.stacks import Outputs, segment_files
outputs = Outputs("labels.zarr", "table.csv", overlay="overlay.mp4", overwrite=True)
die = lambda path, done, total: done < 20 or os._exit(9)
segment_files(cc.load_model("m.chromacut"), ["clip.mp4"], outputs, progress=die)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert (tmp_path / "table.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["clip.mp4", "m.chromacut", "table.csv"]


def test_the_command_reports_bad_files_and_warnings(model, photographs, tmp_path):
    model.save(tmp_path / "m.chromacut")
    (photographs / "[bad].mp4").touch()
    cut = photographs / "cut.mkv"
    write_video(cut)
    cut.write_bytes(cut.read_bytes()[:9000])
    app = typer.Typer()
    app.command()(segment)
    result = CliRunner().invoke(
        app, [f"{tmp_path}/m.chromacut", str(photographs), "--totals", f"{tmp_path}/t.csv"]
    )
    assert result.exit_code == 1
    assert "[bad].mp4" in str(result.exception)
    assert "Warning: cut.mkv is truncated" in result.stderr
    assert pd.read_csv(tmp_path / "t.csv")["file"].nunique() == 4


def test_ranges_of_frames_are_pythons():
    texts = [None, "5", "-1", "2:", ":8", "0:9:3"]
    assert [parse_frames(text) for text in texts] == list(np.s_[:, 5:6, -1:, 2:, :8, 0:9:3])
    for text in ("a:b", "1-5", "::0", "1:2:3:4"):
        with pytest.raises(ChromacutError, match="100:200"):
            parse_frames(text)
