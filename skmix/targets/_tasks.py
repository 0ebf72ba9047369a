"""From a table with a column per target to one learning task for each."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype, is_numeric_dtype
from sklearn.base import BaseEstimator, clone, is_classifier

from skmix._folds import take_params
from skmix._utils.errors import InputError, about
from skmix._utils.text import some_of
from skmix._utils.types import Indices
from skmix.domain import ApplicabilityDomain
from skmix.mixtures import Target, read_weights
from skmix.models import MixtureClassifier, MixtureRegressor

TargetsLike: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike]
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


class Task(NamedTuple):
    """A target, the positions in X of the rows that have it, their values, and a new model.

    `params` are those of its `fit`, cut down to these rows.
    """

    target: Target
    rows: Indices
    y: pd.Series
    model: ApplicabilityDomain
    params: dict[str, Any]


def tasks_of(
    model: Any,
    y: TargetsLike,
    n_rows: int,
    params: Mapping[str, Mapping[str, Any]],
    shared: Mapping[str, Any] | None = None,
) -> list[Task]:
    """Return a `MultiTargetModel`'s tasks.

    `params` of `fit` are by target, for the rows of X. A target without an entry gets `shared`.
    """
    names = list(y if isinstance(y, Mapping) else getattr(y, "columns", ()))
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError("y must be a frame or a dict, with a named column for each target.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"y has more than one column {repeated[0]!r}.")
    if unknown := [name for name in (*(model.estimators or ()), *params) if name not in names]:
        raise InputError(f"{unknown[0]!r} is no target. y has {some_of(map(repr, names))}.")
    return [
        _task(model, _column(y[name], name, n_rows), params.get(name, shared or {}))
        for name in names
    ]


def _column(values: Any, name: str, n_rows: int) -> pd.Series:
    if np.shape(values) != (n_rows,):
        raise InputError(f"{name!r} must have one entry for each of the {n_rows:,} rows of X.")
    column = values if isinstance(values, pd.Series) else pd.Series(list(values))
    if not is_numeric_dtype(column):
        column = column.mask(column.astype(str).str.strip() == "")
    if column.isna().all():
        raise InputError(f"The target {name!r} has no value in any row.")
    return column.rename(name)


def _task(model: Any, column: pd.Series, params: Mapping[str, Any]) -> Task:
    target, rows = Target.of(column), np.flatnonzero(column.notna())
    y, own = column.iloc[rows].infer_objects(), take_params(params, rows, len(column))
    given = (model.estimators or {}).get(target.name)
    estimator = _default(y, own)(conditions=model.conditions) if given is None else clone(given)
    if not isinstance(estimator, ApplicabilityDomain):
        estimator = ApplicabilityDomain(estimator, coverage=model.coverage, n_jobs=model.n_jobs)
    if is_classifier(estimator):
        target = Target(target.name, kind="class")
    return Task(target, rows, target.label(y), estimator, own)


def _default(y: pd.Series, params: Mapping[str, Any]) -> type[BaseEstimator]:
    with about(f"Target {y.name!r}"):
        y = y[read_weights(params.get("sample_weight"), y) > 0]
    return MixtureRegressor if _holds_measurements(y) else MixtureClassifier


def _holds_measurements(y: pd.Series) -> bool:
    """One cell such as ">100" makes pandas read a column as text, and its values no classes."""
    if (kind := infer_dtype(y)) in _NUMBERS:
        return set(y) != {0, 1}
    if kind in ("boolean", "categorical"):
        return False
    texts = y.astype(str)
    are_grades = kind == "string" and texts.str.isdigit().all()
    return not are_grades and pd.to_numeric(texts, errors="coerce").notna().mean() > 0.5
