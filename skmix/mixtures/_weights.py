"""How an estimator takes in `sample_weight`, and how a wrapper finds it among its parameters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import has_fit_parameter

from skmix._utils.errors import InputError, Refusal
from skmix._utils.types import Array, Mask, TargetLike
from skmix.mixtures._columns import as_numbers


def one_per_row(name: str, values: TargetLike, y: pd.Series) -> NDArray[Any]:
    """Return an argument of `fit` as an array, if it has one value for each row of `y`."""
    given = np.asarray(values)
    if given.shape != y.shape:
        raise InputError(f"y has {len(y):,} values, but {name} has the shape {given.shape}.")
    return given


def read_weights(sample_weight: TargetLike | None, y: pd.Series) -> Array:
    """Return one weight for each row of `y`, or say which is no weight."""
    if sample_weight is None:
        return np.ones(len(y))
    given = one_per_row("sample_weight", sample_weight, y)
    weights = as_numbers(pd.Series(given.astype(float) if given.dtype == bool else given))[0]
    if (faulty := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
        raise InputError(
            f"Row {y.index[faulty[0]]}, sample_weight: found {given[faulty[0]]}. Use a finite "
            "number of at least 0."
        )
    if not weights.any():
        raise Refusal("Every sample_weight is zero, so there is nothing to learn from.")
    return weights


def has_weight(estimator: BaseEstimator, params: Mapping[str, Any], y: pd.Series) -> Mask:
    """Mark the rows that count when `estimator` is fitted with `params`.

    Only the weights of the final model decide. Those of a scaler before it leave no row out.
    """
    weights = _final_params(estimator, params).get("sample_weight") if params else None
    is_by_row = weights is not None and np.ndim(weights) > 0
    return read_weights(weights if is_by_row else None, y) > 0


def _final_params(estimator: BaseEstimator, params: Mapping[str, Any]) -> Mapping[str, Any]:
    """Follow the parameters of `fit` to the model within any Pipelines and wrappers."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        own = {key.removeprefix(f"{name}__"): value for key, value in params.items()}
        return _final_params(last, own)
    inner = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    if inner is not None and not has_fit_parameter(estimator, "sample_weight"):
        return _final_params(inner, params)
    if not get_config()["enable_metadata_routing"]:
        return params
    mapping = MethodMapping().add(caller="fit", callee="fit")
    router = MetadataRouter(owner="fit").add(model=estimator, method_mapping=mapping)
    return router.route_params(caller="fit", params=params)["model"]["fit"]
