"""What a fitted model is, as data. Each estimator states its own facts, and wrappers amend them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from skmix._utils.types import Array
from skmix.mixtures import is_mixture_table


@dataclass(frozen=True)
class Scale:
    """An increasing map z = forward(y) on which a model's errors are even; `slope` is dz/dy."""

    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]


@dataclass(frozen=True)
class Physics:
    """What a model says before it learns from y: `predict` is in y's unit, and NaN if it cannot."""

    name: str
    predict: Callable[[Any], Array]


@dataclass(frozen=True)
class LookUps:
    """What a model took from the handbook.

    Attributes
    ----------
    used : tuple of str
        What the fit gave weight to, such as ``"boiling point"``, the weightiest first.
    own_value : str
        The constant that is the target itself for a pure compound, if there is one. A held-out
        compound for which it is listed is not wholly new to the model.
    with_own_value : tuple of str
        The training compounds for which `own_value` is listed.
    """

    used: tuple[str, ...] = ()
    own_value: str = ""
    with_own_value: tuple[str, ...] = ()


@dataclass(frozen=True)
class TargetChange:
    """One step from y to what the final regressor is fitted to.

    `formula` writes it around ``{}``, as in ``"ln({})"``, and `apply` takes X and the values. A
    shift leaves every error as it is, in y's unit.
    """

    formula: str
    apply: Callable[[Any, Array], Array]
    is_shift: bool = False


@dataclass(frozen=True)
class LinearEquation:
    """``intercept + features(X) @ coefficients``, fitted by least squares.

    Attributes
    ----------
    coefficients : Series
        By the name of the descriptor.
    errors_by_size : Series
        The inner error of the selection at each number of descriptors.
    n_consensus : int
        The model predicts the median of this many equations, of which this is the best.
    featurizer : transformer or None
        What computed the descriptors.
    """

    intercept: float
    coefficients: pd.Series
    features: Callable[[Any], Array]
    errors_by_size: pd.Series
    n_consensus: int = 1
    featurizer: BaseEstimator | None = None

    def text(self, left_side: str) -> str:
        terms = "".join(
            f" {'-' if coefficient < 0 else '+'} {abs(coefficient):.6g} {name}"
            for name, coefficient in self.coefficients.items()
        )
        return f"{left_side} = {self.intercept:.6g}{terms}"


@dataclass(frozen=True)
class ModelFacts:
    """What `describe` knows of a fitted model. Every callable takes the X that the model takes.

    Attributes
    ----------
    final : estimator
        The innermost regressor or classifier.
    steps : tuple of transformers
        What X passes through on its way to `final`.
    name : str
        A noun phrase, such as ``"Le Chatelier's rule"``.
    summary, interpretation : str
        For the report: how the model works, and what can be read from it.
    law : str
        The blending law that comes closest to what `final` learned.
    equation : LinearEquation or None
    target_changes : tuple of TargetChange
        The way from y to what `final`, its `equation` and its `law` describe.
    scale : Scale or None
        The scale of y on which to build intervals, learned or given.
    baseline : ModelFacts or None
        The model that this one starts from.
    physics : Physics or None
    given_pure_values : bool
        Whether the user gave it the target's values for the pure compounds.
    look_ups : LookUps or None
        None if it looks nothing up.
    is_linear : bool
        Whether `final` is linear in its `inputs`.
    inputs : callable
        The numbers that `final` works on, or None if it takes mixtures and keeps them.
    predict_with_std : callable or None
        Predictions and their standard deviations, both in y's unit.
    uncapped : callable or None
        For a model that stops at an inferred cap of the measurement, its predictions without that.
        They are NaN where y has no such value.
    predicts_likeliest : bool
        Whether `predict` is known to give the class with the highest probability.
    chosen : mapping
        The parameters that a search chose.
    as_chosen : estimator or None
        What Y-randomisation refits, if not the same recipe.
    """

    final: BaseEstimator
    inputs: Callable[[Any], Any]
    name: str
    steps: tuple[BaseEstimator, ...] = ()
    summary: str = ""
    interpretation: str = ""
    law: str = ""
    equation: LinearEquation | None = None
    target_changes: tuple[TargetChange, ...] = ()
    scale: Scale | None = None
    baseline: "ModelFacts | None" = None
    physics: Physics | None = None
    given_pure_values: bool = False
    look_ups: LookUps | None = None
    is_linear: bool = False
    predict_with_std: Callable[[Any], tuple[Array, Array]] | None = None
    uncapped: Callable[[Any], Array] | None = None
    predicts_likeliest: bool = False
    chosen: Mapping[str, Any] = field(default_factory=dict)
    as_chosen: BaseEstimator | None = None

    @classmethod
    def of(cls, final: BaseEstimator, **facts: Any) -> Self:
        """State the facts of an estimator; the rest follow from scikit-learn's conventions."""
        usual: dict[str, Any] = {
            "name": type(final).__name__,
            "inputs": _as_numbers,
            "is_linear": hasattr(final, "coef_"),
        }
        if takes_return_std(final):
            usual["predict_with_std"] = lambda X: final.predict(X, return_std=True)
        return cls(final, **usual | facts)

    @property
    def gives_std(self) -> bool:
        return self.predict_with_std is not None

    @property
    def keeps_unit(self) -> bool:
        """Whether an error of `final` is the same error in y."""
        return all(change.is_shift for change in self.target_changes)

    def response(self, X: Any, y: Array) -> Array:
        """Return what `final` is fitted to, for these rows."""
        for change in self.target_changes:
            y = change.apply(X, y)
        return y

    def response_name(self, target: str) -> str:
        """Write what `final` is fitted to, such as ``ln(viscosity)``."""
        for change in self.target_changes:
            target = change.formula.replace("{}", target)
        return target

    def starting_from(self, baseline: "ModelFacts") -> Self:
        """Return the facts of this model when it builds on the predictions of another."""
        return replace(
            self,
            baseline=baseline,
            physics=baseline.physics or self.physics,
            given_pure_values=self.given_pure_values or baseline.given_pure_values,
        )

    def after(self, step: BaseEstimator) -> Self:
        """Return the facts of this model when X passes through a fitted transformer first."""

        def fed(function: Callable[..., Any]) -> Callable[..., Any]:
            return lambda X, *others: function(step.transform(X), *others)

        equation, physics = self.equation, self.physics
        return replace(
            self,
            steps=(step, *self.steps),
            inputs=fed(self.inputs),
            equation=equation and replace(equation, features=fed(equation.features)),
            target_changes=tuple(replace(own, apply=fed(own.apply)) for own in self.target_changes),
            baseline=self.baseline and self.baseline.after(step),
            physics=physics and replace(physics, predict=fed(physics.predict)),
            predict_with_std=self.predict_with_std and fed(self.predict_with_std),
            uncapped=self.uncapped and fed(self.uncapped),
            as_chosen=None,
        )


@runtime_checkable
class DescribesItself(Protocol):
    """An estimator that states its own facts, usually as ``ModelFacts.of(self, summary=...)``."""

    def model_facts(self) -> ModelFacts: ...


def takes_return_std(estimator: BaseEstimator) -> bool:
    return hasattr(estimator, "predict") and "return_std" in signature(estimator.predict).parameters


def _as_numbers(X: Any) -> Any:
    if is_mixture_table(X):
        return None
    if issparse(X):
        return X.tocsr()
    if isinstance(X, pd.DataFrame):
        X = X.select_dtypes(["number", "bool"]).to_numpy(np.float64, na_value=np.nan)
    return np.asarray(X, dtype=np.float64)
