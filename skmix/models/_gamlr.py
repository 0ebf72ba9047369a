"""GA-MLR: from a table of mixtures to a short linear equation."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.linear_model import LinearRegression
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted

from skmix._inspect import LinearEquation, ModelFacts
from skmix._utils.arrays import as_dense, feature_names
from skmix._utils.errors import InputError, Refusal
from skmix._utils.parameters import check_count
from skmix._utils.types import Array, Indices, RandomState, Splitter, TargetLike
from skmix.features import MixingRuleTransformer
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    MixturesLike,
    MixtureTable,
    Target,
    check_target,
    fit_table,
    set_mixture_tags,
)
from skmix.selection import GeneticSelector, RedundancyFilter
from skmix.splitters import SPLITTERS, mixture_groups

_FEWEST_ROWS = 3


@runtime_checkable
class _TransformsColumns(Protocol):
    """A featurizer that can compute a few of its columns without the rest."""

    def transform_columns(self, X: MixturesLike, columns: Indices) -> Array: ...


class _Candidate(NamedTuple):
    featurizer: Any
    features: Any
    filter: RedundancyFilter
    selector: GeneticSelector


class GAMLRRegressor(RegressorMixin, BaseEstimator):
    """Least squares on a few mixture descriptors that a genetic algorithm selects.

    This is the method of Pan et al. 2019 and Shen et al. 2019: featurize, drop redundant columns,
    select, fit. The result is an equation that can be read and published; `MixtureRegressor` has
    lower errors.

    Parameters
    ----------
    featurizer : transformer or list of transformers, default=None
        Turns X into numbers; None is ``MixingRuleTransformer()``. Of a list, the one with the
        lowest inner error is taken, so that this choice too is repeated in every outer fold.
    n_features_to_select : int or "auto", default="auto"
        "auto" adds descriptors until one lowers the inner error by under 5 %.
    cv : "loo", "points", "mixtures", "compounds", int or splitter, default="loo"
        The inner folds that judge a subset. None of them needs `groups`: a splitter such as
        `GroupKFold` is given the mixtures.
    max_vif : float, default=None
        The largest variance inflation factor allowed in a subset.
    max_correlation : float, default=0.9
        Passed to `RedundancyFilter`, which never drops a condition.
    fit_intercept : bool, default=True
        False suits a deviation rule whose pure compounds must get exactly zero.
    n_consensus : int, default=1
        Predict the median of this many best subsets, at most 50. The equation is the best one's.
    random_state : int, default=0
        Seed of the genetic search.

    Attributes
    ----------
    equation_ : str
        The fitted equation, in the descriptors' own units.
    selected_names_ : list of str
        The descriptors of the equation.
    coef_ : ndarray
        Their coefficients.
    intercept_ : float
        The equation's constant.
    featurizer_, filter_, selector_ : estimators
        The fitted steps. ``selector_.cv_error_`` is optimistic, and no validation.

    See Also
    --------
    GeneticSelector : The search alone, for any numeric X.
    MixingRuleTransformer : Pan's descriptors of a mixture.
    SimplexTransformer : Shen's descriptors of a mixture.
    write_manuscript : Write a validated equation as a paper's tables and figures.

    References
    ----------
    Pan et al., Molecules 24 (2019) 748, doi:10.3390/molecules24040748.
    Shen et al., Int. J. Mol. Sci. 20 (2019) 2084, doi:10.3390/ijms20092084.

    Examples
    --------
    >>> import pandas as pd
    >>> from skmix import MixingRuleTransformer
    >>> table = pd.DataFrame({"a": [1, 2, 4], "b": [3, 9, 1]}, index=["CO", "CCO", "O"])
    >>> X = [[s, "O", x, 1 - x] for s in ("CO", "CCO") for x in (0.2, 0.5, 0.8)]
    >>> y = [7.8, 6.0, 4.2, 8.2, 7.0, 5.8]
    >>> GAMLRRegressor(MixingRuleTransformer(descriptors=table)).fit(X, y).equation_
    'y = 1 + 2 fmol_sum__a'
    """

    table_features = ALL_TABLE_FEATURES

    target_name_: str
    featurizer_: BaseEstimator
    filter_: RedundancyFilter
    selector_: GeneticSelector
    subsets_: Indices
    subset_coefs_: Array
    subset_intercepts_: Array
    selected_names_: list[str]

    def __init__(
        self,
        featurizer: BaseEstimator | Sequence[BaseEstimator] | None = None,
        *,
        n_features_to_select: int | Literal["auto"] = "auto",
        cv: str | int | Splitter = "loo",
        max_vif: float | None = None,
        max_correlation: float = 0.9,
        fit_intercept: bool = True,
        n_consensus: int = 1,
        random_state: RandomState = 0,
    ):
        self.featurizer = featurizer
        self.n_features_to_select = n_features_to_select
        self.cv = cv
        self.max_vif = max_vif
        self.max_correlation = max_correlation
        self.fit_intercept = fit_intercept
        self.n_consensus = n_consensus
        self.random_state = random_state

    def fit(self, X: MixturesLike, y: TargetLike) -> Self:
        """Select descriptors and fit the equation.

        Parameters
        ----------
        X : table of mixtures
            At least three rows.
        y : array-like
            The measured values. The name of a Series is the left side of `equation_`.

        Returns
        -------
        self
            The fitted model.
        """
        check_count("n_consensus", self.n_consensus, 1, 50)
        table = fit_table(self, X)
        if len(table) < _FEWEST_ROWS:
            raise Refusal(
                f"GA-MLR needs at least {_FEWEST_ROWS} rows to choose a descriptor, but X has "
                f"n_samples={len(table)}. Add measurements, or use a blending rule."
            )
        self.target_name_ = Target.of(y).name
        y = check_target(y, len(table))
        best = self._best_candidate(X, y, self._groups(table))
        self.featurizer_, features, self.filter_, self.selector_ = best

        filtered = self.filter_.get_support(indices=True)
        self.subsets_ = filtered[self.selector_.best_subsets_[: self.n_consensus]]
        fits = [self._least_squares(as_dense(features[:, subset]), y) for subset in self.subsets_]
        self.subset_coefs_ = np.array([coef for coef, _ in fits])
        self.subset_intercepts_ = np.array([intercept for _, intercept in fits])
        names = feature_names(self.featurizer_, features.shape[1], "x")
        self.selected_names_ = [names[column] for column in self.subsets_[0]]
        return self

    def predict(self, X: MixturesLike) -> Array:
        """Evaluate the equation, or the median of the consensus.

        Parameters
        ----------
        X : table of mixtures
            With the conditions of the training table.

        Returns
        -------
        ndarray of shape (n_rows,)
            The predictions, in the unit of y.
        """
        check_is_fitted(self)
        columns = np.unique(self.subsets_)
        weights = np.zeros((len(self.subsets_), len(columns)))
        np.put_along_axis(weights, columns.searchsorted(self.subsets_), self.subset_coefs_, axis=1)
        return np.median(self._columns(X, columns) @ weights.T + self.subset_intercepts_, axis=1)

    def selected_features(self, X: MixturesLike) -> Array:
        """Compute the descriptors that the equation uses.

        Parameters
        ----------
        X : table of mixtures
            With the conditions of the training table.

        Returns
        -------
        ndarray of shape (n_rows, len(selected_names_))
            Unscaled, so that ``intercept_ + selected_features(X) @ coef_`` is the equation's value.
        """
        check_is_fitted(self)
        return self._columns(X, self.subsets_[0])

    @property
    def coef_(self) -> Array:
        return self.subset_coefs_[0]

    @property
    def intercept_(self) -> float:
        return float(self.subset_intercepts_[0])

    @property
    def equation_(self) -> str:
        return self._equation().text(self.target_name_)

    def model_facts(self) -> ModelFacts:
        """Describe the fitted model, for the applicability domain and the report."""
        return ModelFacts.of(
            self,
            name="GA-MLR",
            summary="Multiple linear regression on mixture descriptors that a genetic algorithm "
            "selects (GA-MLR).",
            equation=self._equation(),
            inputs=self.selected_features,
            as_chosen=clone(self).set_params(featurizer=clone(self.featurizer_)),
        )

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())

    def _equation(self) -> LinearEquation:
        sizes = pd.Index(self.selector_.sizes_, name="n_features")
        return LinearEquation(
            self.intercept_,
            pd.Series(self.coef_, self.selected_names_),
            self.selected_features,
            pd.Series(self.selector_.errors_by_size_, sizes, name="inner_rmse"),
            len(self.subsets_),
            self.featurizer_,
        )

    def _groups(self, table: MixtureTable) -> NDArray[np.intp] | None:
        """Return the groups that the inner splitter can use; those of `GroupKFold` are mixtures."""
        if isinstance(self.cv, (str, *SPLITTERS.values())):
            return mixture_groups(table)
        if hasattr(self.cv, "split") and get_routing_for_object(self.cv).consumes(
            "split", ["groups"]
        ):
            return table.mixture_ids
        return None

    def _best_candidate(self, X: MixturesLike, y: Array, groups: Any) -> _Candidate:
        given = MixingRuleTransformer() if self.featurizer is None else self.featurizer
        best, refusal = None, InputError("featurizer is an empty list.")
        for featurizer in map(clone, given if isinstance(given, list | tuple) else [given]):
            features = _by_column(featurizer.fit_transform(X, y))
            try:
                candidate = self._select(featurizer, features, y, groups)
            except Refusal as error:  # one rule may lack the rank that another has
                refusal = error
                continue
            if best is None or candidate.selector.cv_error_ < best.selector.cv_error_ * (1 - 1e-9):
                best = candidate
        if best is None:
            raise refusal
        return best

    def _select(self, featurizer: Any, features: Any, y: Array, groups: Any) -> _Candidate:
        n_conditions = len(getattr(featurizer, "condition_names_", ()))
        redundancy = RedundancyFilter(self.max_correlation, keep=list(range(-n_conditions, 0)))
        selector = GeneticSelector(
            self.n_features_to_select,
            cv=self.cv,
            max_vif=self.max_vif,
            random_state=self.random_state,
        )
        # A plain slice, as scikit-learn's global output setting would refuse sparse features.
        filtered = features[:, redundancy.fit(features).get_support(indices=True)]
        selector.fit(filtered, y, groups=groups)
        return _Candidate(featurizer, features, redundancy, selector)

    def _least_squares(self, features: Array, y: Array) -> tuple[Array, float]:
        # Descriptors differ by many orders of magnitude, and the solver would drop the small ones.
        scale = features.std(axis=0)
        fit = LinearRegression(fit_intercept=self.fit_intercept).fit(features / scale, y)
        return fit.coef_ / scale, float(fit.intercept_)

    def _columns(self, X: MixturesLike, columns: NDArray[np.intp]) -> Array:
        if isinstance(self.featurizer_, _TransformsColumns):
            return self.featurizer_.transform_columns(X, columns)
        return as_dense(_by_column(self.featurizer_.transform(X))[:, columns])


def _by_column(features: Any) -> Any:
    return features.tocsc() if issparse(features) else as_dense(features)
