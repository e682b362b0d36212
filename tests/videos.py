"""Tiny awkward video files whose frames say who they are.

Every frame, as it should be DISPLAYED, is a 4-row picture:

    row 0   12 black/white blocks: the frame index, most significant bit first
    row 1   the same bits inverted (catches smeared, turned or mirrored frames)
    row 2   8 flat colour patches (PATCHES)
    row 3   a moving texture, so that encoders use P- and B-frames

``read_index(rgb)`` and ``patch_error(rgb)`` check a decoded frame.

RGB -> YCbCr is done here in NumPy, not by FFmpeg, so a wrong matrix or range in
a reader cannot cancel against the same mistake in the writer.
"""

import re
from fractions import Fraction

import av
import numpy as np

import chromacut as cc

BITS = 12
PATCHES = np.array(
    [
        (200, 30, 30),
        (30, 180, 40),
        (30, 50, 200),
        (230, 210, 40),
        (240, 130, 20),
        (24, 24, 24),
        (128, 128, 128),
        (232, 232, 232),
    ],
    np.uint8,
)
# name: (Kr, Kb, matrix tag, primaries tag, transfer tag)
MATRICES = {
    "601": (0.299, 0.114, 6, 6, 6),
    "709": (0.2126, 0.0722, 1, 1, 1),
    "2020": (0.2627, 0.0593, 9, 9, 14),
}
X264 = {"crf": "14", "x264-params": "keyint=50:min-keyint=50:scenecut=0:bframes=3:b-adapt=0"}
X264_OPEN = {"crf": "14", "x264-params": "keyint=18:min-keyint=18:scenecut=0:bframes=3:b-adapt=0:open-gop=1"}
X265 = {"crf": "14", "preset": "ultrafast", "x265-params": "log-level=none:keyint=30:scenecut=0"}


def draw_frame(index: int, height: int = 128, width: int = 192) -> np.ndarray:
    """Return frame ``index`` as (height, width, 3) uint8 RGB."""
    y, x = np.ogrid[:height, :width]
    row = np.broadcast_to(y * 4 // height, (height, width))
    bit = (index >> (BITS - 1 - x * BITS // width)) & 1
    texture = 128 + 60 * np.sin((x + 2 * index) / 7) * np.cos(y / 5)
    grey = np.where(row == 0, bit * 255, np.where(row == 1, (1 - bit) * 255, texture))
    patches = PATCHES[x * len(PATCHES) // width]
    return np.where((row == 2)[..., None], patches, grey[..., None]).astype(np.uint8)


def _cell_means(rgb: np.ndarray, row: int, cells: int) -> np.ndarray:
    height, width = rgb.shape[:2]
    band = rgb[int((row + 0.3) * height / 4) : int((row + 0.7) * height / 4), :, :3]
    edges = [(int((i + 0.3) * width / cells), int((i + 0.7) * width / cells)) for i in range(cells)]
    means = np.array([band[:, a:b].mean(axis=(0, 1)) for a, b in edges])
    return means / 257 if rgb.dtype == np.uint16 else means


def read_index(rgb: np.ndarray) -> int | None:
    """Index written in a uint8/uint16 RGB(A) frame; None if turned, mirrored or damaged."""
    top, bottom = (_cell_means(rgb, row, BITS).mean(axis=1) for row in (0, 1))
    if np.any(np.abs(top - bottom) < 128):
        return None
    red = _cell_means(rgb, 2, len(PATCHES))[0]
    if np.ptp(red) < 60:  # a mirrored frame has a grey patch here
        return None
    return int("".join("1" if on else "0" for on in top > bottom), 2)


def patch_error(rgb: np.ndarray) -> float:
    """Largest error of any patch channel, in 8-bit levels."""
    return float(np.abs(_cell_means(rgb, 2, len(PATCHES)) - PATCHES).max())


def to_yuv(rgb: np.ndarray, pix_fmt: str, matrix: str, full: bool) -> av.VideoFrame:
    kr, kb = MATRICES[matrix][:2]
    r, g, b = np.moveaxis(rgb / 255.0, -1, 0)
    luma = kr * r + (1 - kr - kb) * g + kb * b
    chroma = [(b - luma) / (2 - 2 * kb), (r - luma) / (2 - 2 * kr)]
    if "420" in pix_fmt:
        pad = [(0, n % 2) for n in luma.shape]
        chroma = [np.pad(c, pad, "edge") for c in chroma]
        chroma = [(c[::2, ::2] + c[1::2, ::2] + c[::2, 1::2] + c[1::2, 1::2]) / 4 for c in chroma]
    chroma = [c[:, ::2] for c in chroma] if "422" in pix_fmt else chroma
    step, dtype = (4, "<u2") if "10" in pix_fmt else (1, "u1")
    top = 256 * step - 1
    if full:
        values = [luma * top] + [c * top + 128 * step for c in chroma]
    else:
        values = [(luma * 219 + 16) * step] + [(c * 224 + 128) * step for c in chroma]
    frame = av.VideoFrame(rgb.shape[1], rgb.shape[0], pix_fmt)
    for plane, value in zip(frame.planes, values, strict=True):
        padded = np.zeros((plane.height, plane.line_size // np.dtype(dtype).itemsize), dtype)
        padded[:, : plane.width] = np.clip(np.rint(value), 0, top)
        plane.update(padded.tobytes())
    return frame


def write_video(
    path,
    *,
    codec="libx264",
    options=X264,
    n=100,
    size=(128, 192),
    pix_fmt="yuv420p",
    matrix="709",
    full=False,
    tagged=True,
    times_ms=None,
    rotation=0,
    hflip=False,
    audio=False,
    muxer_options=None,
    container=None,
    first=0,
):
    """Write one clip. ``rotation`` is the anticlockwise turn that a player must apply."""
    time_base = Fraction(1, 1000) if times_ms else Fraction(1, 25)
    with av.open(str(path), "w", format=container, options=muxer_options or {}) as out:
        stream = out.add_stream(codec, rate=25, options=dict(options))
        context = stream.codec_context
        context.height, context.width = size[::-1] if rotation % 180 else size
        context.pix_fmt, context.time_base = pix_fmt, time_base
        is_yuv = pix_fmt.startswith("yuv")
        if tagged and is_yuv:
            context.colorspace, context.color_primaries, context.color_trc = MATRICES[matrix][2:]
            context.color_range = 2 if full else 1
        if rotation or hflip:
            stream.set_display_rotation(rotation, hflip=hflip)
        sound = out.add_stream("aac", rate=48000, layout="mono") if audio else None
        for i in range(n):
            rgb = draw_frame(first + i, *size)
            rgb = np.rot90(rgb[:, ::-1] if hflip else rgb, -rotation // 90)
            if is_yuv:
                frame = to_yuv(rgb, pix_fmt, matrix, full)
                if tagged:
                    frame.colorspace, frame.color_range = context.colorspace, context.color_range
            else:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts, frame.time_base = (times_ms[i] if times_ms else i), time_base
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
        if sound:  # one second longer than the picture, as recordings often are
            samples = np.sin(np.arange(48000 * (n + 25) // 25, dtype="f4") / 20)[None] / 10
            chunk = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            chunk.sample_rate, chunk.pts = 48000, 0
            out.mux(sound.encode(chunk))
            out.mux(sound.encode())


def write_gif(path, n=100):
    """GIF with an exact palette (FFmpeg's default rgb8 would move the colours)."""
    greys = np.repeat(np.linspace(0, 255, 248).round()[:, None], 3, axis=1)
    argb = np.c_[np.full(256, 255), np.r_[PATCHES, greys]].astype(np.uint8)
    with av.open(str(path), "w") as out:
        stream = out.add_stream("gif", rate=25)
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = 128, 192, "pal8"
        for i in range(n):
            entries = (8 + draw_frame(i)[..., 0] / 255 * 247).round().astype(np.uint8)
            entries[64:96] = np.arange(192) * 8 // 192
            frame = av.VideoFrame.from_ndarray((entries, argb), "pal8")
            frame.pts = i
            out.mux(stream.encode(frame))
        out.mux(stream.encode())


def write_trimmed(path, source, skip=10):
    """Lossless trim, as phones do: the first frames stay in the file, hidden by an edit list."""
    with av.open(str(source)) as src, av.open(str(path), "w") as out:
        video = src.streams.video[0]
        stream = out.add_stream_from_template(video)
        shift = round(skip / 25 / float(video.time_base))
        for packet in src.demux(video):
            if packet.size:
                packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
                packet.stream = stream
                out.mux(packet)


def _unsigned(value):
    """H.264's Exp-Golomb code."""
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def _pack(bits):
    return np.packbits([int(bit) for bit in bits]).tobytes()


def _field(planes, index, bottom):
    """One field as a slice of uncompressed (I_PCM) macroblocks."""
    idr = index % 10 == 0 and not bottom
    bits = _unsigned(0) + _unsigned(7) + _unsigned(0) + f"{index % 10:04b}" + "1" + str(bottom)
    bits += (_unsigned(index // 10) + "00" if idr else "0") + "1"
    data = b""
    luma, *chroma = (plane[bottom::2] for plane in planes)
    for y, x in np.ndindex(luma.shape[0] // 16, luma.shape[1] // 16):
        data += _pack(bits + _unsigned(25)) + luma[16 * y : 16 * y + 16, 16 * x : 16 * x + 16].tobytes()
        data += b"".join(plane[8 * y : 8 * y + 8, 8 * x : 8 * x + 8].tobytes() for plane in chroma)
        bits = ""
    return b"\0\0\0\1" + (b"\x65" if idr else b"\x61") + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", data) + b"\x80"


def write_field_pairs(path, n=40):
    """H.264 with a packet for each field, as camcorders write it. No encoder at hand does."""
    sps = "".join(map(_unsigned, [0, 0, 2, 2])) + "0" + _unsigned(11) + _unsigned(3) + "001001"
    pps = _unsigned(0) * 2 + "00" + _unsigned(0) * 3 + "000" + "111" + "0001"
    headers = b"\0\0\0\1\x67\x4d\0\x1e" + _pack(sps) + b"\0\0\0\1\x68" + _pack(pps)
    with av.open(str(path), "w", format="mpegts") as out:
        stream = out.add_mux_stream("h264", rate=25, width=192, height=128)
        for index in range(n):
            frame = to_yuv(draw_frame(index), "yuv420p", "601", False)
            planes = [np.frombuffer(p, np.uint8).reshape(p.height, -1)[:, : p.width] for p in frame.planes]
            for bottom in (0, 1):
                start = headers if index % 10 == 0 and not bottom else b""
                packet = av.Packet(start + _field(planes, index, bottom))
                packet.stream, packet.time_base = stream, Fraction(1, 50)
                packet.pts = packet.dts = 2 * index + bottom
                out.mux(packet)


VARIABLE = np.cumsum([0] + [20] * 40 + [100] * 20 + [700] + [33] * 38).tolist()
JITTER = [33 * i + i * 7 % 5 for i in range(100)]
VP9 = {"codec": "libvpx-vp9", "options": {"crf": "14", "b": "0", "g": "50", "cpu-used": "8"}}
HEVC = {"codec": "libx265", "options": X265}
FINE = {"qmin": "2", "qmax": "2"}
MPEG = {"options": {**FINE, "g": "15", "bf": "2"}, "matrix": "601"}
INTERLACED = {"crf": "14", "flags": "+ildct+ilme", "x264-params": "keyint=12:bframes=2:open-gop=1:tff=1"}
# The settings of `write_video` for each file.
CLIPS = {
    "h264_bframes_longgop.mp4": {},
    "h264_opengop.mp4": {"options": X264_OPEN},
    "h264_vfr.mp4": {"times_ms": VARIABLE},
    "h264_start_5s.mp4": {"times_ms": [5000 + 40 * i for i in range(100)]},
    "h264_rot90.mp4": {"rotation": 90, "n": 20},
    "h264_rot180.mp4": {"rotation": 180, "n": 20},
    "h264_rot270.mov": {"rotation": -90, "n": 20},
    "h264_mirrored.mp4": {"hflip": True, "n": 20},
    "h264_mirrored_rot90.mp4": {"hflip": True, "rotation": 90, "n": 20},
    "h264_709_full.mp4": {"full": True, "n": 20},
    "h264_601_limited.mp4": {"matrix": "601", "n": 20},
    "h264_601_full.mp4": {"matrix": "601", "full": True, "n": 20},
    "h264_709_untagged_hd.mp4": {"tagged": False, "size": (720, 1280), "n": 3},
    "h264_601_untagged_hd.mp4": {"tagged": False, "matrix": "601", "size": (720, 1280), "n": 3},
    "hevc_10bit.mp4": {**HEVC, "pix_fmt": "yuv420p10le", "matrix": "2020"},
    "mjpeg.avi": {"codec": "mjpeg", "options": FINE, "pix_fmt": "yuvj420p", "matrix": "601", "full": True},
    "h264_bframes.avi": {},
    "h264_opengop.avi": {"options": X264_OPEN},
    "mpeg4_bframes.avi": {"codec": "mpeg4", **MPEG},
    "vp9_no_count.webm": VP9,
    "vp9_709_full.webm": {**VP9, "full": True, "n": 20},
    "vp9_live_no_duration.webm": {**VP9, "muxer_options": {"live": "1"}},
    "vp9_odd_size.webm": {**VP9, "size": (127, 191), "n": 20},
    "h264_444_odd_size.mp4": {"pix_fmt": "yuv444p", "size": (127, 191), "n": 20},
    "h264_no_count.mkv": {},
    "h264_vfr.mkv": {"times_ms": VARIABLE},
    "h264.ts": {"times_ms": [1400 + 40 * i for i in range(100)]},
    "h264_raw.h264": {},
    "h264_raw_opengop.h264": {"options": X264_OPEN},
    "h264_audio.mp4": {"audio": True},
    "h264_audio.mkv": {"audio": True},
    "h264_faststart.mp4": {"muxer_options": {"movflags": "faststart"}},
    "h264_single_frame.mp4": {"n": 1},
    "h264_three_frames.mp4": {"n": 3},
    "camcorder.MTS": {
        "options": INTERLACED,
        "container": "mpegts",
        "muxer_options": {"mpegts_m2ts_mode": "1"},
    },
    "camcorder.dv": {"codec": "dvvideo", "options": {}, "size": (576, 720), "matrix": "601", "n": 12},
    "camcorder_mpeg2.mpg": {"codec": "mpeg2video", **MPEG},
    "phone é 100%d.MOV": {**HEVC, "rotation": -90, "times_ms": JITTER, "audio": True, "container": "mov"},
    "screen_fragmented.mp4": {
        "times_ms": VARIABLE,
        "muxer_options": {"movflags": "frag_keyframe+empty_moov"},
    },
    "screen.flv": {},
    "screen.wmv": {"codec": "wmv2", "options": FINE, "matrix": "601"},
    "screen_vp8.webm": {
        "codec": "libvpx",
        "options": {**FINE, "g": "30", "b": "2M", "deadline": "realtime", "threads": "1"},
        "matrix": "601",
    },
    "screen_rle.mov": {"codec": "qtrle", "options": {}, "pix_fmt": "rgb24", "n": 30},
    "prores.mov": {"codec": "prores_ks", "options": {}, "pix_fmt": "yuv422p10le", "n": 12},
    "lossless_ffv1.mkv": {"codec": "ffv1", "options": {}, "pix_fmt": "bgr0", "n": 30},
    "lossless_16bit.mkv": {"codec": "ffv1", "options": {}, "pix_fmt": "gbrp16le", "n": 12},
    "lossless_h264.mp4": {"codec": "libx264rgb", "options": {"crf": "0"}, "pix_fmt": "rgb24", "n": 30},
    "lossless_raw.avi": {"codec": "rawvideo", "options": {}, "pix_fmt": "bgr24", "n": 30},
    "lossless_png.mov": {"codec": "png", "options": {}, "pix_fmt": "rgba", "n": 12},
}


def patch_model(**settings):
    """A model that finds the red patch as class 2, and the white blocks, which change, as class 3."""
    image = draw_frame(1)
    strokes = np.ones(image.shape[:2], np.uint8)
    strokes[(image == PATCHES[0]).all(axis=-1)] = 2
    strokes[(image == 255).all(axis=-1)] = 3
    return cc.FuzzySegmenter(space="RGB", **settings).fit(cc.Seeds.from_labels(image, strokes))
