"""The `cv` argument of the selector, as explicit folds."""

from typing import Any

import numpy as np
from sklearn.model_selection import LeaveOneOut, check_cv

from skmix.splitters import CompoundsOut, MixturesOut, PointsOut

Folds = list[tuple[np.ndarray, np.ndarray]]

_MIXTURE_SPLITTERS = {"points": PointsOut, "mixtures": MixturesOut, "compounds": CompoundsOut}


def inner_folds(cv: Any, X: Any, y: np.ndarray, groups: Any, *, classifier: bool) -> Folds | None:
    """Return the (train, test) row numbers of each fold, or None for leave-one-out."""
    if isinstance(cv, LeaveOneOut) or (isinstance(cv, str) and cv == "loo"):
        return None
    if isinstance(cv, str):
        if cv not in _MIXTURE_SPLITTERS:
            raise ValueError(
                "cv must be 'loo', 'points', 'mixtures', 'compounds', a number of folds, a "
                f"splitter or a list of (train, test) pairs, got {cv!r}."
            )
        if groups is None:
            raise ValueError(
                f"cv={cv!r} needs to know the compounds of each row, but no groups arrived. Pass "
                "groups=mixture_groups(X) to fit (in a Pipeline: geneticselector__groups=...), "
                "or use GAMLRRegressor, which does so itself."
            )
        cv = _MIXTURE_SPLITTERS[cv]()

    rows = np.arange(len(y))
    splits = check_cv(cv, y, classifier=classifier).split(X, y, groups)
    try:
        folds = [(rows[train], rows[test]) for train, test in splits]
    except IndexError as error:
        raise ValueError(f"The folds of cv do not fit the {len(y)} rows of X: {error}") from error
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise ValueError(
            "cv must give at least one fold, each with rows to train on and rows to test. "
            "A generator of folds is used up by one fit: pass a list."
        )
    return folds
