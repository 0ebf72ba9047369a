"""How far a row lies in a corner that the measured rows leave empty.

All compositions at one temperature, and one composition at all temperatures, span both ranges. Yet
they cannot show how the effect of the temperature changes with the composition. Nor can two
conditions that were varied one at a time show how they act together.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.domain._ranges import UNTRIED_STATE
from skmix.domain._ruler import Ruler, extremes
from skmix.mixtures import MixtureTable

_APART = 1000.0  # further than any two points of one group
_BLIND_FROM = 10.0  # standard deviations, by Mahalanobis's distance
_RIDGE = 1e-9
_OF_ALL_ROWS = " (of all rows)"

UNTRIED_CORNER = ReasonCode(
    "untried_corner", "this mixture was never measured at a similar composition and {name} together"
)
UNTRIED_TOGETHER = ReasonCode(
    "untried_together", "this mixture was never measured at a similar {first} and {second} together"
)


class Points(NamedTuple):
    """Places on the scale of reach, each with its row and with the group that it is judged in.

    They are fractions, with a group for each compound of each mixture, or a condition's values.
    """

    rows: Indices
    groups: Indices
    places: Array

    @classmethod
    def of_rows(cls, places: Array, groups: Indices) -> Self:
        """Make a point of each row that has a place and a group; -1 is no group."""
        rows = np.flatnonzero(np.isfinite(places) & (groups >= 0))
        return cls(rows, groups[rows], places[rows])

    def within(self, trained: "Points") -> "Points":
        """Move each point into the range of its group, and leave out those that have none."""
        places = _clip_by_group(self.places, self.groups, trained.places, trained.groups)
        return Points._make(own[np.isfinite(places)] for own in (self.rows, self.groups, places))


class Corner(NamedTuple):
    """How far each row lies in the corners between two things, which `kind` names."""

    reach: Array
    is_blind: Mask
    kind: str
    reasons: RowReasons


@dataclass(frozen=True)
class Corners:
    """The training rows, with their `fractions` and the reach `per_unit` of each condition."""

    training: MixtureTable
    mixture_ids: Indices
    fractions: Points
    per_unit: Array
    ruler: Ruler

    def of_mixtures(
        self, table: MixtureTable, mixture: Indices, fractions: Points
    ) -> Iterator[Corner]:
        """Hold the rows of measured mixtures against the rows of their own mixture."""
        if not (mixture >= 0).any():
            return
        for name, reach, blind in self._paired(table, fractions, self.fractions):
            yield Corner(reach, blind, name, RowReasons.where(reach > 0, UNTRIED_CORNER(name=name)))
        yield from self._of_conditions(table, mixture, self.mixture_ids, UNTRIED_TOGETHER, "")

    def of_all_rows(self, table: MixtureTable, is_asked: Mask) -> Iterator[Corner]:
        """Hold some rows against all training rows. A composition is its largest fraction."""
        if not is_asked.any():
            return
        groups, trained_groups = np.where(is_asked, 0, -1), np.zeros_like(self.mixture_ids)
        asked, trained = (
            Points.of_rows(self.ruler.log_odds(own.fractions.max(axis=1).toarray().ravel()), ids)
            for own, ids in ((table, groups), (self.training, trained_groups))
        )
        for name, reach, blind in self._paired(table, asked.within(trained), trained):
            reasons = RowReasons.where(blind, UNTRIED_STATE(first="composition", second=name))
            yield Corner(reach * blind, blind, name + _OF_ALL_ROWS, reasons)
        yield from self._of_conditions(table, groups, trained_groups, UNTRIED_STATE, _OF_ALL_ROWS)

    def _of_conditions(
        self,
        table: MixtureTable,
        groups: Indices,
        trained_groups: Indices,
        code: ReasonCode,
        scope: str,
    ) -> Iterator[Corner]:
        """Pair each numeric condition with the later ones and with the categories."""
        training = self.training
        for k in np.flatnonzero(self.per_unit).tolist():
            trained = Points.of_rows(training.conditions[:, k] * self.per_unit[k], trained_groups)
            asked = Points.of_rows(table.conditions[:, k] * self.per_unit[k], groups)
            first = training.condition_names[k]
            for name, reach, blind in self._paired(table, asked.within(trained), trained, k + 1):
                # A few settings of several numbers leave corners everywhere. Only blind ones count.
                reach *= blind | (name in training.categories)
                reasons = RowReasons.where(reach > 0, code(first=first, second=name))
                yield Corner(reach, blind, f"{first} with {name}{scope}", reasons)

    def _paired(
        self, table: MixtureTable, asked: Points, trained: Points, start: int = 0
    ) -> Iterator[tuple[str, Array, Mask]]:
        """Pair some points with each condition from `start` on, and with each category.

        Yields its name, how far each row lies in a corner, and whether that is blind.
        """

        def of_rows(gaps: Array, blind: Mask) -> tuple[Array, Mask]:
            reach, rows = np.zeros(len(table)), np.zeros(len(table), dtype=bool)
            np.maximum.at(reach, asked.rows, gaps)
            rows[asked.rows[blind & (gaps > self.ruler.corner)]] = True
            return reach, rows

        training, per_unit = self.training, self.per_unit
        for k in start + np.flatnonzero(per_unit[start:]):
            values, measured = (own.conditions[:, k] * per_unit[k] for own in (table, training))
            sides = asked, values, trained, measured
            yield training.condition_names[k], *of_rows(corner_gaps(*sides), is_blind(*sides))
        for name, levels in training.categories.items():
            # A level is either the row's own, or as far from it as a condition's whole range.
            gaps, blind = level_gaps(asked, table.categories[name], trained, levels)
            yield name, *of_rows(np.fmin(gaps, self.ruler.condition_span), blind)


def corner_gaps(asked: Points, values: Array, trained: Points, measured: Array) -> Array:
    """Return how far each point, with its row's value, is from having a trained one on every side.

    A richer and a leaner blend should each have been measured at a higher and at a lower value.
    What lies beyond all values of its group is judged at their end.
    """
    is_used = np.isin(trained.groups, asked.groups) & np.isfinite(measured[trained.rows])
    rows, groups = trained.rows[is_used], trained.groups[is_used]
    values = _clip_by_group(values[asked.rows], asked.groups, measured[rows], groups)
    gaps = np.zeros(len(values))
    for richer, higher in product((1, -1), repeat=2):
        # Each group is moved along a diagonal, so that no point of another is above and right.
        shift, own_shift = _APART * groups, _APART * asked.groups
        points = richer * trained.places[is_used] + shift, higher * measured[rows] - shift
        own = richer * asked.places + own_shift, higher * values - own_shift
        gaps = np.fmax(gaps, _shortfall(*own, *points))
    return np.where(np.isnan(values), 0, gaps)


def is_blind(asked: Points, values: Array, trained: Points, measured: Array) -> Mask:
    """Mark the points at which their group cannot tell the product term of a + b + ab.

    No trained point need lie in the corner itself: a scatter or a grid with a hole tells that term.
    """
    is_used = np.isin(trained.groups, asked.groups) & np.isfinite(measured[trained.rows])
    groups, own = np.unique(trained.groups[is_used], return_inverse=True)
    of_asked = pd.Index(groups).get_indexer(asked.groups)
    if not groups.size:
        return np.zeros(len(of_asked), dtype=bool)
    known = np.column_stack([trained.places, measured[trained.rows]])[is_used]
    low, high = extremes(known, own, len(groups))
    new = np.column_stack([asked.places, values[asked.rows]]).clip(low[of_asked], high[of_asked])
    known, new = _with_product(known - low[own]), _with_product(new - low[of_asked])
    moments = np.zeros((len(groups), 4, 4))
    np.add.at(moments, own, known[:, :, None] * known[:, None])
    inverse = np.linalg.inv(moments / np.bincount(own)[:, None, None] + _RIDGE * np.eye(4))
    distances = np.einsum("ij,ijk,ik->i", new, inverse[of_asked], new)
    return (of_asked >= 0) & (distances > _BLIND_FROM**2)


def level_gaps(
    asked: Points, levels: Texts, trained: Points, measured: Texts
) -> tuple[Array, Mask]:
    """Return how far each point lies beyond those of its group at its level; NaN without any.

    Also mark those that are blind, as that level's places are too close together to show a slope.
    """
    points = pd.Series(trained.places).groupby([trained.groups, measured[trained.rows]])
    own = pd.MultiIndex.from_arrays([asked.groups, levels[asked.rows]])
    found = pd.concat([points.min(), points.max(), points.mean(), points.std(ddof=0)], axis=1)
    low, high, mean, std = found.reindex(own).to_numpy().T
    gaps = np.maximum(low - asked.places, asked.places - high)
    return gaps, np.abs(asked.places - mean) > _BLIND_FROM * std


def _clip_by_group(values: Array, groups: Indices, trained: Array, of_trained: Indices) -> Array:
    """Clip each value to the trained range of its group; NaN for a group without any."""
    n_groups = max(groups.max(initial=0), of_trained.max(initial=0)) + 1
    return values.clip(*extremes(trained, of_trained, n_groups)[:, groups])


def _with_product(pairs: Array) -> Array:
    return np.column_stack([np.ones(len(pairs)), pairs, pairs.prod(axis=1)])


def _shortfall(x: Array, y: Array, xs: Array, ys: Array) -> Array:
    """Return the least of max(x - xs, y - ys) for each (x, y), without forming all pairs."""
    order = np.argsort(xs - ys)
    xs, ys = xs[order], ys[order]
    # The points before this position fall shorter in x, and the others in y.
    position = np.searchsorted(xs - ys, x - y)
    best_x = np.maximum.accumulate(np.append(-np.inf, xs))
    best_y = np.maximum.accumulate(np.append(ys, -np.inf)[::-1])[::-1]
    return np.minimum(x - best_x[position], y - best_y[position])
