"""How an estimator takes in X and y."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from skmix._text import some_of
from skmix.mixtures._columns import as_numbers, has_slot_names
from skmix.mixtures._parser import name_row, parse_mixtures
from skmix.mixtures._table import MixtureTable


def fit_table(estimator: BaseEstimator, X: Any) -> MixtureTable:
    """Parse the training table with the estimator's `conditions`, and record its columns.

    An estimator without that parameter takes any numeric column, and leaves the check to the
    estimators that it holds.
    """
    declared = getattr(estimator, "conditions", "all")
    if hasattr(estimator, "conditions") and isinstance(declared, str):
        declared = [declared]
    table = parse_mixtures(X, declared)
    if not isinstance(X, MixtureTable):
        validate_data(estimator, X, skip_check_array=True)
    estimator.condition_names_ = table.condition_names
    return table


def fitted_table(estimator: BaseEstimator, X: Any) -> MixtureTable:
    """Parse a table for a fitted estimator, with the conditions in their training order.

    The number of slots and the order of the columns are free to differ from training.
    """
    check_is_fitted(estimator)
    names = tuple(estimator.condition_names_)
    is_strict = hasattr(estimator, "conditions")
    is_named = has_slot_names(X) or isinstance(X, MixtureTable)
    table = parse_mixtures(X, names if is_strict or not is_named else "all")
    if absent := [name for name in names if name not in table.condition_names]:
        raise ValueError(f"X has no column for the condition {some_of(map(repr, absent))}.")
    if is_strict and (extra := [name for name in table.condition_names if name not in names]):
        raise ValueError(
            f"X has the condition {some_of(map(repr, extra))}, which the training data did not. "
            "The model cannot take it into account: drop it, or train with it."
        )
    order = [table.condition_names.index(name) for name in names]
    return replace(table, conditions=table.conditions[:, order], condition_names=names)


def check_target(y: Any, n_rows: int) -> NDArray[np.float64]:
    """Return `y` as finite floats, one per row, or say which value is not."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    cells = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if len(cells) != n_rows:
        raise ValueError(f"X has {n_rows:,} rows, but y has {len(cells):,} values.")
    values = as_numbers(cells)[0]
    faulty = np.flatnonzero(~np.isfinite(values))
    if faulty.size:
        name = "y" if getattr(y, "name", None) in (None, "") else y.name
        raise ValueError(
            f"Row {name_row(cells, faulty[0])}, target {name!r}: the value is missing or not a "
            f"finite number (found {cells.iloc[faulty[0]]}; NaN, inf or text in {faulty.size:,} of "
            f"{n_rows:,} rows). Fill in these values, or remove their rows."
        )
    return values


def named_target(y: Any, X: Any, n_rows: int) -> pd.Series:
    """Check `y`, index it like `X`, and keep its name, which can pick a column of pure values."""
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.Series(check_target(y, n_rows), index, name=getattr(y, "name", None) or None)


def set_mixture_tags(tags: Tags) -> Tags:
    """Tell scikit-learn that an estimator takes text, and empty slots."""
    tags.input_tags.string = True
    tags.input_tags.allow_nan = True
    if tags.transformer_tags is not None:
        tags.transformer_tags.preserves_dtype = []
    return tags
