"""The skin model on pictures that it was not trained on.

It trains six models, each for as long as the built-in one.
"""

import numpy as np
from skimage.color import rgb2lab

import chromacut as cc
from benchmarks import protocol, timing
from scripts.build_skin_model import read_folders, train

FOLDS = 3
# What a user might mark, as the scribbles' values that are kept.
MARKED = {"nothing": [], "skin": [2], "background": [1], "both": [1, 2]}
COLUMNS = ["F1", "precision", "recall"]
THIRDS = ["darkest third", "middle", "lightest third"]


def held_out_models(folders):
    """A model for each fold. Picture ``n`` of every folder is left out of model ``n % FOLDS``."""
    return [
        train(
            {name: [p for n, p in enumerate(pairs) if n % FOLDS != fold] for name, pairs in folders.items()}
        )
        for fold in range(FOLDS)
    ]


def outcome(model, image, skin):
    """The count of pixels found, and for each true skin pixel whether it was found and its CIE lightness."""
    found = model.predict(image) > 0
    return found.sum(), found[skin], rgb2lab(image[skin])[:, 0].astype(np.float32)


def pooled(outcomes):
    """F1, precision and recall over all pixels."""
    found, hits, _ = zip(*outcomes, strict=True)
    hits = np.concatenate(hits)
    return 2 * hits.sum() / (sum(found) + len(hits)), hits.sum() / sum(found), hits.mean()


def recall_by_picture(outcomes):
    """Pooled recall in each third of the pictures, ranked by the median lightness of their skin."""
    order = np.argsort([np.median(lightness) for _, _, lightness in outcomes])
    return [pooled([outcomes[n] for n in third])[2] for third in np.array_split(order, 3)]


def recall_by_pixel(outcomes):
    """Recall in each third of the skin's pixels, ranked by lightness. Shadows count as dark here."""
    _, hits, lightness = zip(*outcomes, strict=True)
    ranked = np.concatenate(hits)[np.argsort(np.concatenate(lightness), kind="stable")]
    return [third.mean() for third in np.array_split(ranked, 3)]


def print_cross_validation(models, folders):
    results = {
        name: [outcome(models[n % FOLDS], *pair) for n, pair in enumerate(pairs)]
        for name, pairs in folders.items()
    }
    results["all"] = [result for outcomes in results.values() for result in outcomes]
    timing.print_table(["Cross-validated", *COLUMNS], [[name, *pooled(o)] for name, o in results.items()])
    for title, recall in ("pictures", recall_by_picture), ("pixels", recall_by_pixel):
        rows = [[name, *recall(outcomes)] for name, outcomes in results.items()]
        timing.print_table([f"Recall by lightness of {title}", *THIRDS], rows)


def print_other_folders(folders):
    rows = []
    for name, pairs in folders.items():
        model = train({other: folders[other] for other in folders if other != name})
        rows.append([name, *pooled([outcome(model, *pair) for pair in pairs])])
    timing.print_table(["Trained on the other two folders", *COLUMNS], rows)


def print_refined(models, pairs, folder):
    """On pictures that have scribbles, each with the model that never saw it."""
    scores = []
    for image, truth, scribbles in protocol.read_set(folder):
        number = next(n for n, (known, _) in enumerate(pairs) if np.array_equal(known, image))
        strokes = [scribbles * np.isin(scribbles, values) for values in MARKED.values()]
        refined = [models[number % FOLDS].refine(cc.Seeds.from_labels(image, marks)) for marks in strokes]
        scores.append([protocol.iou(each.predict(image), truth) for each in refined])
    timing.print_table(
        ["Mean IoU, refined with strokes on", *MARKED], [[folder.name, *np.mean(scores, axis=0)]]
    )


def main():
    data = timing.data_folder(__doc__)
    folders = read_folders(data)
    models = held_out_models(folders)
    print_cross_validation(models, folders)
    print_refined(models, folders["people"], data / "stills" / "skin-people")
    print_other_folders(folders)


if __name__ == "__main__":
    main()
