import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from PIL import Image

import chromacut as cc
from chromacut.errors import ChromacutError
from chromacut.stacks import Outputs, cluster, segment_files
from tests.videos import X264_OPEN, draw_frame, patch_model, write_video


@pytest.fixture(scope="module")
def workers():
    """Two worker processes, reachable from this machine only."""
    options = {
        "host": "127.0.0.1",
        "scheduler_port": 0,
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local


def outputs_in(folder):
    folder.mkdir()
    return Outputs(*(folder / name for name in ("labels.tif", "table.csv", "totals.csv", "overlay.mp4")))


def assert_same_files(first, second):
    for kind, path in first.paths.items():
        assert path.read_bytes() == second.paths[kind].read_bytes(), kind


def test_the_output_is_a_local_runs_though_a_worker_is_killed(workers, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "MAX_STRETCH_FRAMES", 10)
    model, video = patch_model(), tmp_path / "clip.mp4"
    write_video(video, n=300, options=X264_OPEN)
    victim = psutil.Process(workers.workers[0].pid)
    local, remote = outputs_in(tmp_path / "local"), outputs_in(tmp_path / "remote")
    segment_files(model, [video], local)

    def kill_midway(path, done, total):
        if done == 37:
            victim.kill()

    segment_files(model, [video], remote, scheduler=workers.scheduler_address, progress=kill_midway)
    victim.wait(10)
    assert_same_files(local, remote)


def test_photographs_and_lazy_labels_run_on_a_cluster(workers, tmp_path):
    model, photograph = patch_model(), tmp_path / "a.png"
    Image.fromarray(draw_frame(5)).save(photograph)
    local, remote = outputs_in(tmp_path / "local"), outputs_in(tmp_path / "remote")
    segment_files(model, [photograph], local)
    segment_files(model, [photograph], remote, scheduler=workers.scheduler_address)
    assert_same_files(local, remote)
    write_video(tmp_path / "clip.mp4", n=10)
    video = cc.read_video(tmp_path / "clip.mp4")
    with Client(workers):
        np.testing.assert_array_equal(cc.segment_stack(model, video).compute(), model.predict(video))


def test_stretches_cover_the_frames_and_start_at_keyframes(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "MAX_STRETCH_FRAMES", 10)
    write_video(tmp_path / "clip.mp4", n=120)
    stretches = cluster.stretches(cc.Source(cc.read_video(tmp_path / "clip.mp4")), range(7, 115))
    assert list(stretches) == [range(7, 50), range(50, 100), range(100, 110), range(110, 115)]


def test_a_cluster_with_no_workers_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 2)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty,
        pytest.raises(ChromacutError, match="no workers"),
    ):
        segment_files(
            patch_model(), ["a.png"], Outputs(tmp_path / "a.tif"), scheduler=empty.scheduler_address
        )
