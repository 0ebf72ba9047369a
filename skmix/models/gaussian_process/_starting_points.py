"""What the process starts from: a baseline's predictions, or measured pure values."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from warnings import catch_warnings

import numpy as np
import pandas as pd
from scipy.constants import zero_Celsius
from scipy.sparse import csr_array, eye_array, vstack
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.utils import get_tags

from skmix._folds import take_rows
from skmix._inspect import DescribesItself, ModelFacts, describe, row_reasons, takes_return_std
from skmix._utils.errors import InputError, MissingCompoundError, Refusal
from skmix._utils.reasons import RowReasons
from skmix._utils.types import Array, Indices, Texts
from skmix._utils.units import condition_quantity, convert
from skmix.mixtures import CompoundTable, MixturesLike, MixtureTable, Target
from skmix.models.gaussian_process._algebra import row_range
from skmix.models.gaussian_process._sampling import canonical_order

_BASELINE_FOLDS = 5
# Starting points that are merely far off, as at a eutectic, are no fault: the process learns that.
# They are in another unit if they miss by about as much as one of these conversions (a factor and
# an offset) would explain, and that conversion leaves little of the miss.
_UNIT_SLIPS = (
    *((1.0, offset) for offset in (zero_Celsius, -zero_Celsius)),
    *((factor, 0.0) for factor in (1e-3, 1e-2, 1e2, 1e3)),
)
_LEAST_MISS = 0.75
_MAX_MISS_LEFT = 0.15


class Measured(NamedTuple):
    """Rows with their values, the side on which each is only a bound, and their weights."""

    table: MixtureTable
    y: Array
    censored: Array
    weights: Array

    @classmethod
    def exact(cls, table: MixtureTable, y: Array) -> "Measured":
        return cls(table, y, np.zeros(len(y)), np.ones(len(y)))

    def take(self, rows: Indices) -> "Measured":
        return Measured(
            self.table.take(rows), self.y[rows], self.censored[rows], self.weights[rows]
        )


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
        fitted = clone(given).fit(_for_physics(table))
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
        X, physics = _for_physics(table), describe(fitted).physics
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
        stds = fitted.predict(_for_physics(table), return_std=True)[1]
    own_unit, unit = getattr(fitted, "target_unit", None), target.temperature_unit
    if own_unit and unit:
        stds = convert(stds, own_unit, unit) - convert(0 * stds, own_unit, unit)
    return np.where(np.isfinite(stds), stds, 0) ** 2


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
    found = row_reasons(fitted, _for_physics(table.take(is_asked)))
    drawn: set[object] = set()
    if found.is_outside.any():
        of_training = row_reasons(fitted, _for_physics(training)).per_row()
        drawn = {(reason.code, reason.values) for own in set(of_training) for reason in own}
    kept = [tuple(r for r in own if (r.code, r.values) not in drawn) for own in found.distinct]
    ids = np.zeros(len(table), dtype=np.intp)
    ids[is_asked] = found.ids + 1
    return RowReasons(ids, [(), *kept])


def baseline_facts(fitted: BaseEstimator, values: Callable[[MixturesLike], Array]) -> ModelFacts:
    """Describe a baseline. A physical one gets its `values` in the target's unit."""
    facts = describe(fitted)
    if facts.physics is None or not _is_physical(fitted):
        return facts
    return replace(facts, physics=replace(facts.physics, predict=values))


def check_unit(subject: str, lowest: Array, highest: Array, measured: Measured) -> None:
    """Refuse starting points in another unit than y. Each row has a range of them."""
    rows = np.isfinite(lowest) & (measured.censored == 0)
    if not rows.any():
        return
    y, lowest, highest = measured.y[rows], lowest[rows], highest[rows]

    def misses(factor: float, offset: float) -> float:
        nearest = np.clip(y, factor * lowest + offset, factor * highest + offset)
        return float(np.median(np.abs(nearest - y)))

    def explains(factor: float, offset: float) -> bool:
        size = abs(offset) or np.median(np.abs(y))
        is_far_off = misses(1, 0) > _LEAST_MISS * size * max(1, np.sqrt(1 / factor))
        return is_far_off and misses(factor, offset) < _MAX_MISS_LEFT * size

    if any(explains(*slip) for slip in _UNIT_SLIPS):
        raise Refusal(
            f"{subject} seems to be in another unit than y: it runs from {lowest.min():.4g} to "
            f"{highest.max():.4g}, and y from {y.min():.4g} to {y.max():.4g}. Use one unit."
        )


def check_unit_of_pure_values(values: Array, measured: Measured) -> None:
    check_unit("pure_values", *row_range(measured.table.fractions, values), measured)


def has_solutes(table: MixtureTable) -> bool:
    return any((positions >= 0).any() for positions in table.solutes.values())


def pure_rows(compounds: Texts, like: MixtureTable | None = None) -> MixtureTable:
    """Return a row for each of some sorted compounds, at the typical conditions of `like`."""
    n_rows = len(compounds)
    table = MixtureTable(compounds, eye_array(n_rows, format="csr"), np.empty((n_rows, 0)), ())
    if like is None:
        return table
    return replace(
        table,
        conditions=np.tile(np.median(like.conditions, axis=0), (n_rows, 1)),
        condition_names=like.condition_names,
        basis=like.basis,
        categories={
            name: np.full(n_rows, pd.Series(levels).mode()[0], dtype=object)
            for name, levels in like.categories.items()
        },
        solutes={name: np.full(n_rows, -1) for name in like.solutes},
    )


def as_measurements(pure: CompoundTable, like: MixtureTable) -> Measured:
    """Write pure values as rows, at their own conditions and otherwise at typical ones."""
    # An entry that is also the name of an ingredient of `like` is that ingredient.
    ids = np.where(pd.Index(pure.labels).isin(like.compounds), pure.labels, pure.compounds)
    compounds, rows = np.unique(ids, return_inverse=True)
    table = pure_rows(compounds, like).take(rows)
    own = [like.condition_names.index(name) for name in pure.condition_names]
    table.conditions[:, own] = pure.conditions
    return Measured.exact(table, pure.values[:, 0])


def stacked(measured: Sequence[Measured]) -> Measured:
    """Join tables that have one basis and the same conditions, and their values."""
    tables, *per_row = zip(*measured, strict=True)
    compounds = np.unique(np.concatenate([table.compounds for table in tables]))

    def widened(table: MixtureTable) -> csr_array:
        own = table.fractions
        columns: Indices = table.positions_in(compounds)[own.indices]
        return csr_array((own.data, columns, own.indptr), (len(table), len(compounds)))

    def solutes(table: MixtureTable, name: str) -> Indices:
        return np.append(table.positions_in(compounds), -1)[table.solutes[name]]

    table = replace(
        tables[0],
        compounds=compounds,
        fractions=vstack([widened(table) for table in tables], "csr"),
        conditions=np.vstack([table.conditions for table in tables]),
        categories={
            name: np.concatenate([table.categories[name] for table in tables])
            for name in tables[0].categories
        },
        solutes={
            name: np.concatenate([solutes(table, name) for table in tables])
            for name in tables[0].solutes
        },
    )
    return Measured(table, *map(np.concatenate, per_row))


def _is_physical(baseline: BaseEstimator) -> bool:
    """Say whether it is one of our regressors that need no y."""
    return isinstance(baseline, DescribesItself) and not get_tags(baseline).target_tags.required


def _for_physics(table: MixtureTable) -> MixtureTable:
    """Keep only temperature and pressure: the process learns what other conditions do."""
    kept = [k for k, name in enumerate(table.condition_names) if condition_quantity(name)]
    names = tuple(table.condition_names[k] for k in kept)
    return replace(
        table, conditions=table.conditions[:, kept], condition_names=names, categories={}
    )
