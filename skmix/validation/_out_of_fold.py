"""Out-of-fold predictions for folds that need not partition the rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import check_cv

from skmix._folds import Splits, count_rows, run_folds
from skmix._inspect import refuse_frozen
from skmix._utils.errors import InputError
from skmix._utils.types import CrossValidation, TargetLike
from skmix.mixtures import MixturesLike, has_weight, is_mixture_table, parse_mixtures, target_for


def out_of_fold_predict(
    estimator: BaseEstimator,
    X: MixturesLike,
    y: TargetLike,
    *,
    cv: CrossValidation,
    groups: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Predict every test row of every fold, with the estimator refitted on the fold's training.

    Unlike `cross_val_predict`, this takes folds that test a row twice or not at all.

    Parameters
    ----------
    estimator : regressor or classifier
        It is cloned for every fold.
    X : table of mixtures, or numbers
        The rows to split.
    y : array-like
        The measured values, or the classes.
    cv : int, splitter or iterable of (train, test)
        The folds, as in scikit-learn.
    groups : array-like, default=None
        Passed to the splitter.
    params : dict, default=None
        Passed to `fit`; an entry with one value per row is cut to the fold.
    n_jobs : int, default=None
        Number of joblib workers.

    Returns
    -------
    DataFrame
        ``row`` (the position in X), ``fold``, ``prediction``, ``observed`` and ``novelty``, which
        compares the row with that fold's training rows. Sorted by row, then fold. A classifier
        with `predict_proba` adds a ``probability_<class>`` for each class.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> X = [["CO", "O", 0.2, 0.8], ["CO", "O", 0.6, 0.4], ["CCO", "O", 0.5, 0.5]]
    >>> out_of_fold_predict(DummyRegressor(), X, [1, 2, 3], cv=[([0], [1, 2])])
       row  fold  prediction  observed        novelty
    0    1     0         1.0       2.0  known_mixture
    1    2     0         1.0       3.0   new_compound
    """
    refuse_frozen(estimator)
    table = parse_mixtures(X, "all") if is_mixture_table(X) else None
    y = target_for(estimator, y, X, count_rows(X))
    rows = np.arange(len(y))
    folds = [(rows[train], rows[test]) for train, test in check_cv(cv).split(X, y, groups)]
    if not folds:
        raise InputError("cv gave no folds. A generator is used up by one call: pass a list.")
    held_out, splits = run_folds(
        estimator, X, y, Splits({"cv": folds}), params=params, n_jobs=n_jobs, is_quiet=False
    )
    if splits.failed:
        raise splits.failed["cv"].refusal
    held_out["novelty"] = "unknown"
    if table is not None:
        is_weighted = has_weight(estimator, params or {}, y)
        held_out["novelty"] = np.concatenate(
            [
                table.take(test).novelty(table.take(train[is_weighted[train]]))
                for train, test in folds
            ]
        )
    ordered = held_out.sort_values(["row", "fold"], ignore_index=True)
    first = ["row", "fold", "prediction", "observed", "novelty"]
    return ordered[[*first, *ordered.columns.drop([*first, "split"])]]
