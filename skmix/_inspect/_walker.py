"""The one walker: look inside Pipelines, searches and other wrappers.

skmix's estimators describe themselves. scikit-learn's wrappers are registered here, and any other
estimator is opaque.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import singledispatch
from inspect import get_annotations
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing, get_tags

from skmix._inspect._facts import DescribesItself, ModelFacts, Scale, TargetChange, takes_return_std
from skmix._utils.errors import InputError
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.types import Array, Texts
from skmix.mixtures import CompoundTable, TableSchema, is_mixture_table

_FORMULAS: dict[object, str] = {np.log: "ln({})", np.log1p: "ln(1 + {})"}
# These map onto all numbers, so that any interval on their scale can be mapped back.
_LOGARITHMS = (np.log, np.log1p, np.log2, np.log10)
_RELATIVE_STEP = 1e-6


@runtime_checkable
class HoldsTables(Protocol):
    """A fitted part that looks compounds up in the user's tables, and can be given more rows."""

    @property
    def tables(self) -> list[CompoundTable]: ...

    def add_compounds(self, table: pd.DataFrame) -> bool: ...


@runtime_checkable
class NeedsPureValues(Protocol):
    """An estimator that cannot predict a compound without that compound's measured value."""

    pure_values: Any

    def gather_pure_values(self, X: Any, y: Any) -> pd.DataFrame: ...


@runtime_checkable
class _Search(Protocol):
    """A refitted search over parameters. scikit-learn's searches have no public base class."""

    estimator: BaseEstimator
    best_estimator_: BaseEstimator
    best_params_: dict[str, Any]
    cv_results_: dict[str, Any]


# The next three are known by their attributes, as importing their packages slows every command.
@runtime_checkable
class _TransformsTarget(Protocol):
    """A fitted TransformedTargetRegressor."""

    func: Callable[[Array], Array] | None
    transformer: Any
    transformer_: Any
    regressor_: BaseEstimator


@runtime_checkable
class _Ensemble(Protocol):
    """A fitted voting or stacking ensemble."""

    estimators_: list[BaseEstimator]
    named_estimators_: dict[str, Any]


@runtime_checkable
class _TransformsColumns(Protocol):
    """A fitted ColumnTransformer."""

    transformers_: list[tuple[str, Any, Any]]
    output_indices_: dict[str, slice]


@runtime_checkable
class _ReadsMixtures(Protocol):
    schema_: TableSchema


@runtime_checkable
class _GivesReasons(Protocol):
    def outside_reasons(self, X: Any) -> Texts: ...


@runtime_checkable
class _SelectsFeatures(Protocol):
    def selected_features(self, X: Any) -> Array: ...


@singledispatch
def describe(fitted: BaseEstimator) -> ModelFacts:
    """Return the facts of a fitted model, through any wrappers.

    >>> from sklearn.compose import TransformedTargetRegressor
    >>> from sklearn.linear_model import Ridge
    >>> model = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp)
    >>> facts = describe(model.fit([[0], [1]], [1, 2]))
    >>> facts.final, facts.response_name("viscosity")
    (Ridge(), 'ln(viscosity)')
    """
    if isinstance(fitted, DescribesItself):
        return fitted.model_facts()
    if isinstance(fitted, _Search):
        return _describe_search(fitted)
    if isinstance(fitted, _TransformsTarget):
        return _describe_transformed(fitted)
    is_given = any(describe(part.estimator).given_pure_values for part in _parts(fitted))
    return ModelFacts.of(fitted, given_pure_values=is_given)


@describe.register
def _describe_frozen(fitted: FrozenEstimator) -> ModelFacts:
    return describe(fitted.estimator)


@describe.register
def _describe_pipeline(fitted: Pipeline) -> ModelFacts:
    *steps, last = _steps(fitted)
    facts = describe(last)
    for step in reversed(steps):
        facts = facts.after(step)
    return facts


def _describe_search(fitted: _Search) -> ModelFacts:
    facts = replace(describe(fitted.best_estimator_), chosen=fitted.best_params_, as_chosen=None)
    if not _swaps_kinds_of_model(fitted):
        return facts
    # Another fold's winner may have other inputs, or another scale of error.
    inputs = ModelFacts.of(fitted).inputs
    return replace(facts, inputs=inputs, is_linear=False, predict_with_std=None, scale=None)


def _describe_transformed(fitted: _TransformsTarget) -> ModelFacts:
    inner = describe(fitted.regressor_)
    if fitted.func is None and fitted.transformer is None:
        return inner
    forward = _on_one_column(fitted.transformer_.transform)
    inverse = _on_one_column(fitted.transformer_.inverse_transform)
    function = type(fitted.transformer) if fitted.func is None else fitted.func
    name = getattr(function, "__name__", "")
    formula = _FORMULAS.get(function, f"{name if name.isidentifier() else 'f'}({{}})")
    physics, with_std, uncapped = inner.physics, inner.predict_with_std, inner.uncapped

    def predict_with_std(X: Any) -> tuple[Array, Array]:
        assert with_std is not None
        mean, std = with_std(X)
        return inverse(mean), std * np.abs(_slope(inverse, mean))

    def predict_uncapped(X: Any) -> Array:
        assert uncapped is not None
        with np.errstate(all="ignore"):  # a square has no root below 0
            values = inverse(transformed := uncapped(X))
            if (is_valid := np.isfinite(values)).any():
                is_valid[is_valid] = np.isclose(forward(values[is_valid]), transformed[is_valid])
        return np.where(is_valid, values, np.nan)

    return replace(
        inner,
        target_changes=(TargetChange(formula, lambda _, y: forward(y)), *inner.target_changes),
        scale=_scale_within(forward, inverse, inner.scale) if function in _LOGARITHMS else None,
        physics=physics and replace(physics, predict=lambda X: inverse(physics.predict(X))),
        predict_with_std=with_std and predict_with_std,
        uncapped=uncapped and predict_uncapped,
        as_chosen=None,
    )


def _on_one_column(function: Callable[[Array], Any]) -> Callable[[Array], Array]:
    return lambda values: np.ravel(function(np.reshape(values, (-1, 1))))


def _scale_within(
    forward: Callable[[Array], Array], inverse: Callable[[Array], Array], inner: Scale | None
) -> Scale:
    if inner is None:
        return Scale(forward, inverse, lambda y: _slope(forward, y))
    return _scale_within(
        lambda y: inner.forward(forward(y)), lambda z: inverse(inner.inverse(z)), None
    )


def _slope(function: Callable[[Array], Array], at: Array) -> Array:
    step = _RELATIVE_STEP * np.where(at == 0, 1, np.abs(at))
    return (function(at + step) - function(at - step)) / (2 * step)


def _swaps_kinds_of_model(search: _Search) -> bool:
    def kind(candidate: BaseEstimator) -> tuple[bool, ...]:
        parts = [part for part in recipe_parts(candidate) if hasattr(part, "predict")]
        tests = (
            takes_return_std,
            lambda part: get_tags(part).input_tags.string,
            lambda part: isinstance(part, _SelectsFeatures),
        )
        return tuple(any(map(test, parts)) for test in tests)

    candidates = (
        next((value for value in params.values() if hasattr(value, "predict")), search.estimator)
        for params in search.cv_results_["params"]
    )
    return len(set(map(kind, candidates))) > 1


class _Part(NamedTuple):
    """A fitted estimator inside another, with the columns of X that it takes, if not all."""

    estimator: BaseEstimator
    columns: Any = None


@singledispatch
def _parts(fitted: BaseEstimator) -> list[_Part]:
    """List the estimators among the fitted attributes that the class annotates."""
    if isinstance(fitted, _Search):
        return [_Part(fitted.best_estimator_)]
    if isinstance(fitted, _TransformsTarget):
        return [_Part(fitted.regressor_)]
    if isinstance(fitted, _Ensemble):
        return list(map(_Part, fitted.estimators_))
    if isinstance(fitted, _TransformsColumns):
        return _column_parts(fitted)
    names = [name for owner in type(fitted).__mro__ for name in get_annotations(owner)]
    state = (vars(fitted).get(name) for name in dict.fromkeys(names) if name.endswith("_"))
    return [_Part(value) for value in state if isinstance(value, BaseEstimator)]


_parts.register(FrozenEstimator, lambda fitted: [_Part(fitted.estimator)])
_parts.register(Pipeline, lambda fitted: list(map(_Part, _steps(fitted))))


@_parts.register
def _union_parts(fitted: FeatureUnion) -> list[_Part]:
    return [_Part(part) for _, part in fitted.transformer_list if not isinstance(part, str)]


def _column_parts(fitted: _TransformsColumns) -> list[_Part]:
    used = {name for name, output in fitted.output_indices_.items() if output.stop > output.start}
    return [_Part(part, columns) for name, part, columns in fitted.transformers_ if name in used]


def _steps(pipeline: Pipeline) -> list[BaseEstimator]:
    return [step for _, step in pipeline.steps if not (step is None or isinstance(step, str))]


def fitted_parts(fitted: BaseEstimator) -> Iterator[BaseEstimator]:
    """Yield a fitted model, and every fitted estimator inside it."""
    yield fitted
    for part in _parts(fitted):
        yield from fitted_parts(part.estimator)


def table_holders(fitted: BaseEstimator) -> list[HoldsTables]:
    """List the parts of a fitted model that hold tables by compound."""
    return [part for part in fitted_parts(fitted) if isinstance(part, HoldsTables)]


def categories_of(fitted: BaseEstimator) -> list[str]:
    """Name the text columns that some part of a fitted model reads as categories."""
    readers = (part for part in fitted_parts(fitted) if isinstance(part, _ReadsMixtures))
    return list(dict.fromkeys(name for part in readers for name in part.schema_.levels))


def row_reasons(fitted: BaseEstimator, X: Any) -> RowReasons:
    """Collect the reasons of every part that sees the compounds.

    A part that gives reasons speaks for everything inside it.
    """
    if issparse(X):
        return RowReasons.none(X.shape[0])
    return sum(_reasons(fitted, X), RowReasons.none(len(X)))


def _reasons(fitted: BaseEstimator, X: Any) -> Iterator[RowReasons]:
    if isinstance(fitted, ReasonsMixin):
        yield fitted.row_reasons(X)
    elif isinstance(fitted, _GivesReasons) and not isinstance(fitted, FrozenEstimator):
        yield RowReasons.from_texts(fitted.outside_reasons(X))
    elif isinstance(fitted, Pipeline):
        for step in (steps := _steps(fitted)):
            yield from _reasons(step, X)
            if step is steps[-1] or isinstance(step, _GivesReasons):
                break
            if not is_mixture_table(X := step.transform(X)):
                break
    else:
        for part, columns in _parts(fitted):
            yield from _reasons(part, X if columns is None else _columns(X, columns))


def _columns(X: Any, columns: Any) -> Any:
    return _safe_indexing(np.array(X, dtype=object) if isinstance(X, list) else X, columns, axis=1)


def recipe_parts(estimator: BaseEstimator) -> Iterator[BaseEstimator]:
    """Yield an estimator, fitted or not, and every estimator among its parameters."""
    yield estimator
    for value in estimator.get_params(deep=False).values():
        yield from _estimators_in(value)


def _estimators_in(value: object) -> Iterator[BaseEstimator]:
    if isinstance(value, BaseEstimator):
        yield from recipe_parts(value)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _estimators_in(item)


def is_frozen(estimator: BaseEstimator) -> bool:
    """Tell whether fitting would leave as it is a part that learned from the target."""
    return any(
        hasattr(part, "predict")
        or any(get_tags(held).target_tags.required for held in recipe_parts(part.estimator))
        for part in recipe_parts(estimator)
        if isinstance(part, FrozenEstimator)
    )


def refuse_frozen(estimator: BaseEstimator) -> None:
    """Raise unless a refit makes the model forget the rows that are held out."""
    if is_frozen(estimator):
        raise InputError(
            "A FrozenEstimator has seen the target of the rows that would be held out or shuffled, "
            "so its errors and intervals would be too small. Pass the unfitted estimator."
        )
