"""Score the models by the protocols: on the marked image, on other images, and under changed light."""

import numpy as np

import chromacut as cc
from benchmarks import protocol
from benchmarks.timing import data_folder, print_table
from chromacut.segmenters import METHODS


def fitter(method):
    def fit(images, scribbles):
        return METHODS[method]().fit(sum(map(cc.Seeds.from_labels, images, scribbles))).predict

    return fit


def by_set(score, data, methods):
    folders = protocol.color_sets(data)
    rows = {method: [score(fitter(method), folder) for folder in folders] for method in methods}
    print_table(
        [f"`{score.__name__}`", *(folder.name for folder in folders), "Mean"],
        [[method, *row, np.mean(row)] for method, row in rows.items()],
    )


def lighting(data, methods):
    rows = {method: list(protocol.lighting(fitter(method), data).values()) for method in methods}
    print_table(
        ["`lighting`", *protocol.LIGHTS, "Worst over plain"],
        [[method, *row, f"{min(row[1:]) / row[0]:.0%}"] for method, row in rows.items()],
    )


def main(data, methods=METHODS):
    by_set(protocol.same_image, data, methods)
    by_set(protocol.transfer, data, methods)
    lighting(data, methods)


if __name__ == "__main__":
    main(data_folder(__doc__))
