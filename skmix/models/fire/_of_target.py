"""The physical model of a fire property, and what it says against another model's predictions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias
from warnings import catch_warnings

import numpy as np

from skmix._utils.errors import InputError
from skmix._utils.numbers import STDS_OF_90_PERCENT
from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.types import Array, ByCompound
from skmix._utils.units import KELVIN, convert
from skmix.handbook.limits import Side
from skmix.mixtures import CompoundTable, MixtureTable, Target
from skmix.models.fire._auto_ignition import AutoIgnitionRegressor
from skmix.models.fire._base import DoubtfulPredictionWarning, FireRegressor
from skmix.models.fire._flammability import FlammabilityLimitRegressor
from skmix.models.fire._flash_point import FlashPointRegressor

# A model's values and, if asked for, their standard deviations.
_Predict: TypeAlias = Callable[[MixtureTable, bool], Array]
# Physics that objects to more of the training rows is no guide to this data, as for another test.
_MOST_OVERRULED = 0.1

AGAINST_PHYSICS = ReasonCode(
    "against_physics",
    "this mixture was never measured, and physics finds it more hazardous, at {value:.4g}",
)


def physics_of(target: Target, pure_values: ByCompound | None = None) -> FireRegressor:
    """Return the unfitted regressor for a fire property."""
    if target.kind == "flash_point":
        return FlashPointRegressor(pure_values=pure_values)
    if target.kind == "auto_ignition":
        return AutoIgnitionRegressor(pure_values=pure_values)
    side: Side = "lower" if target.kind == "lower_limit" else "upper"
    return FlammabilityLimitRegressor(side, pure_values=pure_values)


def against_physics(
    table: MixtureTable,
    training: MixtureTable,
    target: Target,
    given: Sequence[CompoundTable],
    predict: _Predict,
) -> RowReasons:
    """Find the unmeasured blends that another model calls far less hazardous than physics does.

    Without the physics, a model can miss the steep fall that a little of a volatile causes.
    `given` holds the user's pure values, if there are any. The physics is that of room conditions.
    """
    objections = partial(_objections, _physics_with(given, target), target, predict)
    is_asked = (table.novelty(training) != "known_mixture") & ~table.is_pure
    if is_asked.any():
        found = objections(table.take(is_asked))
        if found.is_outside.any() and objections(training).is_outside.mean() <= _MOST_OVERRULED:
            return found.placed(is_asked)
    return RowReasons.none(len(table))


def _physics_with(given: Sequence[CompoundTable], target: Target) -> FireRegressor:
    """Leave out pure values that are no real ones, such as 1000 K for "does not burn"."""
    physics = physics_of(target)
    if not given:
        return physics
    quantity = physics._quantity
    unit = quantity.unit_of(target)
    values = given[0].to_frame().iloc[:, 0].rename(f"value ({unit})")
    return physics_of(target, values[~quantity.is_impossible(values.to_numpy(), unit)])


def _objections(
    physics: FireRegressor, target: Target, predict: _Predict, table: MixtureTable
) -> RowReasons:
    """Find the rows whose 90 % interval lies wholly on the harmless side of that of the physics."""
    compositions = table.without_conditions()
    try:
        physics.fit(compositions)
    except InputError:
        return RowReasons.none(len(table))
    with catch_warnings(action="ignore", category=DoubtfulPredictionWarning):
        values, stds = physics.predict(compositions, return_std=True)
    ends = values + target.unsafe_sign * STDS_OF_90_PERCENT * stds
    if unit := target.temperature_unit:
        values, ends = convert(values, KELVIN, unit), convert(ends, KELVIN, unit)
    gaps = target.unsafe_sign * (predict(table, False)[0] - ends)
    is_against = gaps > 0
    if is_against.any():  # few rows are left for the slower questions
        is_apart = gaps[is_against] > STDS_OF_90_PERCENT * predict(table.take(is_against), True)[1]
        is_doubtful = physics.row_reasons(compositions.take(is_against)).is_outside
        is_against[is_against] = is_apart & ~is_doubtful
    reasons = [(AGAINST_PHYSICS(value=value),) for value in values[is_against].tolist()]
    return RowReasons(np.arange(len(reasons)), reasons).placed(is_against)
