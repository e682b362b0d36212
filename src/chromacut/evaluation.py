"""Score labels against the truth."""

from typing import TYPE_CHECKING, Any

import numpy as np

from chromacut.errors import ChromacutError

if TYPE_CHECKING:
    import pandas as pd


def evaluate(labels: Any, truth: Any, *, ignore: int | None = None) -> "pd.DataFrame":
    """IoU, precision and recall of each class.

    Parameters
    ----------
    labels, truth : array-like
        Of one shape, with 0 for background. Classes are matched by value; but if each has only one, those
        two are compared whatever their values, so that a 0/1 or 0/255 mask serves as truth.
    ignore : int, optional
        A value of ``truth`` whose pixels are left out.

    Returns
    -------
    DataFrame
        A row for each class: ``class``, ``iou``, ``precision``, ``recall``. 0 out of 0 is NaN.

    Examples
    --------
    >>> evaluate([[2, 2, 0, 0]], [[1, 0, 0, 0]])
       class  iou  precision  recall
    0      2  0.5        0.5     1.0
    """
    import pandas as pd

    labels, truth = np.asarray(labels), np.asarray(truth)
    if labels.shape != truth.shape:
        raise ChromacutError(
            f"The truth has shape {truth.shape}, but the labels have shape {labels.shape}. "
            "Use the truth that was drawn on this image."
        )
    known = slice(None) if ignore is None else truth != ignore
    found, actual = labels[known].ravel(), truth[known].ravel()
    ours, theirs = (sorted(int(v) for v in pd.unique(values) if v) for values in (found, actual))
    if len(ours) == len(theirs) == 1:
        pairs = [(ours[0], theirs[0])]
    else:
        pairs = [(value, value) for value in sorted({*ours, *theirs})]
    counts = [_counts(found == ours, actual == theirs) for ours, theirs in pairs]
    table = pd.DataFrame(counts, columns=["hits", "found", "actual"], dtype=float)
    return pd.DataFrame(
        {
            "class": [value for value, _ in pairs],
            "iou": table.hits / (table.found + table.actual - table.hits),
            "precision": table.hits / table.found,
            "recall": table.hits / table.actual,
        }
    )


def _counts(found: np.ndarray, actual: np.ndarray) -> list[int]:
    return [int(np.count_nonzero(mask)) for mask in (found & actual, found, actual)]
