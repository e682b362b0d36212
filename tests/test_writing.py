import csv

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import tifffile
import zarr

from chromacut.errors import ChromacutError
from chromacut.io import read_labels, write_labels, write_table

LABELS = np.random.default_rng(0).integers(0, 3, (2, 3, 20, 30), np.uint8)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
@pytest.mark.parametrize(
    "labels", [LABELS, LABELS[0], LABELS[0, 0] > 0, LABELS[0, :, :, :3] * np.int64(70_000)]
)
def test_labels_come_back(name, labels, tmp_path):
    write_labels(tmp_path / name, da.from_array(labels))
    independent = tifffile.imread(tmp_path / name) if name == "a.tif" else zarr.open(tmp_path / name)["0"][:]
    np.testing.assert_array_equal(independent, labels)
    np.testing.assert_array_equal(read_labels(tmp_path / name), labels)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_png_holds_one_frame_of_up_to_sixteen_bits(tmp_path):
    write_labels(tmp_path / "a.png", LABELS[0, 0] * np.int32(300))
    np.testing.assert_array_equal(read_labels(tmp_path / "a.png"), LABELS[0, 0] * np.int32(300))
    for labels in (LABELS, LABELS[0, 0] * np.int32(70_000)):
        with pytest.raises(ChromacutError, match=r"(?i)tif"):
            write_labels(tmp_path / "b.png", labels)


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_one(name, tmp_path):
    def cancel(done, total):
        if done == total:
            raise KeyboardInterrupt

    write_labels(tmp_path / name, LABELS)
    before = contents(tmp_path)
    with pytest.raises(ChromacutError, match="exists"):
        write_labels(tmp_path / name, LABELS + 1)
    with pytest.raises(KeyboardInterrupt):
        write_labels(tmp_path / name, LABELS + 1, overwrite=True, progress=cancel)
    assert contents(tmp_path) == before
    write_labels(tmp_path / name, LABELS[0] + 1, overwrite=True)
    np.testing.assert_array_equal(read_labels(tmp_path / name), LABELS[0] + 1)
    assert len(list(tmp_path.iterdir())) == 1


def test_a_file_that_appears_during_the_run_is_kept(tmp_path):
    with pytest.raises(ChromacutError, match="exists"):
        write_labels(
            tmp_path / "a.tif", LABELS, progress=lambda *_: (tmp_path / "a.tif").write_text("theirs")
        )
    assert contents(tmp_path) == {tmp_path / "a.tif": b"theirs"}


def test_a_folder_that_is_not_wholly_ours_is_never_replaced(tmp_path):
    zarr.open_group(tmp_path / "theirs.zarr").create_array("0", data=LABELS)
    write_labels(tmp_path / "added.zarr", LABELS)
    (tmp_path / "added.zarr" / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for name in ("theirs.zarr", "added.zarr"):
        with pytest.raises(ChromacutError, match="did not write"):
            write_labels(tmp_path / name, LABELS, overwrite=True)
    assert contents(tmp_path) == before


def test_numbers_keep_eight_digits(tmp_path):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=20_000) * 10.0 ** (rng.normal(size=20_000) * 8).round()
    numbers[:8] = 0, 1, -0.5, np.nan, 0.99999999999, 1e-6, 999999999.7, 1e15
    table = pd.DataFrame({"x": numbers, "n": rng.integers(-(10**14), 10**14, 20_000)})
    write_table(tmp_path / "a.csv", table)
    read = pd.read_csv(tmp_path / "a.csv")
    np.testing.assert_allclose(read["x"], numbers, rtol=5e-8)
    np.testing.assert_array_equal(read["n"], table["n"])


def test_text_stays_text(tmp_path):
    risky = [
        "=1+1",
        "+x",
        "-x",
        "@SUM(A1)",
        "\t=x",
        " =x",
        "007",
        "1e5",
        "1-2",
        "3/4",
        "MARCH1",
        "TRUE",
        "12:30",
    ]
    plain = ["hand", 'a "b", c\nd', "001.jpg", "é", "May", "cell 2"]
    write_table(tmp_path / "a.csv", pd.DataFrame({"name": risky + plain, "=n": 1}))
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["name", "'=n"]
    assert [name for name, _ in rows] == ["'" + name for name in risky] + plain
