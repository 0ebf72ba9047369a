"""Learn only what a blending rule gets wrong."""

from dataclasses import replace
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.validation import check_is_fitted

from skmix._folds import is_censored, take_rows
from skmix._inspect import ModelFacts, TargetChange, describe, row_reasons
from skmix._utils.errors import InputError, Refusal
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.routing import route_fit, routed_params
from skmix._utils.types import Array, TargetLike
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    MixturesLike,
    fit_table,
    named_target,
    set_mixture_tags,
)


@runtime_checkable
class _ServesAsBaseline(Protocol):
    """A regressor that accepts more rows when its error is corrected afterwards."""

    def fit_as_baseline(self, X: MixturesLike, y: TargetLike) -> Self: ...

    def predict_as_baseline(self, X: MixturesLike) -> Array: ...

    def reasons_as_baseline(self, X: MixturesLike) -> RowReasons: ...


class DeviationRegressor(ReasonsMixin, RegressorMixin, BaseEstimator):
    """Fit a regressor to the deviation from a blending rule, and add the rule back.

    The prediction is ``baseline.predict(X) + estimator.predict(X)``. Pan et al. fit their three
    deviation rules in this way, with the linear rule Σ xᵢyᵢ as the baseline.

    Parameters
    ----------
    estimator : regressor
        Takes the mixture table, and is fitted to y minus the baseline.
    baseline : regressor
        Usually a `BlendingRuleRegressor`. Here, its rule ``"liaw"`` accepts inerts such as water.

    Attributes
    ----------
    estimator_, baseline_ : regressor
        The fitted clones.

    See Also
    --------
    BlendingRuleRegressor : The usual baseline.
    MixtureRegressor : Takes a `baseline` of its own.

    References
    ----------
    Pan et al., Molecules 24 (2019) 748, doi:10.3390/molecules24040748.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> from skmix import BlendingRuleRegressor
    >>> rule = BlendingRuleRegressor("linear", pure_values={"CO": 10, "O": 20})
    >>> model = DeviationRegressor(DummyRegressor(), rule).fit([["CO", "O", 0.5, 0.5]], [16])
    >>> model.predict([["CO", "O", 0.2, 0.8]])
    array([19.])
    """

    table_features = ALL_TABLE_FEATURES

    estimator_: BaseEstimator
    baseline_: BaseEstimator

    def __init__(self, estimator: BaseEstimator, baseline: BaseEstimator):
        self.estimator = estimator
        self.baseline = baseline

    def fit(self, X: MixturesLike, y: TargetLike, **fit_params: Any) -> Self:
        """Fit the baseline, and then the estimator to what the baseline leaves.

        Parameters
        ----------
        X : table of mixtures
            Passed to both parts.
        y : array-like
            The measured values.
        **fit_params
            Passed to the estimator. Rows that ``censored`` marks are kept from the baseline.

        Returns
        -------
        self
            The fitted model.
        """
        for name, part in (("estimator", self.estimator), ("baseline", self.baseline)):
            if not hasattr(part, "fit"):
                raise InputError(f"{name} must be a regressor, got {part!r}.")
        target = named_target(y, X, len(fit_table(self, X)))
        self.baseline_ = baseline = clone(self.baseline)
        fit = baseline.fit_as_baseline if isinstance(baseline, _ServesAsBaseline) else baseline.fit
        measured = np.flatnonzero(~is_censored(fit_params, len(target)))
        fit(take_rows(X, measured), target.iloc[measured])
        deviations = pd.Series(target.to_numpy() - self._start(X), target.index, name="deviation")
        if (undefined := np.flatnonzero(~np.isfinite(deviations))).size:
            raise Refusal(
                f"Row {undefined[0]}: the baseline has no finite value, as when nearly all of a "
                "blend is inert. Remove such rows, or choose another baseline."
            )
        params = routed_params(self, fit_params)
        self.estimator_ = clone(self.estimator).fit(X, deviations, **params)
        return self

    def predict(self, X: MixturesLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """Add the predicted deviation to the baseline.

        Parameters
        ----------
        X : table of mixtures
            With the conditions of the training table.
        return_std : bool, default=False
            Also return the estimator's own standard deviation, if it gives one.

        Returns
        -------
        prediction : ndarray of shape (n_rows,)
            In the unit of y.
        std : ndarray of shape (n_rows,)
            Only with `return_std`. It leaves out any uncertainty of the baseline.
        """
        check_is_fitted(self, "estimator_")
        if not return_std:
            return self._start(X) + self.estimator_.predict(X)
        deviations, std = self.estimator_.predict(X, return_std=True)
        return self._start(X) + deviations, std

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Join the reasons of the baseline and of the estimator."""
        check_is_fitted(self, "estimator_")
        if isinstance(self.baseline_, _ServesAsBaseline):
            return self.baseline_.reasons_as_baseline(X) + row_reasons(self.estimator_, X)
        return row_reasons(self.baseline_, X) + row_reasons(self.estimator_, X)

    def model_facts(self) -> ModelFacts:
        """Describe the fitted model, for the applicability domain and the report."""
        learner, baseline = describe(self.estimator_), describe(self.baseline_)

        def predict_with_std(X: MixturesLike) -> tuple[Array, Array]:
            assert learner.predict_with_std is not None
            deviations, std = learner.predict_with_std(X)
            return self._start(X) + deviations, std

        uncapped = learner.uncapped
        formula = f"{{}} − ({baseline.name})"
        change = TargetChange(formula, lambda X, y: y - self._start(X), is_shift=True)
        return replace(
            learner,
            target_changes=(change, *learner.target_changes),
            predict_with_std=predict_with_std if learner.gives_std else None,
            uncapped=uncapped and (lambda X: self._start(X) + uncapped(X)),
            scale=None,
            physics=None,
            as_chosen=None,
        ).starting_from(baseline)

    def get_metadata_routing(self) -> MetadataRouter:
        """Route the metadata of `fit` to `estimator`.

        Returns
        -------
        MetadataRouter
            What scikit-learn's meta-estimators consult.
        """
        return route_fit(self)

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())

    def _start(self, X: MixturesLike) -> Array:
        if isinstance(self.baseline_, _ServesAsBaseline):
            return self.baseline_.predict_as_baseline(X)
        return self.baseline_.predict(X)
