"""Look inside a fitted Pipeline, search or other wrapper."""

from collections.abc import Iterator
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from skmix.mixtures import is_mixture_table

# Where a fitted wrapper keeps the estimator that it hands X to, unchanged.
_INNER = ("best_estimator_", "regressor_")
_PARTS = (*_INNER, "featurizer_", "estimator_", "baseline_")


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """Return the transformers that X passes through, and the regressor at their end."""
    if isinstance(estimator, FrozenEstimator):
        return unwrap(estimator.estimator)
    if isinstance(estimator, Pipeline):
        transformers, final = unwrap(estimator[-1])
        return [step for step in _steps(estimator)[:-1] if step is not None] + transformers, final
    if hasattr(estimator, "baseline_"):
        return unwrap(estimator.estimator_)
    for name in _INNER:
        if hasattr(estimator, name):
            return unwrap(getattr(estimator, name))
    return [], estimator


def final_inputs(estimator: Any, X: Any) -> tuple[Any, Any]:
    """Return the innermost regressor, and X as that regressor receives it."""
    transformers, final = unwrap(estimator)
    for transformer in transformers:
        X = transformer.transform(X)
    return final, X


def gives_std(estimator: Any) -> bool:
    return "return_std" in signature(unwrap(estimator)[1].predict).parameters


def is_frozen(estimator: Any) -> bool:
    """Tell whether fitting would leave the model's regressor as it is."""
    if isinstance(estimator, FrozenEstimator):
        return hasattr(estimator, "predict")
    parameters = estimator.get_params(deep=False).values()
    named = [item for value in parameters if isinstance(value, list) for item in value]
    parts = [*parameters, *(item[1] for item in named if isinstance(item, tuple) and item[1:])]
    return any(is_frozen(part) for part in parts if hasattr(part, "get_params"))


def reported_reasons(estimator: Any, X: Any) -> Iterator[NDArray[np.object_]]:
    """Collect `outside_reasons` from every part of a model that sees the mixtures."""
    if isinstance(estimator, FrozenEstimator):
        yield from reported_reasons(estimator.estimator, X)
    elif hasattr(estimator, "outside_reasons"):
        yield estimator.outside_reasons(X)
    elif isinstance(estimator, Pipeline):
        steps = [step for step in _steps(estimator) if step is not None]
        for step in steps:
            yield from reported_reasons(step, X)
            if step is steps[-1] or hasattr(step, "outside_reasons"):
                break
            if not is_mixture_table(X := step.transform(X)):
                break
    elif hasattr(estimator, "transformers_"):
        for _, part, columns in estimator.transformers_:
            if hasattr(part, "fit") and is_mixture_table(own := _safe_indexing(X, columns, axis=1)):
                yield from reported_reasons(part, own)
    else:
        parts = [part for _, part in getattr(estimator, "transformer_list", ())]
        parts += getattr(estimator, "named_estimators_", {}).values()
        parts += [getattr(estimator, name, None) for name in _PARTS]
        for part in parts:
            if hasattr(part, "fit"):
                yield from reported_reasons(part, X)


def _steps(pipeline: Pipeline) -> list[Any]:
    return [None if isinstance(step, str) else step for _, step in pipeline.steps]
