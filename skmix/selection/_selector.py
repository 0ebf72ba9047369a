"""The scikit-learn face of the genetic search."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LinearRegression
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skmix._utils.errors import InputError, Refusal
from skmix._utils.parameters import check_count, check_range
from skmix._utils.types import (
    Array,
    CrossValidation,
    Folds,
    Indices,
    Mask,
    Matrix,
    RandomState,
)
from skmix._utils.wording import Option
from skmix.selection._columns import unit_columns
from skmix.selection._folds import inner_folds
from skmix.selection._gram import Correlations
from skmix.selection._least_squares import LeastSquaresObjective
from skmix.selection._neighbourhood import SubsetSpace
from skmix.selection._objective import EstimatorObjective, Objective

if TYPE_CHECKING:
    from skmix.selection._search import Search

_N_BEST_SUBSETS = 50


class GeneticSelector(SelectorMixin, BaseEstimator):
    """Select the columns with the lowest cross-validated error, by a genetic algorithm.

    By default this is the selection step of GA-MLR: least squares, judged by its leave-one-out
    RMSE. That error is computed exactly, for any folds, without refitting. Constant columns
    and copies of an earlier column are never selected. X may be dense or sparse.

    Parameters
    ----------
    n_features_to_select : int or "auto", default="auto"
        Number of columns. "auto" tries 1, 2, 3, ... until one more gains less than `min_gain`.
    estimator : estimator, default=None
        The model that judges a subset; None is least squares with an intercept. Any other is
        refitted for each subset and fold, which is far slower: give it few folds.
    scoring : str or callable, default=None
        A scikit-learn scorer; the error is then minus its mean over the folds, and the model is
        refitted as above. None is the pooled RMSE, or a classifier's own `score`.
    cv : str, int, splitter or iterable of (train, test), default="loo"
        The inner folds. "loo" is leave-one-out. "points", "mixtures" and "compounds" stand for
        `PointsOut`, `MixturesOut` and `CompoundsOut`, with five folds or as many as the data
        can give; they need `groups` in `fit`.
    max_vif : float, default=None
        Admit only subsets in which no variance inflation factor exceeds this; 5 is usual.
    max_features : int, default=None
        The largest size that "auto" tries. None is a third of the rows, and at most 20.
    min_gain : float, default=0.05
        "auto" takes one more column only if that lowers the error by more than this share. For
        a score between 0 and 1, it is the share of the distance to 1.
    population_size : int, default=100
        Number of subsets in a generation.
    patience : int, default=10
        The search of a size ends after this many generations without gain.
    random_state : int, Generator or RandomState, default=None
        Seed of the search. An integer gives one result at any `n_jobs`.
    n_jobs : int, default=None
        Number of workers that refit `estimator`. Least squares needs only one.

    Attributes
    ----------
    support_ : ndarray of bool, shape (n_features_in_,)
        The selected columns.
    cv_error_ : float
        Their inner error. The search minimised it, so it is optimistic and no validation.
    sizes_, errors_by_size_ : ndarray
        The sizes searched, with the one that "auto" turned down, and the lowest error of each.
    best_subsets_ : ndarray of int, shape (at most 50, number selected)
        Column positions of the best subsets scored at the selected size, the winner first.
    best_errors_ : ndarray
        Their errors.
    convergence_ : ndarray
        The lowest error after each generation at the selected size, then `cv_error_`. It has
        that one entry if the subsets were few enough to try them all.
    n_features_in_ : int
        Number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if X had any.

    See Also
    --------
    RedundancyFilter : Drop correlated columns first, which shortens the search.
    GAMLRRegressor : Descriptors, filter, this search and least squares in one estimator.

    References
    ----------
    Pan et al., Molecules 24 (2019) 748, doi:10.3390/molecules24040748.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(100, 40))
    >>> y = X[:, 3] - 2 * X[:, 17] + X[:, 31] + rng.normal(scale=0.1, size=100)
    >>> GeneticSelector(random_state=0).fit(X, y).get_support(indices=True)
    array([ 3, 17, 31])
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    support_: Mask
    cv_error_: float
    sizes_: Indices
    errors_by_size_: Array
    best_subsets_: Indices
    best_errors_: Array
    convergence_: Array

    def __init__(
        self,
        n_features_to_select: int | str = "auto",
        *,
        estimator: BaseEstimator | None = None,
        scoring: str | Callable[..., float] | None = None,
        cv: CrossValidation = "loo",
        max_vif: float | None = None,
        max_features: int | None = None,
        min_gain: float = 0.05,
        population_size: int = 100,
        patience: int = 10,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ):
        self.n_features_to_select = n_features_to_select
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_vif = max_vif
        self.max_features = max_features
        self.min_gain = min_gain
        self.population_size = population_size
        self.patience = patience
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search for the best columns.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_columns)
            Finite numbers.
        y : array-like of shape (n_rows,)
            The target.
        groups : array-like, default=None
            Passed to the splitter of `cv`; `mixture_groups` makes those of the mixture
            splitters. Leave-one-out does not use them.

        Returns
        -------
        self
            The fitted selector.
        """
        from skmix.selection._search import Search  # imports DEAP, which `transform` never needs

        self._check_parameters()
        X, target = validate_data(self, X, y, accept_sparse=("csc", "csr"), ensure_min_samples=3)
        classifier = self.estimator is not None and is_classifier(self.estimator)
        if not classifier:
            target = _numeric_target(target)
        folds = inner_folds(self.cv, X, target, groups, classifier=classifier)
        usable, objective = self._objective(X, target, folds)
        rng = np.random.default_rng(self.random_state)
        search = Search(objective, rng, self.population_size, self.patience)

        if self.n_features_to_select == "auto":
            max_size = self.max_features or min(20, len(target) // 3)
            chosen, tried = search.grow(self._largest_size(objective, max_size), self.min_gain)
            if not chosen.winner:
                raise Refusal(self._no_subset_message(1, 0))
        else:
            tried = [chosen := self._search_fixed_size(search)]

        if objective.ranks_swaps:
            chosen.polish(_N_BEST_SUBSETS)
        errors, subsets = zip(*chosen.best(_N_BEST_SUBSETS), strict=True)
        self.best_subsets_ = usable[np.array(subsets)]
        self.best_errors_ = np.array(errors)
        self.support_ = np.isin(np.arange(X.shape[1]), self.best_subsets_[0])
        self.cv_error_ = errors[0]
        self.convergence_ = np.array([*chosen.history, self.cv_error_])
        self.sizes_ = np.array([space.size for space in tried])
        self.errors_by_size_ = np.array([space.lowest_error for space in tried])
        return self

    def _check_parameters(self) -> None:
        if self.n_features_to_select != "auto":
            check_count("n_features_to_select", self.n_features_to_select, 1, also=" or 'auto'")
        if self.max_features is not None:
            check_count("max_features", self.max_features, 1, also=" or None")
        if self.max_vif is not None:
            check_range("max_vif", self.max_vif, 1, np.inf)
        check_range("min_gain", self.min_gain, 0, 1)
        check_count("population_size", self.population_size, 2)
        check_count("patience", self.patience, 1)

    def _objective(
        self, X: Any, y: np.ndarray, folds: Folds | None
    ) -> tuple[np.ndarray, Objective]:
        """Return the positions of the columns worth searching, and the error of their subsets."""
        columns, n_varying = unit_columns(X)
        distinct = columns.distinct()
        usable = distinct[n_varying[distinct] > 0]
        if not len(usable):
            raise Refusal(
                f"All {X.shape[1]} feature(s) of X are constant, so there is nothing to select."
            )
        correlations = Correlations(columns if len(usable) == len(columns) else columns[usable])
        if self.estimator is None and self.scoring is None:
            return usable, LeastSquaresObjective(correlations, self.max_vif, y, folds)

        return usable, EstimatorObjective(
            correlations,
            self.max_vif,
            (X.tocsc() if sparse.issparse(X) else X)[:, usable],
            y,
            folds,
            estimator=LinearRegression() if self.estimator is None else self.estimator,
            scoring=self.scoring,
            n_jobs=self.n_jobs,
        )

    def _largest_size(self, objective: Objective, wanted: int) -> int:
        if self.estimator is None:
            return objective.correlations.rank(wanted)
        return min(wanted, objective.n_columns)

    def _search_fixed_size(self, search: "Search") -> SubsetSpace:
        size = int(self.n_features_to_select)
        largest = self._largest_size(search.objective, size)
        if largest < size:
            kind = "linearly independent" if self.estimator is None else "distinct"
            raise Refusal(
                f"{size} descriptors are more than the rank of the training rows allows: at most "
                f"{largest} vary and are {kind}. Give ",
                Option("n_features_to_select", "auto"),
                ", or a smaller number. With few compounds, the rank is low.",
            )
        space = search.at_size(size)
        if not space.winner:
            raise Refusal(self._no_subset_message(size, len(search.forward(size - 1))))
        return space

    def _no_subset_message(self, size: int, feasible: int) -> str:
        guard = "" if self.max_vif is None else f" within max_vif={self.max_vif}"
        advice = (
            f"Ask for {feasible}, which can be had, or for 'auto'."
            if feasible
            else "Add rows, or choose folds that leave more varied rows to train on."
        )
        return (
            f"Found no subset of {size} column(s){guard} that has full rank in the training rows "
            f"of every inner fold. {advice}"
        )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = (
            self.estimator is None or get_tags(self.estimator).input_tags.sparse
        )
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _numeric_target(y: np.ndarray) -> np.ndarray:
    try:
        y = y.astype(np.float64)
    except ValueError as error:
        raise InputError(
            f"y must be numbers ({error}). For class labels, pass a classifier as estimator."
        ) from error
    if len(missing := np.flatnonzero(~np.isfinite(y))):
        raise InputError(f"y is missing or infinite in row {missing[0]}. Fill or remove that row.")
    return y
