"""Start the process from another model's predictions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from warnings import catch_warnings

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.utils import get_tags

from skmix._folds import take_rows
from skmix._inspect import DescribesItself, ModelFacts, describe, row_reasons, takes_return_std
from skmix._utils.errors import InputError, MissingCompoundError, Refusal
from skmix._utils.reasons import RowReasons
from skmix._utils.types import Array, Mask
from skmix._utils.units import convert
from skmix.mixtures import MixturesLike, MixtureTable, Target
from skmix.models.gaussian_process._measured import Measured
from skmix.models.gaussian_process._sampling import canonical_order

_BASELINE_FOLDS = 5


def fit_baseline(
    given: BaseEstimator, X: MixturesLike, measured: Measured, y: pd.Series
) -> tuple[BaseEstimator, Array]:
    """Return the fitted baseline, and for each training row a value that has not seen its y.

    A model's residuals on its own training rows are too small, and would teach the process to
    trust it too much. So a physical model is not shown y, and any other is cross-fitted, on the
    values that are no bounds.
    """
    if not (isinstance(given, BaseEstimator) and is_regressor(given)):
        raise InputError(f"baseline must be a regressor, got {given!r}.")
    table, target, exact = measured.table, Target.of(y), np.flatnonzero(measured.censored == 0)
    if _is_physical(given):
        fitted = clone(given).fit(table.for_physics())
        return fitted, baseline_values(fitted, X, table, target)
    fitted = clone(given).fit(take_rows(X, exact), y.iloc[exact])
    values = baseline_values(fitted, X, table, target)
    order = canonical_order(table, y.to_numpy())
    for fold in range(min(_BASELINE_FOLDS, len(order))):
        test = np.sort(order[fold::_BASELINE_FOLDS])
        train = np.setdiff1d(exact, test)
        # What cannot be predicted without its own row, as a rule's pure value, stays in-sample.
        with suppress(Refusal):
            other = clone(given).fit(take_rows(X, train), y.iloc[train])
            held_out = baseline_values(other, take_rows(X, test), table.take(test), target)
            values[test] = np.where(np.isnan(held_out), values[test], held_out)
    return fitted, values


def baseline_values(
    fitted: BaseEstimator, X: MixturesLike, table: MixtureTable, target: Target
) -> Array:
    """Predict in the target's unit, with NaN for the rows that the baseline refuses."""
    predict = fitted.predict
    if _is_physical(fitted):
        X, physics = table.for_physics(), describe(fitted).physics
        predict = predict if physics is None else physics.predict
    values, rows = np.full(len(table), np.nan), np.arange(len(table))
    while rows.size:
        try:
            values[rows] = np.ravel(predict(take_rows(X, rows)))
            break
        except MissingCompoundError as error:
            if not (is_refused := table.holds(error.compounds)[rows]).any():
                raise
            rows = rows[~is_refused]
    own_unit, unit = getattr(fitted, "target_unit", None), target.temperature_unit
    if _is_physical(fitted) and own_unit and unit:
        values = convert(values, own_unit, unit)
    return np.where(np.isfinite(values), values, np.nan)


def baseline_variances(fitted: BaseEstimator, table: MixtureTable, target: Target) -> Array:
    """Return a physical baseline's own variance for rows that it accepts, or zeros."""
    if not (len(table) and _is_physical(fitted) and takes_return_std(fitted)):
        return np.zeros(len(table))
    with catch_warnings(action="ignore", category=UserWarning):  # `row_reasons` tells the user
        stds = fitted.predict(table.for_physics(), return_std=True)[1]
    own_unit, unit = getattr(fitted, "target_unit", None), target.temperature_unit
    if own_unit and unit:
        stds = convert(stds, own_unit, unit) - convert(0 * stds, own_unit, unit)
    return np.where(np.isfinite(stds), stds, 0) ** 2


def added_variances(
    fitted: BaseEstimator, table: MixtureTable, is_new: Mask, target: Target, usual: float
) -> Array:
    """Return how much less sure a baseline is of the rows that are new than is `usual`.

    No training row can show how poor the source of a new compound's own value is.
    """
    added = np.zeros(len(table))
    if is_new.any():
        added[is_new] = np.maximum(
            baseline_variances(fitted, table.take(is_new), target) - usual, 0
        )
    return added


def pooled(aided: Array, unaided: Array) -> Array:
    """Average two rows of means and deviations by precision, as a mixture of two Gaussians.

    The process without the baseline has a deviation of at least half of their disagreement. So it
    never moves a prediction by more than the other's deviation, however little it has seen.
    """
    (mean, std), (other, other_std) = aided, unaided
    gap = other - mean
    share = std**2 / (std**2 + np.maximum(other_std, np.abs(gap) / 2) ** 2)
    variance = (1 - share) * (std**2 + share * gap**2) + share * other_std**2
    return np.array([mean + share * gap, np.sqrt(variance)])


def baseline_reasons(
    fitted: BaseEstimator, table: MixtureTable, training: MixtureTable
) -> RowReasons:
    """Pass on what the physics objects to, unless measurements have dealt with that objection.

    They have for a mixture that was measured, and for a kind of objection that training rows drew.
    """
    is_asked = table.novelty(training) != "known_mixture"
    if not (_is_physical(fitted) and is_asked.any()):
        return RowReasons.none(len(table))
    found = row_reasons(fitted, table.take(is_asked).for_physics())
    drawn: set[object] = set()
    if found.is_outside.any():
        of_training = row_reasons(fitted, training.for_physics()).per_row()
        drawn = {(reason.code, reason.values) for own in set(of_training) for reason in own}
    kept = [tuple(r for r in own if (r.code, r.values) not in drawn) for own in found.distinct]
    return RowReasons(found.ids, kept).placed(is_asked)


def baseline_facts(fitted: BaseEstimator, values: Callable[[MixturesLike], Array]) -> ModelFacts:
    """Describe a baseline. A physical one gets its `values` in the target's unit."""
    facts = describe(fitted)
    if facts.physics is None or not _is_physical(fitted):
        return facts
    return replace(facts, physics=replace(facts.physics, predict=values))


def _is_physical(baseline: BaseEstimator) -> bool:
    """Say whether it is one of our regressors that need no y."""
    return isinstance(baseline, DescribesItself) and not get_tags(baseline).target_tags.required
