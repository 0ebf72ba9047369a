"""Statistics of predicted classes and their probabilities."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_auc_score

from skmix._utils.types import Array, Mask

_CLASS_SCORES = ("log_loss", "brier", "roc_auc", "accuracy", "balanced_accuracy")
# One row whose class was ruled out, as a class that its fold lacks is, must not decide the mean.
LEAST_PROBABILITY = 1e-3
_N_BINS = 10


def probability_column(label: object) -> str:
    """Name the column that holds the probability of a class.

    Parameters
    ----------
    label : str, bool or int
        One of ``classes_``.

    Returns
    -------
    str
        The name, in `ApplicabilityDomain.assess` and `out_of_fold_predict`.

    Examples
    --------
    >>> probability_column(True)
    'probability_True'
    """
    return f"probability_{label}"


def observed_probabilities(rows: pd.DataFrame, classes: ArrayLike) -> Array:
    """Return the probability that each row gave to the class that it turned out to have.

    Parameters
    ----------
    rows : DataFrame
        ``observed`` and each class's probability, as `out_of_fold_predict` gives.
    classes : array-like
        The classes that have a probability.

    Returns
    -------
    ndarray of shape (n_rows,)
        0 where the observed class is none of `classes`.

    Examples
    --------
    >>> rows = pd.DataFrame({"observed": ["b", "c"], "probability_a": 0.25, "probability_b": 0.75})
    >>> observed_probabilities(rows, ["a", "b"])
    array([0.75, 0.  ])
    """
    is_class, probabilities = _indicators(rows, np.asarray(classes))
    return (probabilities * is_class).sum(axis=1)


def class_scores(rows: pd.DataFrame, classes: ArrayLike) -> dict[str, float]:
    """Score predicted classes and their probabilities.

    Parameters
    ----------
    rows : DataFrame
        ``observed``, ``prediction`` and each class's probability, as `out_of_fold_predict` gives.
    classes : array-like
        All classes, also those that no row has.

    Returns
    -------
    dict
        ``log_loss``, with no probability taken as less than 0.001. ``brier``, half the squared
        error summed over the classes, so from 0 to 1. ``roc_auc``, the mean of each observed class
        against the rest, or NaN with one class. ``accuracy``. ``balanced_accuracy``, the mean
        recall of the observed classes.

    Examples
    --------
    >>> rows = pd.DataFrame({"observed": ["a", "b"], "prediction": ["a", "a"]})
    >>> rows["probability_a"], rows["probability_b"] = [1.0, 0.5], [0.0, 0.5]
    >>> {name: round(value, 3) for name, value in class_scores(rows, ["a", "b"]).items()}
    {'log_loss': 0.347, 'brier': 0.125, 'roc_auc': 1.0, 'accuracy': 0.5, 'balanced_accuracy': 0.5}
    """
    if rows.empty:
        return dict.fromkeys(_CLASS_SCORES, np.nan)
    is_class, probabilities = _indicators(rows, np.asarray(classes))
    is_right = rows["observed"].to_numpy(object) == rows["prediction"].to_numpy(object)
    present = np.flatnonzero(is_class.any(axis=0))
    ranked = present[-1:] if is_class.shape[1] == 2 else present  # two classes share one curve
    areas = [roc_auc_score(is_class[:, k], probabilities[:, k]) for k in ranked if present.size > 1]
    values = (
        -np.log(np.maximum(observed_probabilities(rows, classes), LEAST_PROBABILITY)).mean(),
        np.square(probabilities - is_class).sum(axis=1).mean() / 2,
        np.mean(areas or np.nan),
        is_right.mean(),
        pd.Series(is_right).groupby(rows["observed"].to_numpy()).mean().mean(),
    )
    return dict(zip(_CLASS_SCORES, map(float, values), strict=True))


def calibration_table(rows: pd.DataFrame, classes: ArrayLike) -> pd.DataFrame:
    """Compare predicted probabilities with how often each class was observed.

    Parameters
    ----------
    rows : DataFrame
        ``observed`` and each class's probability, as `out_of_fold_predict` gives.
    classes : array-like
        All classes. Of two, only the second is listed, as the first mirrors it.

    Returns
    -------
    DataFrame
        For each ``label`` and each tenth of the probability scale that holds rows: their number
        ``n``, the mean ``predicted`` probability, and the ``observed`` share of the class.

    Examples
    --------
    >>> rows = pd.DataFrame({"observed": list("aaab"), "probability_a": 0.5, "probability_b": 0.5})
    >>> calibration_table(rows, ["a", "b"])
      label  n  predicted  observed
    0     b  4        0.5      0.25
    """
    labels = np.asarray(classes)
    is_class, probabilities = _indicators(rows, labels)
    parts = []
    for k in range(len(labels) == 2, len(labels)):
        own = pd.DataFrame({"predicted": probabilities[:, k], "observed": is_class[:, k]})
        bins = own.groupby(np.minimum(_N_BINS * probabilities[:, k], _N_BINS - 1).astype(int))
        parts.append(bins.mean().assign(label=labels[k], n=bins.size()))
    return pd.concat(parts, ignore_index=True)[["label", "n", "predicted", "observed"]]


def _indicators(rows: pd.DataFrame, classes: NDArray[Any]) -> tuple[Mask, Array]:
    is_class = rows["observed"].to_numpy(object)[:, None] == classes.astype(object)
    return is_class, rows[list(map(probability_column, classes))].to_numpy(np.float64)
