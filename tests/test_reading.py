import pickle

import imagecodecs
import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image, ImageOps

from chromacut.errors import ChromacutError
from chromacut.io import read_image, read_labels, read_levels, read_seeds, stored, write_labels
from tests.videos import draw_frame, write_gif

RGB = np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8)
STACK = np.stack([np.roll(RGB, shift, axis=1) for shift in range(4)])
MASK = (RGB[..., 0] > 128).astype(np.uint8)


def save_turned(path, pixels, tag):
    exif = Image.Exif()
    exif[274] = tag
    Image.fromarray(pixels).save(path, exif=exif)


@pytest.mark.parametrize("name", ["a.png", "é b.PNG", "a.bmp", "a.TIF", "a.ppm"])
def test_plain_pictures(name, tmp_path):
    Image.fromarray(RGB).save(tmp_path / name)
    np.testing.assert_array_equal(read_image(str(tmp_path / name)), RGB)


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.tif"])
def test_a_palette_gives_colours_for_an_image_and_indices_for_labels(name, tmp_path):
    picture = Image.fromarray(RGB).quantize(200)
    picture.save(tmp_path / name, optimize=False)
    image = read_image(tmp_path / name)
    np.testing.assert_array_equal(image >> 8 * (image.itemsize - 1), picture.convert("RGB"))
    np.testing.assert_array_equal(read_labels(tmp_path / name), picture)


def test_alpha_and_sixteen_bits_are_kept(tmp_path):
    for pixels in (np.dstack([RGB, MASK * 255]), RGB.astype(np.uint16) * 16 + 5):
        (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
        np.testing.assert_array_equal(read_image(tmp_path / "a.png"), pixels)


@pytest.mark.parametrize("name", ["a.JPG", "a.tif"])
def test_cmyk_becomes_rgb(name, tmp_path):
    Image.fromarray(draw_frame(0)).convert("CMYK").save(
        tmp_path / name, **{"quality": 100} if "J" in name else {}
    )
    np.testing.assert_allclose(read_image(tmp_path / name), draw_frame(0).astype(int), atol=3)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize("tag", range(1, 9))
def test_photographs_are_upright(name, tag, tmp_path):
    save_turned(tmp_path / name, RGB, tag)
    with (tmp_path / name).open("rb") as file:
        np.testing.assert_array_equal(read_image(tmp_path / name), ImageOps.exif_transpose(Image.open(file)))


@pytest.mark.parametrize("tag", range(2, 9))
def test_marks_on_a_turned_photograph_stay_on_their_pixels(tag, tmp_path):
    photograph, mask, points = tmp_path / "a.png", tmp_path / "mask.png", tmp_path / "points.csv"
    save_turned(photograph, RGB, tag)
    expected = read_image(photograph)[..., 0] > 128
    for painted_on, labels, seen in [("stored", MASK, RGB), ("upright", expected, read_image(photograph))]:
        Image.fromarray(labels).save(mask)
        if tag < 5:
            with pytest.raises(ChromacutError, match="--painted-on"):
                read_labels(mask, image=photograph)
        hint = painted_on if tag < 5 else None
        np.testing.assert_array_equal(read_labels(mask, image=photograph, painted_on=hint), expected)
        points.write_text("index,axis-0,axis-1\n0,3,11\n")
        seeds = read_seeds(photograph, points, painted_on=painted_on)
        np.testing.assert_allclose(seeds.colors[0] * 255, seen[3, 11], atol=0.01)
    write_labels(mask, expected, overwrite=True)
    np.testing.assert_array_equal(read_labels(mask, image=photograph), expected)


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
@pytest.mark.parametrize("labels", [MASK, MASK * 255, MASK > 0, MASK * np.uint16(700)])
def test_masks_keep_their_values(name, labels, tmp_path):
    Image.fromarray(labels).save(tmp_path / name)
    np.testing.assert_array_equal(read_labels(tmp_path / name), labels)


def test_a_grey_mask_may_be_stored_as_colour(tmp_path):
    Image.fromarray(MASK * 255).convert("RGBA").save(tmp_path / "mask.png")
    np.testing.assert_array_equal(read_labels(tmp_path / "mask.png"), MASK * 255)


@pytest.mark.parametrize(("name", "cause"), [("mask.png", "colour picture"), ("mask.jpg", "changes values")])
def test_pictures_that_cannot_be_labels_are_refused(name, cause, tmp_path):
    Image.fromarray(RGB).save(tmp_path / name)
    with pytest.raises(ChromacutError, match=cause):
        read_labels(tmp_path / name)


def append_pages(path):
    for frame in STACK:
        tifffile.imwrite(path, frame, append=True)


def ome_zarr(path, version):
    group = zarr.open_group(path, mode="w", zarr_format=version)
    data = np.moveaxis(STACK, -1, 1)[:, :, None]
    group.create_array("0", data=data, chunks=(1, 1, 1, 16, 16))
    group.create_array("1", data=data[..., ::2, ::2])
    images = {
        "multiscales": [{"axes": [{"name": n} for n in "tczyx"], "datasets": [{"path": "0"}, {"path": "1"}]}]
    }
    group.attrs.update({"ome": images} if version == 3 else images)


def numbered(path):
    path.mkdir()
    (path / "notes.txt").touch()
    for number, frame in zip((8, 9, 10, 11), STACK, strict=True):
        Image.fromarray(frame).save(path / f"frame {number}.png")


STACKS = {
    "plain.tif": lambda path: tifffile.imwrite(path, STACK),
    "tiled.tif": lambda path: tifffile.imwrite(path, STACK, tile=(16, 16), compression="zlib"),
    "planar.tif": lambda path: tifffile.imwrite(path, np.moveaxis(STACK, -1, 1), photometric="rgb"),
    "channels.ome.tif": lambda path: tifffile.imwrite(
        path, np.moveaxis(STACK, -1, 0), photometric="minisblack", metadata={"axes": "CTYX"}
    ),
    "big-endian.tif": lambda path: tifffile.imwrite(path, STACK.astype(np.uint16), byteorder=">"),
    "appended.tif": append_pages,
    "v2.zarr": lambda path: ome_zarr(path, 2),
    "v3.ome.zarr": lambda path: ome_zarr(path, 3),
    "array.zarr": lambda path: zarr.save_array(path, STACK),
    "frames": numbered,
}


@pytest.mark.parametrize("name", STACKS)
def test_stacks_are_read_on_demand_with_channels_last(name, tmp_path, monkeypatch):
    STACKS[name](tmp_path / name)
    np.testing.assert_array_equal(read_image(tmp_path / name), STACK)
    monkeypatch.setattr(stored, "EAGER_BYTES", 0)
    monkeypatch.setattr(stored, "MAPPED_BYTES", 1000)
    stack = pickle.loads(pickle.dumps(read_image(tmp_path / name)))
    assert not isinstance(stack, np.ndarray)
    for key in np.s_[2, -1, (1, slice(3, 37, 2), slice(20, 99)), (..., 1), (slice(1, 3), 5), (0, 1, 2)]:
        np.testing.assert_array_equal(stack[key], STACK[key])


def test_a_pyramid_gives_its_levels(tmp_path):
    with tifffile.TiffWriter(tmp_path / "slide.tif") as tiff:
        tiff.write(RGB, tile=(16, 16), subifds=1)
        tiff.write(RGB[::2, ::2], tile=(16, 16), subfiletype=1)
    full, half = read_levels(tmp_path / "slide.tif")
    np.testing.assert_array_equal(full, RGB)
    np.testing.assert_array_equal(half, RGB[::2, ::2])


def test_animations_are_videos(tmp_path):
    write_gif(tmp_path / "a.gif", n=5)
    first, *rest = map(Image.fromarray, STACK)
    first.save(tmp_path / "a.png", save_all=True, append_images=rest, duration=100)
    assert read_image(tmp_path / "a.gif").shape == (5, 128, 192, 3)
    np.testing.assert_array_equal(read_image(tmp_path / "a.png")[::-1], STACK[::-1])


def test_folders_that_are_not_stacks_are_refused(tmp_path):
    numbered(tmp_path / "frames")
    Image.fromarray(RGB[:9]).save(tmp_path / "frames" / "frame 12.png")
    with pytest.raises(ChromacutError, match=r"frame 12\.png"):
        read_image(tmp_path / "frames")[4]
    Image.fromarray(RGB).save(tmp_path / "frames" / "other.png")
    with pytest.raises(ChromacutError, match="not a stack"):
        read_image(tmp_path / "frames")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_damaged_pictures_are_refused(name, tmp_path):
    Image.fromarray(RGB).save(tmp_path / name)
    data = (tmp_path / name).read_bytes()
    for size in (0, 5, len(data) // 2):
        (tmp_path / name).write_bytes(data[:size])
        with pytest.raises(ChromacutError, match=name):
            read_image(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("index,axis-0,axis-1,class\n0.0,3.2,4.0,1.0\n1.0,10.0,20.4,5.0\n", [0, 5]),
        ("\ufeffIndex, axis-0, axis-1, kind\r\n\r\n0,3,4,Background\r\n1,10,20,leaf\r\n,,,\r\n", [0, 2]),
        ("axis-1;axis-0;size;label\n4;3;9;2\n20;10;9;3\n", [2, 3]),
        ("index;axis-0;axis-1;class\n0;3,2;4,0;2,0\n1;9,9;20;3\n", [2, 3]),
    ],
)
def test_points_come_back_from_csv(text, classes, tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.png")
    (tmp_path / "points.CSV").write_bytes(text.encode())
    seeds = read_seeds(tmp_path / "a.png", tmp_path / "points.CSV")
    assert seeds.classes.tolist() == classes
    np.testing.assert_allclose(seeds.colors * 255, RGB[[3, 10], [4, 20]], atol=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n3,4\n", "first line"),
        ("index,axis-0,axis-1\n0,3,4\nTotal,3,4\n", "Line 3"),
        ("index,axis-0,axis-1\n", "no points"),
        ('index,axis-0,axis-1\n0,"3,5",4\n', "Line 2"),
        ("index,axis-0,axis-1,class\n0,3,4,2\n1,5,6,\n", "Line 3"),
        ("index,axis-0,axis-1,a,b\n0,3,4,1,2\n", "a or b"),
        ("index,shape-type,vertex-index,axis-0,axis-1\n0,line,0,3,4\n", "shapes"),
    ],
)
def test_unclear_points_are_refused(text, cause, tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.png")
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(ChromacutError, match=cause):
        read_seeds(tmp_path / "a.png", tmp_path / "points.csv")
