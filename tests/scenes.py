"""Small pictures with known answers, and the seeds of the worked example."""

from pathlib import Path

import numpy as np

import chromacut as cc

# Files as each format version wrote them. They are never written again.
SAVED = Path(__file__).with_name("saved")
OBJECT = np.array([(182, 131, 108), (176, 130, 102), (170, 121, 101), (190, 140, 112)], np.uint8)
BACKGROUND = np.array([(170, 141, 101), (163, 133, 99), (175, 148, 108), (160, 134, 93)], np.uint8)


def seeds_of(*classes):
    """Seeds with these 8-bit colours: the background's, then those of classes 2, 3 and so on."""
    image = np.concatenate(classes).astype(np.uint8)[None]
    strokes = np.repeat(np.arange(len(classes)) + 1, [len(colors) for colors in classes])[None]
    return cc.Seeds.from_labels(image, strokes)


def stripes(colors, noise=0.0, size=(60, 40), seed=0):
    """An image of upright stripes, the first being background; its true labels; and a stroke in each."""
    height, width = size
    indices = np.broadcast_to(np.arange(width * len(colors)) // width, (height, width * len(colors)))
    image = np.array(colors, float)[indices]
    image += np.random.default_rng(seed).normal(0, noise, image.shape)
    strokes = np.zeros(indices.shape, np.uint8)
    strokes[5:-5, width // 2 - 2 :: width] = strokes[5:-5, width // 2 :: width] = np.arange(len(colors)) + 1
    return image.round().clip(0, 255).astype(np.uint8), np.where(indices, indices + 1, 0), strokes


def iou(found, truth):
    return np.count_nonzero(found & truth) / np.count_nonzero(found | truth)
