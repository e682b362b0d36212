"""Seeds from other layers, and from a folder of images and masks. All of this runs off the GUI thread."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.io import read_image, read_labels
from chromacut.io.paths import media_in
from chromacut.limits import MAX_SEED_FRAMES, check_limit
from chromacut.napari.jobs import Progress
from chromacut.napari.picture import Picture
from chromacut.napari.strokes import Snapshot, compose
from chromacut.seeds import Seeds
from chromacut.seeds.marks import check_class_count

# Anywhere but between two digits or two letters.
_BOUNDARY = r"(?!(?<=\d)\d|(?<=[^\W\d_])[^\W\d_])"


class Reading(NamedTuple):
    """Whether 0 is background rather than unmarked, and the class of all other values if they share one."""

    complete: bool
    value: int | None = None


def read_layer(picture: Picture, snapshot: Snapshot) -> Seeds:
    """The seeds of one Labels layer over a picture."""
    patches, seeds = list(snapshot.patches()), Seeds()
    check_limit(len(patches), MAX_SEED_FRAMES, "marked frames", "Train on fewer frames.")
    for patch in patches:
        labels, background = compose([patch], picture.working.frame_shape)
        seeds += Seeds.from_labels(picture.working, {patch.frame: labels}, background=background)
    check_class_count(seeds.values)
    return seeds


def find_pairs(folder: Path, example: Path) -> tuple[dict[Path, Path], list[Path]]:
    """Each image's mask, if it is named and placed as ``example`` is; and the images with none."""
    files = media_in(folder)
    before, after = _affixes([path for path in files if not path.samefile(example)], example)
    masks = {path: example.with_name(before + path.stem + after) for path in files}
    pairs = {image: mask for image, mask in masks.items() if mask.exists() and not mask.samefile(image)}
    check_limit(len(pairs), MAX_SEED_FRAMES, "images", "Train on a folder with fewer.")
    paired = _any_name_of(list(pairs))
    return pairs, [path for path in files if path not in pairs and not paired.search(path.stem)]


def _affixes(images: list[Path], mask: Path) -> tuple[str, str]:
    """What a mask's name has before and after the name of its image."""
    found = list(_any_name_of(images).finditer(mask.stem))
    if not found:
        raise ChromacutError(
            f"No image in that folder has a name that is part of {mask.name}. "
            "Name each mask after its image, such as cat_mask.png for cat.jpg."
        )
    best = max(found, key=lambda match: len(match[0]))
    return mask.name[: best.start()], mask.name[best.end() :]


def _any_name_of(images: list[Path]) -> re.Pattern[str]:
    """Matches the longest of their names that it can, but not within a word or a number: 1 is not in 15."""
    stems = sorted((re.escape(path.stem) for path in images), key=len, reverse=True)
    return re.compile(f"{_BOUNDARY}({'|'.join(stems) or '(?!)'}){_BOUNDARY}")


def read_folder(folder: Path, example: Path, reading: Reading, progress: Progress) -> tuple[Seeds, list[str]]:
    """The seeds of every pair that `find_pairs` finds, and why any image was left out."""
    pairs, alone = find_pairs(folder, example)
    parts, faults = [], []
    for done, (image, mask) in enumerate(pairs.items(), start=1):
        try:
            parts.append(_read_pair(image, mask, reading))
        except ChromacutError as error:
            faults.append(f"{image.name}: {error}")
        progress(done, len(pairs))
    if not parts:
        raise ChromacutError(f"No pair could be read. {faults[0]}")
    seeds = sum(parts, Seeds())
    check_class_count(seeds.values)
    return seeds, faults + [f"{path.name} has no mask." for path in alone]


def _read_pair(image: Path, mask: Path, reading: Reading) -> Seeds:
    labels = read_labels(mask, image=image)
    if reading.value is not None:
        labels = (np.asarray(labels) != 0) * np.min_scalar_type(reading.value).type(reading.value)
    return Seeds.from_labels(read_image(image), labels, background=0 if reading.complete else 1)
