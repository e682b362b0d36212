"""Check the two papers' claims on real data."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import ndimage

import chromacut as cc
from benchmarks import protocol
from benchmarks.timing import data_folder, print_table
from chromacut import fuzzy
from chromacut.color.spaces import LUMA
from chromacut.segmenters import METHODS

VARIANTS = ("falsity", "truth", "fixed", "adaptive")
LIGHTS = ("plain", "dim", "warm", "shadow")
PAPER_SPACES = ["RGB", "RG", "rg", "HS", "H", "S", "I", "KL"]
# The window of local luminance, as a share of the frame's longer side.
WINDOW = 0.25


def mask_seeds(image, truth):
    return cc.Seeds.from_labels(image, np.select([truth == 0, truth == 2], [1, 2]))


def spaces(data):
    """The paper's Table 1. Scaling a space by 255 divides its eq. 1 by 255."""
    rankings = [
        cc.rank_color_spaces(mask_seeds(image, truth)).set_index("space")
        for image, truth, _ in protocol.read_set(data / "skin" / "people")
    ]
    scores = pd.DataFrame([ranking.score for ranking in rankings])[PAPER_SPACES]
    unit = pd.DataFrame([ranking.separability for ranking in rankings])[PAPER_SPACES]
    mixed = unit / [1 if space == "rg" else 255 for space in unit]
    rows = [[space] for space in PAPER_SPACES]
    for row in rows:
        for table in (unit, mixed):
            row += [
                (table.idxmax(axis=1) == row[0]).sum(),
                f"{table[row[0]].sum():.4g}",
                f"{table[row[0]].mean():.3g}",
            ]
        row.append(scores[row[0]].mean())
    header = [
        f"{name}, {units}" for units in ("all 0..1", "`rg` alone 0..1") for name in ("Wins", "Sum", "Mean")
    ]
    print_table(["Space", *header, "Cross-validated IoU"], rows)


def local_thresholds(model):
    """The paper's proposal: eq. 5 on each pixel's neighbourhood rather than on the whole frame."""

    def predict(image):
        luminance, size = image / 255 @ LUMA, round(WINDOW * max(image.shape))
        mean, squares = (ndimage.uniform_filter(values, size) for values in (luminance, luminance**2))
        ratio = mean / np.sqrt(np.maximum(squares - mean**2, 255.0**-2))
        alpha_t, alpha_f = (fuzzy.threshold(row, mean, ratio) for row in model.learned_["thresholds"][0])
        cells = model.bins_.cells(image.reshape(-1, 3) / np.float32(255)).reshape(mean.shape)
        truth, falsity = (model.learned_[name][0, cells] for name in ("truth", "falsity"))
        return 2 * ((truth >= np.maximum(alpha_t, fuzzy.LEVELS[0])) & (falsity < alpha_f))

    return predict


def variants(data, space):
    """Pooled F1, trained on the masks of half the photographs of people and scored on the others."""
    items = list(protocol.read_set(data / "skin" / "people"))
    seeds = sum(mask_seeds(image, truth) for image, truth, _ in items[::2])
    models = {variant: cc.FuzzySegmenter(space=space, variant=variant).fit(seeds) for variant in VARIANTS}
    methods = {variant: model.predict for variant, model in models.items()}
    methods["adaptive, local luminance"] = local_thresholds(models["adaptive"])
    counts = np.zeros((len(methods), len(LIGHTS), 2))
    for column, light in enumerate(LIGHTS):
        for image, truth, _ in items[1::2]:
            lit, skin = protocol.LIGHTS[light](image, truth), truth == 2
            for row, predict in enumerate(methods.values()):
                found = predict(lit) > 0
                counts[row, column] += 2 * (found & skin).sum(), found.sum() + skin.sum()
    f1 = counts[..., 0] / counts[..., 1]
    print_table(
        [f"Variant, in `{space}`", *LIGHTS], [[name, *row] for name, row in zip(methods, f1, strict=True)]
    )


def variants_on_video(data):
    """The lighting protocol, in the best ranked space: one training frame, and so copies in other lights."""

    def fitter(variant, wrap=lambda model: model.predict):
        model = partial(cc.FuzzySegmenter, variant=variant)
        return lambda images, marks: wrap(model().fit(cc.Seeds.from_labels(images[0], marks[0])))

    methods = {variant: fitter(variant) for variant in VARIANTS}
    methods["adaptive, local luminance"] = fitter("adaptive", local_thresholds)
    rows = [[name, *map(protocol.lighting(fit, data).get, LIGHTS)] for name, fit in methods.items()]
    print_table(["Variant, on video", *LIGHTS], rows)


def injection(data):
    """Trained on each image's scribbles in plain light; the Fisher ratio is of the scribbles as lit."""
    rows = []
    for folder in protocol.color_sets(data):
        results = {light: [] for light in LIGHTS}
        for image, truth, marks in protocol.read_set(folder):
            seeds = cc.Seeds.from_labels(image, marks)
            models = [cc.InjectionSegmenter(inject=inject).fit(seeds) for inject in (False, True)]
            for light, values in results.items():
                lit = protocol.LIGHTS[light](image, truth)
                found = cc.find_injection(cc.Seeds.from_labels(lit, marks))
                ious = [protocol.iou(model.predict(lit), truth) for model in models]
                values.append([found.fisher_before, found.fisher_after, *ious])
        cells = [
            "{:.1f} to {:.1f}; {:.3f} to {:.3f}".format(*np.median(v, axis=0)[:2], *np.mean(v, axis=0)[2:])
            for v in results.values()
        ]
        rows.append([folder.name, *cells])
    print_table(["Median Fisher ratio; mean IoU", *LIGHTS], rows)


def one_click(data):
    """From the innermost pixel of each hand, and no background."""
    results = {method: [] for method in METHODS}
    for image, truth, _ in protocol.read_set(data / "stills" / "skin-hands"):
        depth = ndimage.distance_transform_edt(np.pad(truth == 2, 1))[1:-1, 1:-1]
        seeds = cc.Seeds.from_points(image, [np.unravel_index(depth.argmax(), depth.shape)], [2])
        for method, values in results.items():
            values.append(protocol.iou(METHODS[method]().fit(seeds).predict(image), truth))
    print_table(["One click", *results], [["Mean IoU", *map(np.mean, results.values())]])


if __name__ == "__main__":
    folder = data_folder(__doc__)
    spaces(folder)
    for name in ("rg", "RGB"):
        variants(folder, name)
    variants_on_video(folder)
    injection(folder)
    one_click(folder)
