"""The one fold runner: refit a model in every fold, and evaluate it on the rows held out."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import GroupKFold
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from skmix._inspect import describe, recipe_parts
from skmix._utils.errors import InputError, Refusal
from skmix._utils.progress import reporting_stage
from skmix._utils.quiet import quietly
from skmix._utils.types import Folds, Indices, Progress, RandomState
from skmix._utils.wording import Wording
from skmix.compounds import adopt_values, costly_values, find_conformers, needs_conformers
from skmix.metrics import probability_column
from skmix.mixtures import MixtureTable, check_classes, pin_basis
from skmix.splitters import SPLITTERS, SplitError

SPLITS = tuple(f"{name}_out" for name in SPLITTERS)
KEYS = ["split", "fold", "row", "observed"]


@dataclass(frozen=True)
class Unsupported:
    """Why a split was not run: the model refused `fold`, or the data has no folds (None)."""

    refusal: Refusal
    fold: int | None = None

    def text(self, wording: Wording | None = None) -> str:
        where = "" if self.fold is None else f"The model cannot be fitted in fold {self.fold + 1}. "
        return (wording or Wording()).write(where, *self.refusal.parts)


@dataclass(frozen=True)
class Splits:
    """The folds of each split that can be run, and why the others cannot.

    Parameters
    ----------
    folds : dict
        For ``"points_out"``, ``"mixtures_out"`` or ``"compounds_out"``, a list of pairs of arrays:
        the positions of the training rows, and of the test rows.
    unsupported : dict
        Why each of the other splits is not run.
    """

    folds: dict[str, Folds] = field(default_factory=dict)
    unsupported: dict[str, Unsupported] = field(default_factory=dict)

    @property
    def failed(self) -> dict[str, Unsupported]:
        """The splits that the data supports, and the model does not."""
        return {name: why for name, why in self.unsupported.items() if why.fold is not None}

    def without(self, name: str) -> "Splits":
        """Return the other splits.

        Parameters
        ----------
        name : str
            The split to leave out, whether it can be run or not.

        Returns
        -------
        Splits
            With the same folds.
        """
        return Splits(
            {key: own for key, own in self.folds.items() if key != name},
            {key: why for key, why in self.unsupported.items() if key != name},
        )

    def within(self, is_used: NDArray[np.bool_]) -> "Splits":
        """Cut every fold down to some rows, and drop the folds that this leaves a side short.

        Parameters
        ----------
        is_used : ndarray of bool
            Marks the rows to keep.

        Returns
        -------
        Splits
            With the positions unchanged.
        """
        cut = {
            name: [(train[is_used[train]], test[is_used[test]]) for train, test in own]
            for name, own in self.folds.items()
        }
        return Splits({name: [f for f in own if all(map(len, f))] for name, own in cut.items()})

    def take(self, is_kept: NDArray[np.bool_]) -> "Splits":
        """Return the folds of a table that holds only some of the rows, by position in that.

        Parameters
        ----------
        is_kept : ndarray of bool
            Marks the rows of the smaller table.

        Returns
        -------
        Splits
            A split that has no fold left becomes unsupported.
        """
        position, result = np.cumsum(is_kept) - 1, Splits(unsupported=dict(self.unsupported))
        for name, folds in self.within(is_kept).folds.items():
            if folds:
                result.folds[name] = [(position[train], position[test]) for train, test in folds]
            else:
                refusal = SplitError("No fold has rows with this target on both of its sides.")
                result.unsupported[name] = Unsupported(refusal)
        return result


class HeldOut(NamedTuple):
    """Out-of-fold rows, with the columns `KEYS` and those evaluated, and the splits behind them."""

    rows: pd.DataFrame
    splits: Splits


@dataclass(frozen=True)
class Fold:
    """A model fitted on the rows `train` of X, to be evaluated on the rows `test`.

    `classes` are those of all rows, of which `train` may lack some. A regressor has None.
    """

    fitted: BaseEstimator
    train: Indices
    test: Indices
    X_train: Any
    X_test: Any
    classes: NDArray[Any] | None = None


def classify(fitted: BaseEstimator, X: Any, classes: NDArray[Any]) -> dict[str, Any]:
    """Return the ``prediction``, and each class's probability: 0 if the model never saw it."""
    if not hasattr(fitted, "predict_proba"):
        return {"prediction": np.ravel(fitted.predict(X))}
    own = np.asarray(fitted.predict_proba(X), dtype=np.float64)
    probabilities = np.zeros((len(classes), len(own)))
    probabilities[np.searchsorted(classes, fitted.classes_)] = own.T
    is_likeliest = describe(fitted).predicts_likeliest
    labels = fitted.classes_[own.argmax(axis=1)] if is_likeliest else np.ravel(fitted.predict(X))
    columns = dict(zip(map(probability_column, classes), probabilities, strict=True))
    return {"prediction": labels.astype(classes.dtype), **columns}


def predict_fold(fold: Fold) -> pd.DataFrame:
    if fold.classes is not None:
        return pd.DataFrame(classify(fold.fitted, fold.X_test, fold.classes))
    return pd.DataFrame({"prediction": np.ravel(fold.fitted.predict(fold.X_test))})


def run_folds(
    estimator: BaseEstimator,
    X: Any,
    y: pd.Series,
    splits: Splits,
    evaluate: Callable[[Fold], pd.DataFrame] = predict_fold,
    *,
    params: Mapping[str, Any] | None = None,
    stage: str = "Cross-validating",
    n_jobs: int | None = None,
    progress: Progress | None = None,
    is_quiet: bool = True,
) -> HeldOut:
    """Fit a clone in every fold, and stack what `evaluate` says of each test row.

    A split in which one fold raises a `Refusal` is dropped whole, since its other folds alone
    would flatter the model. Any other exception is a bug, and is raised. `is_quiet` holds back the
    warnings that a row's reasons repeat.
    """
    X = pin_basis(X)
    keys = [(name, k) for name, folds in splits.folds.items() for k in range(len(folds))]
    calls = (
        delayed(_run_fold)(
            estimator, X, y, params or {}, evaluate, is_quiet, *splits.folds[name][k]
        )
        for name, k in keys
    )
    unsupported, frames, observed = dict(splits.unsupported), [], np.asarray(y)
    for (name, k), result in zip(keys, run_tasks(stage, calls, n_jobs, progress), strict=True):
        if isinstance(result, Refusal):
            unsupported.setdefault(name, Unsupported(result, k))
        else:
            test = splits.folds[name][k][1]
            own = result.assign(split=name, fold=k, row=test, observed=observed[test])
            frames.append((name, own))
    kept = [frame for name, frame in frames if name not in unsupported]
    no_rows = pd.DataFrame(columns=KEYS).astype({"fold": int, "row": int, "observed": y.dtype})
    folds = {name: own for name, own in splits.folds.items() if name not in unsupported}
    rows = pd.concat(kept, ignore_index=True) if kept else no_rows
    return HeldOut(rows, Splits(folds, unsupported))


def _run_fold(
    estimator: BaseEstimator,
    X: Any,
    y: pd.Series,
    params: Mapping[str, Any],
    evaluate: Callable[[Fold], pd.DataFrame],
    is_quiet: bool,
    train: Indices,
    test: Indices,
) -> pd.DataFrame | Refusal:
    X_train, own = take_rows(X, train), take_params(params, train, len(y))
    classes = np.unique(y.to_numpy()) if is_classifier(estimator) else None
    try:
        if classes is not None:
            check_classes(y.iloc[train])
        with quietly() if is_quiet else nullcontext():
            fitted = clone(estimator).fit(X_train, take_rows(y, train), **own)
            return evaluate(Fold(fitted, train, test, X_train, take_rows(X, test), classes))
    except Refusal as refusal:
        return refusal


def run_tasks(
    stage: str, tasks: Iterable[Any], n_jobs: int | None, progress: Progress | None
) -> list[Any]:
    """Run delayed calls through joblib, in order, and report each one that is done."""
    tasks, results = list(tasks), []
    if effective_n_jobs(n_jobs) > 1 and (known := costly_values()):
        tasks = [delayed(_run_with)(known, task) for task in tasks]
    with reporting_stage(progress) as report:
        report(stage, 0, len(tasks))
        for result in Parallel(n_jobs, return_as="generator")(tasks):
            results.append(result)
            report(stage, len(results), len(tasks))
    return results


def _run_with(known: dict[Any, Any], task: Any) -> Any:
    adopt_values(known)
    return Parallel(1)([task])[0]


def prepare_conformers(
    estimator: BaseEstimator, table: MixtureTable, n_jobs: int | None, progress: Progress | None
) -> None:
    """Find the conformers that a model needs on all workers, before its first fit does on one."""

    def run(search: Callable[[str], bytes], compounds: list[str]) -> list[bytes]:
        return run_tasks("Finding conformers", map(delayed(search), compounds), n_jobs, progress)

    if any(map(needs_conformers, recipe_parts(estimator))):
        find_conformers(table.compounds[table.has_structure], run)


def mixture_splits(table: MixtureTable, n_splits: int, random_state: RandomState) -> Splits:
    """Split by points, mixtures and compounds, into fewer folds where the data has too few."""
    splits = Splits()
    for name, splitter in zip(SPLITS, SPLITTERS.values(), strict=True):
        try:
            own = splitter(n_splits, random_state=random_state)
            splits.folds[name] = own.as_many_as_possible(table)
        except SplitError as error:
            splits.unsupported[name] = Unsupported(error)
    return splits


def repeat_ids(X: Any) -> Indices:
    """Give one integer per row of an array, frame or sparse matrix, equal for repeated rows."""
    if issparse(X):  # irrational weights give distinct rows distinct sums
        X = X @ np.sqrt(np.arange(2, X.shape[1] + 2))
    rows = pd.DataFrame(X if isinstance(X, pd.DataFrame) else np.asarray(X))
    return pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0]


def plain_splits(X: Any, n_splits: int, random_state: RandomState) -> Splits:
    """Split numeric rows at random, keeping repeated rows together."""
    groups = repeat_ids(X)
    if (n_distinct := len(np.unique(groups))) < 2:
        refusal = SplitError("The data has one distinct row.")
        return Splits(unsupported={"rows": Unsupported(refusal)})
    seed = int(np.random.default_rng(random_state).integers(2**31))
    splitter = GroupKFold(min(n_splits, n_distinct), shuffle=True, random_state=seed)
    return Splits({"rows": list(splitter.split(groups, groups=groups))})


def count_rows(X: Any) -> int:
    return X.shape[0] if issparse(X) else len(X)


def take_rows(X: Any, rows: Indices) -> Any:
    """Select rows by position from a table, frame, array, list or sparse matrix."""
    if isinstance(X, MixtureTable):
        return X.take(rows)
    return X.tocsr()[rows] if issparse(X) else _safe_indexing(X, rows)


def take_params(params: Mapping[str, Any], rows: Indices, n_rows: int) -> dict[str, Any]:
    """Cut each parameter of `fit` that has one entry per row down to some rows."""
    return {
        name: take_rows(value, rows) if np.shape(value)[:1] == (n_rows,) else value
        for name, value in params.items()
    }


def is_censored(params: Mapping[str, Any], n_rows: int) -> NDArray[np.bool_]:
    """Mark the rows whose y is only a bound, from ``censored`` or ``step__censored``."""
    marks = np.zeros(n_rows, dtype=bool)
    for name, value in params.items():
        if names_bounds(name) and value is not None:
            if np.shape(value) != (n_rows,):
                raise InputError(
                    f"{name} must have one entry for each of the {n_rows:,} rows of X."
                )
            marks |= np.asarray(value) != 0
    return marks


def names_bounds(parameter: str) -> bool:
    return parameter.rpartition("__")[2] == "censored"
