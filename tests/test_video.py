import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from chromacut.errors import ChromacutError
from chromacut.io import decoder, lazy, packets, read_video, scrubbing
from chromacut.io.conversion import Conversion
from tests import videos
from tests.videos import CLIPS, draw_frame, patch_error, read_index, write_video


@pytest.fixture(autouse=True)
def small_cache(monkeypatch):
    """Or these tiny clips would fit in it whole, and nothing would seek."""
    monkeypatch.setattr(scrubbing, "MAX_CACHED_FRAMES", 9)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    write_video(path)
    return path


def check_frames(video, indices):
    indices = list(indices)
    assert [read_index(frame) for frame in video] == indices
    jumps = np.random.default_rng(0).integers(len(indices), size=25).tolist()
    for number in [*jumps, *reversed(range(len(indices)))]:
        assert read_index(video[number]) == indices[number]
    video.close()


@pytest.mark.parametrize("name", CLIPS)
def test_every_kind_of_file_gives_its_frames_colours_and_times(name, tmp_path):
    settings = CLIPS[name]
    write_video(tmp_path / name, **settings)
    matrix = None if settings.get("tagged", True) else "bt" + settings.get("matrix", "709")
    video = read_video(tmp_path / name, matrix=matrix)
    count = settings.get("n", 100)
    assert video.shape == (count, *settings.get("size", (128, 192)), 3)
    assert patch_error(video[count // 2]) <= 6
    assert video[0].flags.c_contiguous
    times = np.array(settings.get("times_ms", 40 * np.arange(count))) / 1000
    np.testing.assert_allclose(video.times, times - times[0], atol=1e-3)
    check_frames(video, range(count))
    if name.startswith("lossless") and video.dtype == np.uint8:
        np.testing.assert_array_equal(video[5], draw_frame(5))


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv422p", "yuv420p10le"])
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("matrix", videos.MATRICES)
def test_colours_are_converted_as_exactly_as_they_are_stored(pix_fmt, full, matrix):
    colors = np.random.default_rng(0).integers(0, 256, (50, 50, 3))
    rgb = colors.repeat(2, axis=0).repeat(2, axis=1)[:99, :99]
    frame = videos.to_yuv(rgb, pix_fmt, matrix, full)
    frame.color_range = 2 if full else 1
    converted = Conversion(99, 99, np.dtype(np.uint8), "bt" + matrix).to_rgb(frame, None)
    np.testing.assert_allclose(converted, rgb, atol=0 if "10" in pix_fmt else 2)


def test_gif(tmp_path):
    videos.write_gif(tmp_path / "clip.gif", n=30)
    check_frames(read_video(tmp_path / "clip.gif"), range(30))


def test_two_fields_make_one_frame(tmp_path):
    videos.write_field_pairs(tmp_path / "00001.MTS")
    video = read_video(tmp_path / "00001.MTS")
    np.testing.assert_allclose(video.times, np.arange(40) / 25)
    check_frames(video, range(40))


def test_frames_hidden_by_an_edit_list_are_left_out(clip, tmp_path):
    videos.write_trimmed(tmp_path / "trimmed.mp4", clip)
    check_frames(read_video(tmp_path / "trimmed.mp4"), range(10, 100))


def test_recordings_joined_end_to_end(tmp_path):
    write_video(tmp_path / "a.ts", n=60)
    write_video(tmp_path / "b.ts", n=60, first=60)
    (tmp_path / "joined.ts").write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    check_frames(read_video(tmp_path / "joined.ts"), range(120))


def test_a_stream_entered_midway_starts_at_its_first_keyframe(tmp_path):
    write_video(tmp_path / "whole.ts", options=videos.X264_OPEN)
    (tmp_path / "late.ts").write_bytes((tmp_path / "whole.ts").read_bytes()[188 * 20 :])
    check_frames(read_video(tmp_path / "late.ts"), range(18, 100))


def test_a_change_of_size_keeps_the_first_size(tmp_path):
    write_video(tmp_path / "a.h264", n=10)
    write_video(tmp_path / "b.h264", n=10, first=10, size=(96, 240))
    (tmp_path / "c.h264").write_bytes((tmp_path / "a.h264").read_bytes() + (tmp_path / "b.h264").read_bytes())
    video = read_video(tmp_path / "c.h264")
    assert video[15].shape == (128, 192, 3)
    check_frames(video, range(20))


@pytest.mark.parametrize(
    "name", ["h264_faststart.mp4", "h264_no_count.mkv", "h264.ts", "mjpeg.avi", "screen_fragmented.mp4"]
)
def test_a_truncated_file_gives_what_it_has_and_says_so(name, tmp_path):
    path = tmp_path / name
    write_video(path, **CLIPS[name])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    with pytest.warns(UserWarning, match="truncated"):
        video = read_video(path)
    assert video.truncated
    assert 30 < len(video) < 100
    check_frames(video, range(len(video)))


def test_a_damaged_frame_is_reported_and_the_others_keep_their_numbers(tmp_path):
    path = tmp_path / "clip.avi"
    write_video(path, **CLIPS["mjpeg.avi"])
    data, lost = bytearray(path.read_bytes()), packets.list_packets(path)[0][50]
    data[lost["pos"] : lost["pos"] + lost["size"]] = bytes(int(lost["size"]))
    path.write_bytes(data)
    with pytest.warns(UserWarning, match="cannot be decoded"):
        check_frames(read_video(path), [*range(50), 49, *range(51, 100)])


def test_unreadable_files_are_refused(clip, tmp_path):
    (tmp_path / "no_index.mp4").write_bytes(clip.read_bytes()[:5000])
    (tmp_path / "empty.mkv").touch()
    for name in ("no_index.mp4", "empty.mkv", "absent.mp4"):
        with pytest.raises(ChromacutError, match=name):
            read_video(tmp_path / name)
    with pytest.raises(ChromacutError, match="bt709"):
        read_video(clip, matrix="hd")


@pytest.mark.parametrize("name", ["h264_vfr.mp4", "h264_audio.mp4", "hevc_10bit.mp4", "prores.mov"])
def test_an_mp4_is_indexed_from_its_tables(name, tmp_path, monkeypatch):
    write_video(tmp_path / name, **CLIPS[name])
    container, stream = packets.open_video(tmp_path / name)
    with container:
        expected, _ = packets._by_reading(container, stream)
    monkeypatch.delattr(packets, "_by_reading")
    fields = ["pts", "pos", "size", "key"]
    np.testing.assert_array_equal(packets.list_packets(tmp_path / name)[0][fields], expected[fields])


def test_indexing_is_numpys(clip):
    video = read_video(clip)
    array = np.stack(list(video))
    for key in np.s_[-1, 3:9:2, ::-30, 5:5, [7, 2, 7], ..., (..., 0), (4, 5, 6), ([1, 2], [3, 4]), :, ()]:
        np.testing.assert_array_equal(video[key], array[key])
    np.testing.assert_array_equal(video[2:4, ::8, 5], array[2:4, ::8, 5])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(video))[70], array[70])
    video[3][:] = 0
    np.testing.assert_array_equal(video[3], array[3])
    with pytest.raises(IndexError):
        video[100]


def test_the_whole_of_a_long_video_is_refused(clip, monkeypatch):
    monkeypatch.setattr(lazy, "MAX_BYTES_AT_ONCE", 1_000_000)
    with pytest.raises(ChromacutError, match="loop over the frames"):
        np.asarray(read_video(clip))


def test_threads_share_a_video(clip):
    video, numbers = read_video(clip), np.random.default_rng(1).integers(100, size=200).tolist()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda number: read_index(video[number]), numbers)) == numbers


def test_stepping_backward_decodes_each_frame_only_a_few_times(clip, monkeypatch):
    monkeypatch.setattr(scrubbing, "MAX_CACHED_FRAMES", 45)
    places, decode = [], decoder.decode
    monkeypatch.setattr(decoder, "decode", lambda *given: places.append(given[2]) or decode(*given))
    video = read_video(clip)
    assert [read_index(video[number]) for number in range(99, -1, -1)] == list(range(99, -1, -1))
    assert sum(after < before for before, after in pairwise(places)) <= 6
    assert len(places) < 300


@pytest.mark.parametrize("name", ["clip.avi", "clip.mp4", "clip.mkv"])
def test_tags_that_are_not_utf8_do_no_harm(name, tmp_path):
    path = tmp_path / name
    write_video(path, n=5)
    clean = read_video(path)[:]
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9vf"))
    np.testing.assert_array_equal(read_video(path)[:], clean)
