"""The study of several targets, on one set of folds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from skmix._folds import mixture_splits, take_rows
from skmix._utils.errors import about
from skmix._utils.types import RandomState
from skmix.mixtures import MixturesLike, parse_mixtures, pin_basis
from skmix.targets import MultiTargetModel, TargetsLike, tasks_of
from skmix.validation._result import Labels, ValidationResult
from skmix.validation._rows import TestRows, hold_out_rows
from skmix.validation._validate import validate


def validate_targets(
    model: MultiTargetModel,
    X: MixturesLike,
    y: TargetsLike,
    *,
    test: TestRows = None,
    test_size: float | None = None,
    n_splits: int = 5,
    labels: Labels | None = None,
    by_target: Mapping[str, Mapping[str, Any]] | None = None,
    random_state: RandomState = 0,
    **options: Any,
) -> dict[str, ValidationResult]:
    """Run `validate` for each target, on the rows that have it.

    The folds and the hold-out are drawn once, on all rows, so a mixture is held out of every
    target's model at the same time.

    Parameters
    ----------
    model : MultiTargetModel
        Says which estimator each target gets. It is left as it is.
    X : table of mixtures
        As every estimator of skmix takes it.
    y : DataFrame or dict
        A column per target, with a missing value where it was not measured.
    test : mask, "points", "mixtures" or "compounds", default=None
        One hold-out, as in `validate`.
    test_size : float, default=None
        Its share of the rows, as in `validate`.
    n_splits : int, default=5
        Folds per split.
    labels : Labels, default=None
        The source, and the names of the compounds and rows.
    by_target : dict, default=None
        Options of `validate` for one target, such as ``{"Flash point": {"pure_values": known}}``.
        Entries of ``params`` have one value per row of X.
    random_state : int, default=0
        Seed of the folds and the hold-out.
    **options
        Options of `validate` for every target.

    Returns
    -------
    dict
        The `ValidationResult` of each target. Its ``row`` is a position among the rows that have
        the target, and ``labels.rows`` gives their labels: by default their positions in X.

    See Also
    --------
    write_report : Write the results as one page.
    MultiTargetModel.from_fitted : Gather the results' fitted models.
    """
    X, table, by_target = pin_basis(X), parse_mixtures(X, "all"), by_target or {}
    labels, positions = (labels or Labels()).for_rows(len(table)), np.arange(len(table))
    is_test, description = hold_out_rows(table, positions >= 0, test, test_size, random_state)
    splits = mixture_splits(table.take(~is_test), n_splits, random_state)
    results = {}
    shared = options.get("params") or {}
    params = {name: own.get("params", shared) or {} for name, own in by_target.items()}
    for target, rows, values, estimator, own_params in tasks_of(
        model, y, len(table), params, shared
    ):
        own = {"n_jobs": model.n_jobs, **options, **by_target.get(target.name, {})}
        own["params"] = own_params
        with about(f"Target {target.name!r}"):
            result = validate(
                estimator,
                take_rows(X, rows),
                values,
                test=is_test[rows] if is_test[rows].any() else None,
                splits=splits.take(np.isin(positions, rows)[~is_test]),
                n_splits=n_splits,
                labels=Labels(
                    target.name,
                    target.unit,
                    labels.source,
                    labels.names,
                    [labels.rows[row] for row in rows],
                ),
                random_state=random_state,
                **own,
            )
        results[target.name] = _with_hold_out_described(result, description)
    return results


def _with_hold_out_described(result: ValidationResult, description: str) -> ValidationResult:
    if result.hold_out is not None:
        return replace(result, hold_out=replace(result.hold_out, description=description))
    missing = ["No row of the hold-out has this target."] if description else []
    return replace(result, notes=[*result.notes, *missing])
