"""How well does the same procedure fit data in which structure and property are unrelated?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics import r2_score
from sklearn.model_selection import check_cv
from sklearn.utils.parallel import delayed

from skmix._folds import (
    Fold,
    Splits,
    count_rows,
    is_censored,
    names_bounds,
    predict_fold,
    run_tasks,
    take_params,
    take_rows,
)
from skmix._inspect import refuse_frozen
from skmix._utils.choices import SHUFFLES
from skmix._utils.errors import InputError, Refusal
from skmix._utils.notebook import ShownAsTable
from skmix._utils.parameters import check_choice, check_count
from skmix._utils.quiet import quietly
from skmix._utils.types import (
    Array,
    CrossValidation,
    Indices,
    Mask,
    Progress,
    RandomState,
    Splitter,
    TargetLike,
)
from skmix.metrics import class_scores, crp2
from skmix.mixtures import (
    SLOT,
    MixturesLike,
    MixtureTable,
    has_slot_names,
    has_weight,
    is_mixture_table,
    parse_mixtures,
    target_for,
)
from skmix.validation._out_of_fold import out_of_fold_predict

Shuffle: TypeAlias = Literal["rows", "mixtures", "compounds"]


@dataclass(frozen=True, repr=False)
class YRandomization(ShownAsTable):
    """The R² of a model, beside those of the same procedure on shuffled data.

    Parameters
    ----------
    score : float
        R² on the real data. For a classifier it is D², which does the same with the log loss.
    null_scores : ndarray
        The score of each run on shuffled data.
    shuffle : str
        What was shuffled.
    cross_validated : bool
        Whether the scores are out of fold; otherwise they are of the fit, as in the papers.
    """

    score: float
    null_scores: Array
    shuffle: str
    cross_validated: bool

    @property
    def mean(self) -> float:
        """The mean highest random R²."""
        return float(self.null_scores.mean())

    @property
    def std(self) -> float:
        """The standard deviation of the random R², with divisor B − 1."""
        return float(self.null_scores.std(ddof=1)) if len(self.null_scores) > 1 else np.nan

    @property
    def z_score(self) -> float:
        """The distance of `score` from `mean`, in standard deviations."""
        return (self.score - self.mean) / self.std if self.std > 0 else np.nan

    @property
    def crp2(self) -> float:
        """R² corrected for chance; over 0.5 passes."""
        return crp2(self.score, self.null_scores)

    @property
    def p_value(self) -> float:
        """The share of runs, the real one included, that score at least `score`."""
        as_good = np.count_nonzero(self.null_scores >= self.score - 1e-12)
        return float((1 + as_good) / (1 + len(self.null_scores)))

    def _headline(self) -> tuple[str, pd.DataFrame]:
        figures = {name: getattr(self, name) for name in ("score", "mean", "std", "p_value")}
        title = f"Y-randomisation, {len(self.null_scores):,} shuffles of the {self.shuffle}"
        return title, pd.DataFrame(figures, index=[""])


def y_randomization(
    estimator: BaseEstimator,
    X: MixturesLike,
    y: TargetLike,
    *,
    n_permutations: int = 100,
    shuffle: Shuffle = "rows",
    cv: CrossValidation | None = None,
    params: Mapping[str, Any] | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> YRandomization:
    """Refit everything, selection included, on shuffled data, and compare the R².

    Parameters
    ----------
    estimator : regressor or classifier
        It is cloned for every run. A classifier is scored by D², the share of the log loss of the
        classes' frequencies that it removes.
    X : table of mixtures, or numbers
        The real rows.
    y : array-like
        The measured values, or the classes.
    n_permutations : int, default=100
        The number of runs on shuffled data.
    shuffle : {"rows", "mixtures", "compounds"}, default="rows"
        "rows" permutes `y`. "mixtures" gives each mixture the series of values of another.
        "compounds" keeps `y` and swaps the identities of the compounds: the hardest test, as the
        wrong molecules can still tell a few compounds apart.
    cv : splitter, default=None
        None scores the fit, as the papers do. Give folds for a model that can fit anything.
    params : dict, default=None
        Passed to `fit`, such as the groups of a selector. A bound (``"censored"``) moves with its
        value, and is not scored. Rows with the weight 0 are left out.
    random_state : int, default=None
        Seed of the shuffles.
    n_jobs : int, default=None
        Number of joblib workers.
    progress : callable, default=None
        Called with a stage's name, the steps done and the steps in all.

    Returns
    -------
    YRandomization
        The real and the shuffled scores, with their statistics.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = [[k] for k in range(12)], list(range(12))
    >>> y_randomization(LinearRegression(), X, y, n_permutations=19, random_state=0).p_value
    0.05
    """
    check_choice("shuffle", shuffle, SHUFFLES)
    check_count("n_permutations", n_permutations, 1)
    refuse_frozen(estimator)
    if is_classifier(estimator) and not hasattr(estimator, "predict_proba"):
        raise InputError("A classifier is scored on its probabilities, so it needs predict_proba.")
    table = parse_mixtures(X, "all") if is_mixture_table(X) or shuffle != "rows" else None
    y = target_for(estimator, y, X, count_rows(X))
    procedure = _Procedure(estimator, None if cv is None else check_cv(cv), params or {})
    if not (is_kept := has_weight(estimator, procedure.params, y)).all():
        rows, procedure = np.flatnonzero(is_kept), procedure.on_rows(X, y, is_kept)
        X, y, table = take_rows(X, rows), y.iloc[rows], table and table.take(rows)
    if table is not None and shuffle == "mixtures" and not table.mixture_ids.any():
        raise InputError("The data has one mixture, so none can be swapped. Use shuffle='rows'.")
    seeds = np.random.default_rng(random_state).integers(2**63, size=n_permutations).tolist()
    runs = (delayed(_run)(procedure, X, y, shuffle, seed) for seed in [None, *seeds])
    score, *null_scores = run_tasks("Y-randomising", runs, n_jobs, progress)
    return YRandomization(score, np.array(null_scores), shuffle, cv is not None)


@dataclass(frozen=True)
class _Procedure:
    estimator: BaseEstimator
    cv: Splitter | None
    params: Mapping[str, Any]

    def on_rows(self, X: MixturesLike, y: pd.Series, is_kept: Mask) -> "_Procedure":
        """Return the procedure for some of the rows. `cv` may name rows by their position in X."""
        cv = self.cv
        if cv is not None:
            rows = np.arange(len(y))
            folds = [(rows[train], rows[test]) for train, test in cv.split(X, y)]
            cv = check_cv(Splits({"cv": folds}).take(is_kept).folds.get("cv", []))
        return _Procedure(
            self.estimator, cv, take_params(self.params, np.flatnonzero(is_kept), len(y))
        )

    def score(self, X: MixturesLike, y: pd.Series) -> float:
        classes = np.unique(y.to_numpy()) if is_classifier(self.estimator) else None
        if self.cv is not None:
            rows = out_of_fold_predict(
                self.estimator, X, y, cv=self.cv, params=self.params, n_jobs=1
            )
        else:
            fitted, every = clone(self.estimator).fit(X, y, **self.params), np.arange(len(y))
            rows = predict_fold(Fold(fitted, every, every, X, X, classes))
            rows = rows.assign(row=every, observed=y.to_numpy())
        if classes is not None:
            of_guess = entropy(rows["observed"].value_counts())
            return float(1 - class_scores(rows, classes)["log_loss"] / of_guess)
        rows = rows[~is_censored(self.params, len(y))[rows["row"]] & rows["prediction"].notna()]
        return float(r2_score(rows["observed"], rows["prediction"]))


def _run(
    procedure: _Procedure, X: MixturesLike, y: pd.Series, shuffle: Shuffle, seed: int | None
) -> float:
    if seed is None:
        return procedure.score(X, y)
    rng = np.random.default_rng(seed)
    if shuffle == "compounds":
        X, sources = _swap_compounds(X, rng), np.arange(len(y))
    elif shuffle == "mixtures":
        sources = _swap_series(parse_mixtures(X, "all"), rng)
    else:
        sources = rng.permutation(len(y))
    params = {
        name: take_rows(value, sources) if names_bounds(name) and value is not None else value
        for name, value in procedure.params.items()
    }
    try:
        with quietly():
            return replace(procedure, params=params).score(X, y.iloc[sources].set_axis(y.index))
    except Refusal:
        if not is_classifier(procedure.estimator):
            raise
        return 0.0  # a fold was left without a rare class, and can only guess


def _swap_series(table: MixtureTable, rng: np.random.Generator) -> Indices:
    """Give each mixture another's rows, in order of composition, stretched to its length."""
    ids, x = table.mixture_ids, table.fractions
    order = np.lexsort((x.data[x.indptr[:-1]], ids))
    sizes = np.bincount(ids)
    starts = np.cumsum(sizes) - sizes
    own = ids[order]
    donor = rng.permutation(len(sizes))[own]
    place = (np.arange(len(ids)) - starts[own] + 0.5) / sizes[own]
    sources = np.empty_like(order)
    sources[order] = order[starts[donor] + (place * sizes[donor]).astype(int)]
    return sources


def _swap_compounds(X: Any, rng: np.random.Generator) -> MixturesLike:
    table = parse_mixtures(X, "all")
    frame = replace(table, compounds=rng.permutation(table.compounds)).to_frame()
    if isinstance(X, MixtureTable):
        return parse_mixtures(frame, "all", categories=list(table.categories))
    if not has_slot_names(X):
        return frame.to_numpy(dtype=object)
    others = [name for name in X.columns if not (name in frame or SLOT.fullmatch(str(name)))]
    return frame.assign(**{str(name): np.asarray(X[name]) for name in others})
