"""The checks that compare a prediction with the measured values."""

from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator

from skmix._folds import take_rows
from skmix._inspect import Scale
from skmix._utils.quiet import quietly
from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask
from skmix.domain._checks import Checks
from skmix.domain._reach import Reach
from skmix.domain._ruler import extremes
from skmix.mixtures import MixtureTable

# A share of the measured span, so that noise does not push the extreme training rows outside.
_VALUE_MARGIN = 0.03
_ROUNDING = 1e-9
# Within this reach, about a tenth of a fraction, a row is the measured blend for any purpose.
_SAME_BLEND = 0.1
# A row is spoilt if the nearest measurement is missed by this share of the row's own interval.
_GROSS_MISS = 0.5
# Measurements up to this many times as far as the nearest have a say too.
_AS_NEAR = 1.5

BEYOND_VALUES = ReasonCode(
    "beyond_values", "the prediction is beyond the training values, {low:.4g} to {high:.4g}"
)
CONTRADICTED = ReasonCode(
    "contradicted", "the model contradicts the nearest measurement of this mixture, {value:g}"
)


class Measurements(Record, frozen=True, tag="values"):
    """The target of the training rows.

    Attributes
    ----------
    censored : ndarray
        +1 where the true value is at least `observed`, -1 where it is at most that, else 0.
    on_learned_scale : bool
        Whether errors are taken on the model's own scale, such as a logarithm, if it has one.
    misses : ndarray or None
        How far each row lies outside its own interval. None if not yet known.
    fitted_bounds : tuple of float
        The least and the largest value that the model gives to rows that are only bounded.
    """

    observed: Array
    censored: Array
    on_learned_scale: bool
    value_margin: float
    same_blend: float
    gross_miss: float
    as_near: float
    misses: Array | None = None
    fitted_bounds: tuple[float, ...] = ()

    @classmethod
    def of(cls, observed: Array, censored: Array) -> Self:
        return cls(observed, censored, True, _VALUE_MARGIN, _SAME_BLEND, _GROSS_MISS, _AS_NEAR)

    @property
    def columns(self) -> list[str]:
        """The columns of `assess` that hold the model's answer."""
        return ["prediction", "lower", "upper"]

    def take(self, rows: Indices) -> Self:
        return replace(self, observed=self.observed[rows], censored=self.censored[rows])

    def as_fitted(self, model: BaseEstimator, X: Any) -> Self:
        """Let the trained range reach as far beyond the bounds as the model puts their rows."""
        if not (rows := np.flatnonzero(self.censored)).size:
            return self
        with quietly():
            fitted = np.ravel(model.predict(take_rows(X, rows)))
        is_beyond = (fitted - self.observed[rows]) * self.censored[rows] > 0
        values = np.where(is_beyond & np.isfinite(fitted), fitted, self.observed[rows])
        return replace(self, fitted_bounds=(float(values.min()), float(values.max())))

    def errors(self, rows: pd.DataFrame, scale: Scale | None) -> dict[str, ArrayLike]:
        """Return each row's ``error`` on the scale, which is NaN for a bound that is kept."""
        assert scale is not None
        error = scale.forward(self.observed) - rows["centre"].to_numpy()
        is_kept = error * self.censored < 0
        # A row that is measured and predicted at a cap has no error, whatever its true value.
        is_at_cap = (rows["past_cap"].to_numpy() != 0) & (error == 0)
        is_bound = (self.censored != 0) | is_at_cap
        return {"error": np.where(is_kept, np.nan, error), "is_bound": is_bound}

    def beyond_values(self, predictions: Array, scale: Scale) -> RowReasons:
        trained = np.append(self.observed, self.fitted_bounds)
        low, high = float(trained.min()), float(trained.max())
        is_beyond = self.is_beyond(predictions, scale)
        return RowReasons.where(is_beyond, BEYOND_VALUES(low=low, high=high))

    def extents(self, centres: Array, scale: Scale) -> Array:
        """Return the half-width at which an interval would hold every measured value."""
        low, high = scale.forward(np.array([self.observed.min(), self.observed.max()]))
        return np.where(low < high, np.maximum(centres - low, high - centres), np.inf)

    def past_bounds(self, centres: Array, scale: Scale) -> Array:
        """Return how far a prediction lies beyond all values, on a side that has bounds."""
        low, high = scale.forward(np.array([self.observed.min(), self.observed.max()]))
        below = low - centres if (self.censored < 0).any() else 0
        above = centres - high if (self.censored > 0).any() else 0
        return np.maximum(np.maximum(below, above), np.zeros(len(centres))) * (1 - _ROUNDING)

    def is_beyond(self, values: Array, scale: Scale, also_known: ArrayLike = ()) -> Mask:
        """Mark the values that lie beyond the measured ones, and beyond those `also_known`."""
        reference = np.append(self.observed, np.append(self.fitted_bounds, also_known))
        low, high = scale.forward(np.array([np.nanmin(reference), np.nanmax(reference)]))
        margin = self.value_margin * (high - low) + _ROUNDING * max(abs(low), abs(high))
        scaled = scale.forward(values)
        return (scaled < low - margin) | (scaled > high + margin)

    def jumps(self, checks: Checks, reach: Reach, centres: Array, scale: Scale) -> Array:
        """Return how much further a prediction leaves its mixture's values than they suggest.

        They suggest their own span, for each width of the measured compositions gone beyond.
        """
        ids = checks.ranges.mixture_ids
        low, high = extremes(scale.forward(self.observed), ids, ids.max() + 1)[:, reach.mixture]
        suggested = (high - low) * np.maximum(reach.in_widths, 1)
        jumps = np.maximum(low - centres, centres - high) - suggested
        return np.where(reach.own > 0, np.fmax(jumps, 0), 0)

    def with_misses(self, training: MixtureTable, lower: Array, upper: Array) -> Self:
        """Record the training rows that their intervals miss; of replicates, at least half."""
        above = np.where(self.censored < 0, 0, self.observed - upper)
        below = np.where(self.censored > 0, 0, lower - self.observed)
        rounding = _ROUNDING * np.abs(self.observed).max()
        misses = pd.Series(np.fmax(np.maximum(above, below) - rounding, 0))
        keys = [training.composition_ids, *training.conditions.T, *training.categories.values()]
        typical = misses.groupby(keys, dropna=False).transform("median").to_numpy()
        return replace(self, misses=np.where(misses > 0, typical, 0))

    def contradictions(
        self, checks: Checks, table: MixtureTable, mixture: Indices, widths: Array
    ) -> RowReasons:
        """Mark the rows that stand at, or nearest to, a measurement that the model misses."""
        assert self.misses is not None
        ranges, culprits = checks.ranges, np.full(len(table), -1)
        suspects = np.flatnonzero(np.isin(mixture, ranges.mixture_ids[self.misses > 0]))
        if not suspects.size:
            return RowReasons.none(len(table))
        asked, measured = map(ranges.coordinates, (checks.amounts.convert(table), ranges.training))
        suspects = suspects[np.argsort(mixture[suspects], kind="stable")]
        numbers, starts = np.unique(mixture[suspects], return_index=True)
        for number, rows in zip(numbers, np.split(suspects, starts[1:]), strict=True):
            own = np.flatnonzero(ranges.mixture_ids == number)
            own = own[np.argsort(-self.misses[own], kind="stable")]  # a miss wins a tie
            distances = cdist(asked(rows), measured(own))
            for name, levels in ranges.training.categories.items():
                distances[table.categories[name][rows, None] != levels[own]] = np.inf
            nearest, distance = own[distances.argmin(axis=1)], distances.min(axis=1)
            least = np.where(distance <= self.same_blend, 0, self.gross_miss * widths[rows])
            # One stray measurement among good ones that are as near spoils only its own blend.
            is_near = distances <= self.as_near * distance[:, None]
            n_missed = (is_near & (self.misses[own] > least[:, None])).sum(axis=1)
            is_spoilt = (self.misses[nearest] > least) & (2 * n_missed >= is_near.sum(axis=1))
            culprits[rows] = np.where(is_spoilt & np.isfinite(distance), nearest, -1)
        ids, distinct = pd.factorize(culprits)
        values = self.observed[distinct].tolist()
        reasons = [
            (CONTRADICTED(value=v),) * (k >= 0)
            for k, v in zip(distinct.tolist(), values, strict=True)
        ]
        return RowReasons(ids, reasons)
