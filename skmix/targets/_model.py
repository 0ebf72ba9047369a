"""One model per target."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmix._folds import count_rows, take_rows
from skmix._utils.errors import about
from skmix._utils.wording import Wording
from skmix.domain import ApplicabilityDomain
from skmix.mixtures import MixturesLike, Target, pin_basis, set_mixture_tags
from skmix.targets._tasks import TargetsLike, tasks_of


class MultiTargetModel(BaseEstimator):
    """Predict several targets, each from the rows that have it.

    Every target gets a model of its own inside an `ApplicabilityDomain`. A column of words, of
    booleans, of only 0 and 1, or of pandas' category type holds classes.

    Parameters
    ----------
    estimators : dict, default=None
        The estimator of a target, by its name. The others get a `MixtureRegressor` or a
        `MixtureClassifier`.
    conditions : list of str, default=None
        The columns of X that those default models use besides the composition.
    coverage : float, default=0.9
        Of the intervals, for estimators that are not yet an `ApplicabilityDomain`.
    n_jobs : int, default=None
        Number of joblib workers for their folds.

    Attributes
    ----------
    estimators_ : dict
        The fitted `ApplicabilityDomain` of each target, in the order of y's columns.
    targets_ : dict
        Each target's name, unit and kind.

    See Also
    --------
    validate_targets : Fit, and measure each model's error on shared folds.

    Examples
    --------
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> Y = {"density": [1 - k / 50 for k in range(1, 10)], "cost": [1, 2, None, 4, 5, 6, 7, 8, 9]}
    >>> model = MultiTargetModel().fit(X, Y)
    >>> model.assess([["CO", "O", 0.3, 0.7]])[["density_prediction", "cost_prediction"]].round(2)
       density_prediction  cost_prediction
    0                0.94              3.0
    """

    def __init__(
        self,
        estimators: Mapping[str, BaseEstimator] | None = None,
        *,
        conditions: Sequence[str] | None = None,
        coverage: float | None = 0.9,
        n_jobs: int | None = None,
    ):
        self.estimators = estimators
        self.conditions = conditions
        self.coverage = coverage
        self.n_jobs = n_jobs

    @classmethod
    def from_fitted(cls, models: Mapping[Target, ApplicabilityDomain]) -> Self:
        """Gather models that are already fitted.

        Parameters
        ----------
        models : dict
            The fitted `ApplicabilityDomain` of each `Target`.

        Returns
        -------
        MultiTargetModel
            Fitted. It holds those models themselves.
        """
        model = cls({target.name: clone(own) for target, own in models.items()})
        return model._hold(models)

    def fit(
        self,
        X: MixturesLike,
        y: TargetsLike,
        params: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> Self:
        """Fit each target's model.

        Parameters
        ----------
        X : table of mixtures
            The training rows.
        y : DataFrame or dict
            A column per target, with a missing value where it was not measured.
        params : dict, default=None
            By target, what its `fit` takes for the rows of X, such as ``{"censored": marks}``.

        Returns
        -------
        self
            Fitted.
        """
        X, n_rows, params, models = pin_basis(X), count_rows(X), params or {}, {}
        for target, rows, values, model, own in tasks_of(self, y, n_rows, params):
            with about(f"Target {target.name!r}"):
                models[target] = model.fit(take_rows(X, rows), values, **own)
        return self._hold(models)

    def predict(self, X: MixturesLike) -> NDArray[Any]:
        """Predict every target, inside its domain or not.

        Parameters
        ----------
        X : table of mixtures
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_rows, n_targets)
            Of objects, if a target is a class.
        """
        check_is_fitted(self)
        predicted = {name: own.predict(X) for name, own in self.estimators_.items()}
        return pd.DataFrame(predicted).to_numpy()

    def assess(self, X: MixturesLike, *, wording: Wording | None = None) -> pd.DataFrame:
        """Predict every target, with its interval or probabilities and its domain's verdict.

        Parameters
        ----------
        X : table of mixtures
            The rows to assess.
        wording : Wording, default=None
            How the reasons call compounds.

        Returns
        -------
        DataFrame
            The columns of `ApplicabilityDomain.assess`, as ``TARGET_prediction`` and so on.
        """
        check_is_fitted(self)
        models = self.estimators_.items()
        return side_by_side({name: own.assess(X, wording=wording) for name, own in models})

    def _hold(self, models: Mapping[Target, ApplicabilityDomain]) -> Self:
        self.targets_ = {target.name: target for target in models}
        self.estimators_ = {target.name: own for target, own in models.items()}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = set_mixture_tags(super().__sklearn_tags__())
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def side_by_side(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Join frames of the same rows, with the target's name before each column's."""
    return pd.concat([frame.add_prefix(f"{name}_") for name, frame in frames.items()], axis=1)
