import numpy as np
import pytest
from skimage.measure import label

from chromacut.kernels.components import areas, connect, find_runs, paint


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("background", [False, True])
def test_components_agree_with_scikit_image(diagonal, background):
    rng = np.random.default_rng(0)
    for _ in range(100):
        labels = rng.choice(3, rng.integers(1, [20, 150]), p=rng.dirichlet([1, 1, 1])).astype(np.uint8)
        runs = find_runs(labels, background)
        ids, count = connect(runs, diagonal)
        found = np.zeros(labels.shape, np.uint32)
        paint(found, runs, ids + 1)
        expected = label(labels, background=-1 if background else 0, connectivity=1 + diagonal)
        np.testing.assert_array_equal(found, expected)
        np.testing.assert_array_equal(areas(runs, ids, count), np.bincount(expected.ravel())[1:])
