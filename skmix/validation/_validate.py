"""The whole study of one model on one data set."""

from dataclasses import replace
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from skmix._text import counted, some_of
from skmix.domain import (
    KIND_IN_WORDS,
    SPLITS,
    ApplicabilityDomain,
    Progress,
    Splits,
    over_folds,
    take_rows,
    unwrap,
)
from skmix.mixtures import MixtureTable, check_target, parse_mixtures
from skmix.models import GAMLRRegressor
from skmix.splitters import hold_out_mask
from skmix.validation import _baselines, _summaries
from skmix.validation._coverage import ASSESSED, KEYS, AssessFold, assess_by_other_folds
from skmix.validation._result import MODEL, Labels, ValidationResult
from skmix.validation._rules import compare_mixing_rules
from skmix.validation._y_randomization import y_randomization

Array = NDArray[np.float64]
_DEFAULT_COVERAGE = 0.9
# Pan et al. held out a fifth of the points, and Shen et al. a quarter of the rows by compound.
_TEST_SIZES = {"points": 0.2, "mixtures": 0.2, "compounds": 0.25}
_LIBRARIES = ("skmix", "scikit-learn", "rdkit", "numpy", "scipy", "pandas", "deap")


def validate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    test: Any = None,
    pure_values: Any = None,
    compare_rules: bool = False,
    n_permutations: int = 0,
    shuffle: str = "rows",
    nested_coverage: bool = False,
    n_splits: int = 5,
    labels: Labels | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> ValidationResult:
    """Measure a model's error on new compositions, new mixtures and new compounds.

    Everything that learns from data is refitted inside every fold. A split that the data cannot
    support is reported, and the rest still runs.

    Parameters
    ----------
    estimator : regressor
        It is wrapped in an `ApplicabilityDomain` with 90 % intervals, unless it is one.
    X : table of mixtures
    y : array-like
    test : boolean mask, "points", "mixtures" or "compounds", default=None
        One hold-out, which nothing is fitted, selected or calibrated on: your own rows, or the
        papers' 20 % of the points or 25 % by compound.
    pure_values : dict, Series or DataFrame by SMILES, default=None
        For the physical rule and the deviation rules; None takes them from pure rows.
    compare_rules : bool, default=False
        Also cross-validate GA-MLR under each of the twelve mixing rules.
    n_permutations : int, default=0
        Runs of Y-randomisation. GA-MLR is scored on its fit, as in the papers, and with the
        featurizer that it chose; any other model out of fold.
    shuffle : {"rows", "mixtures", "compounds"}, default="rows"
        See `y_randomization`.
    nested_coverage : bool, default=False
        Calibrate the intervals on inner folds of each outer fold, at about 15 times the cost. By
        default each fold's intervals come from the residuals of the other folds.
    n_splits : int, default=5
    labels : Labels, default=None
        The target's unit and the compounds' names, for the report.
    random_state : int, default=0
    n_jobs : int, default=None
    progress : callable, default=None
        Called with a stage's name, the steps done and the steps in all.

    Returns
    -------
    ValidationResult

    Examples
    --------
    >>> from skmix import GAMLRRegressor
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> result = validate(GAMLRRegressor(), X, [3 + k for k in range(1, 10)])
    >>> round(result.scores.loc[("points_out", "model"), "r2"].item(), 6), list(result.unsupported)
    (1.0, ['mixtures_out', 'compounds_out'])
    """
    table = parse_mixtures(X, "all")
    labels = labels or Labels(target=str(getattr(y, "name", None) or "y"))
    labels = replace(labels, rows=list(labels.rows) or list(range(len(table))))
    y = check_target(y, len(table))
    is_test, description = _hold_out_rows(table, test, random_state)
    notes = []

    model = (
        clone(estimator)
        if isinstance(estimator, ApplicabilityDomain)
        else ApplicabilityDomain(estimator)
    )
    model.set_params(n_splits=n_splits, random_state=random_state, n_jobs=n_jobs)
    model.set_params(coverage=model.coverage or _DEFAULT_COVERAGE)
    pure_values = _baselines.pure_values_of(table.take(~is_test), y[~is_test], pure_values)
    is_used = ~is_test
    if pure_values is not None and (lifted := _baselines.with_pure_values(model, pure_values)):
        model, is_used = lifted, is_used & (table.n_components > 1)
        notes.append("The model is given pure values, so only blends are fitted and scored.")

    used = np.flatnonzero(is_used)
    X_used, own, target = (
        take_rows(X, used),
        table.take(used),
        pd.Series(y[used], name=labels.target),
    )
    held_out = model.fit_held_out(X_used, target, progress)
    splits = held_out.splits
    if nested_coverage and splits.folds:
        task = AssessFold(clone(model).set_params(n_jobs=1), X_used, y[used])
        rows, splits = over_folds("Nesting the intervals", task, splits, n_jobs, progress)
        rows = rows[KEYS + ASSESSED]
    else:
        rows = assess_by_other_folds(model, held_out.rows)

    predictors = {MODEL: rows} | _baselines.all_baselines(
        rows, own, y[used], labels.target, pure_values, splits
    )
    rules = None
    if compare_rules:
        rules = compare_mixing_rules(
            model.estimator_, own, y[used], pure_values, splits,
            random_state=random_state, n_jobs=n_jobs, progress=progress,
        )  # fmt: skip
    chance = None
    if n_permutations:
        procedure, cv = _randomised_procedure(model, splits)
        chance = y_randomization(
            procedure, X_used, y[used], n_permutations=n_permutations, shuffle=shuffle, cv=cv,
            random_state=random_state, n_jobs=n_jobs, progress=progress,
        )  # fmt: skip

    equation = _summaries.equation(model, X_used, y[used])
    hold_out = None
    if is_test.any():
        tested = _assess(model, X, y, np.flatnonzero(is_test))
        q2_loo = equation.statistics["q2_loo"] if equation else None
        hold_out = _summaries.hold_out(description, tested, y[used], q2_loo)
        notes.append(f"Nothing was fitted on the {counted(len(tested), 'row')} of the hold-out.")
    return ValidationResult(
        model=model,
        table=table,
        y=y,
        labels=labels,
        scores=_summaries.scores(predictors),
        n_folds={name: len(folds) for name, folds in splits.folds.items()},
        unsupported=splits.unsupported,
        predictions=rows.assign(
            row=used[rows["row"]], training_mean=predictors[_baselines.MEAN].get("prediction")
        ),
        by_split=_summaries.reliability_by(rows, "split", SPLITS),
        by_novelty=_summaries.reliability_by(rows, "novelty", KIND_IN_WORDS),
        by_compound=_summaries.by_compound(rows, own, splits),
        nested_coverage=nested_coverage,
        fitted=_assess(model, X, y, used),
        equation=equation,
        law=getattr(unwrap(model.estimator_)[1], "law_", ""),
        hold_out=hold_out,
        rules=rules,
        y_randomization=chance,
        notes=notes + _filled_descriptor_notes(rows),
        random_state=random_state,
        versions={"python": python_version()} | {name: version(name) for name in _LIBRARIES},
    )


def _hold_out_rows(table: MixtureTable, test: Any, random_state: Any) -> tuple[Any, str]:
    if test is None:
        return np.zeros(len(table), dtype=bool), ""
    if isinstance(test, str):
        is_test = hold_out_mask(table, test, _TEST_SIZES.get(test, 0.2), random_state)
        return is_test, f"{100 * is_test.mean():.0f} % of the rows, held out by {test}"
    is_test = np.asarray(test)
    if is_test.dtype != bool or is_test.shape != (len(table),):
        raise ValueError(f"test must be a mask of {len(table):,} booleans, one for each row of X.")
    if is_test.all() or not is_test.any():
        raise ValueError("test must mark some rows as the hold-out, and leave some to train on.")
    return is_test, "the rows marked as the test set"


def _randomised_procedure(model: ApplicabilityDomain, splits: Splits) -> tuple[Any, Any]:
    """Return what to refit on shuffled data, and the folds to score it on, if any."""
    fitted = model.estimator_
    if isinstance(fitted, GAMLRRegressor):
        return clone(fitted).set_params(featurizer=clone(fitted.featurizer_)), None
    if isinstance(unwrap(fitted)[1], GAMLRRegressor):
        return model.estimator, None
    return model.estimator, next(iter(splits.folds.values()), None)


def _assess(model: ApplicabilityDomain, X: Any, y: Array, rows: NDArray[np.intp]) -> pd.DataFrame:
    assessed = model.assess(take_rows(X, rows), y[rows]).reset_index(drop=True)
    return pd.DataFrame({"row": rows, "observed": y[rows]}).join(assessed)


def _filled_descriptor_notes(rows: pd.DataFrame) -> list[str]:
    reasons = (part for reason in rows["reason"].unique() for part in reason.split("; "))
    filled = sorted({reason for reason in reasons if " has no value for " in reason})
    if not filled:
        return []
    listing = some_of(filled, limit=3, separator="; ")
    return [
        f"When held out, {listing}. Training medians were used, and the domain refused the rows."
    ]
