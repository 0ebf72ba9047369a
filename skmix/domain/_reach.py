"""How far a row lies beyond the compositions and conditions that were measured for its mixture.

Fractions are compared as log-odds, since a property changes fastest where a compound is dilute:
2 % is as far from 10 % as 20 % is from 50 %. One unit of reach is about a factor of 3 in dilution.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.mixtures import MixtureTable, row_ids

BEYOND_MIXTURE = ReasonCode(
    "beyond_mixture",
    "the {basis} fraction of {compound} is too far beyond those measured for this mixture, "
    "{low:.3g} to {high:.3g}",
)
BEYOND_COMPOUND = ReasonCode(
    "beyond_compound",
    "the {basis} fraction of {compound} is too far beyond those of the training blends, "
    "{low:.3g} to {high:.3g}",
)
BEYOND_CONDITION = ReasonCode(
    "beyond_condition",
    "{name} is too far beyond the values measured for this mixture, {low:g} to {high:g}",
)
UNTRIED_LEVEL = ReasonCode("untried_level", "this mixture was never measured with this {columns}")
ANY_NUMBER = "(numbers)"  # the numeric conditions, as one cause


class Ruler(Record, frozen=True):
    """How reach is measured.

    Attributes
    ----------
    trace : float
        Keeps the log-odds of a trace, and of a pure compound, finite.
    condition_span : float
        The reach of the whole training range of a condition, and of another level or solute.
    rounding : float
        A shorter reach is the rounding of typed fractions.
    middle : float
        A model knows least about the ends of a mixture that it never saw: beyond this fraction.
    """

    trace: float
    condition_span: float
    rounding: float
    middle: float

    def log_odds(self, fractions: Array | float) -> Array:
        return np.log((fractions + self.trace) / (1 - fractions + self.trace))


# A condition's range counts as far as 25 % is from 75 %.
RULER = Ruler(trace=0.01, condition_span=2.0, rounding=0.01, middle=0.8)


class Part(NamedTuple):
    """A reach for each row, and what to say of a row if it proves too long."""

    reach: Array
    reasons: RowReasons


class Reach(NamedTuple):
    """Where each row lies.

    Attributes
    ----------
    mixture : ndarray of int
        The row's mixture among the `mixture_ids` of the training table, or -1.
    of_fractions : Part
        The distance beyond the rows of that mixture, or else beyond the blends of its compounds.
    of_conditions : Part
        The distance beyond the conditions of that mixture.
    untried : ndarray of str
        What `of_conditions` is due to: the categories and solutes that the row's mixture was never
        measured with, or else `ANY_NUMBER`, or ``""``.
    overall : ndarray
        The distance towards a pure compound beyond every training blend.
    to_end : ndarray
        For a blend whose mixture was never measured, the distance beyond the middle.
    in_widths : ndarray
        `own` over the width of the mixture's measured compositions; NaN if it has only one, or if
        a condition reaches further than the composition.
    """

    mixture: Indices
    of_fractions: Part
    of_conditions: Part
    untried: Texts
    overall: Array
    to_end: Array
    in_widths: Array

    @property
    def own(self) -> Array:
        """The longer of the two parts."""
        return np.maximum(self.of_fractions.reach, self.of_conditions.reach)


@dataclass(frozen=True)
class MeasuredRanges:
    """The lowest and highest values of the training table.

    Attributes
    ----------
    keys : Index
        One for each compound of each mixture.
    fractions : ndarray of shape (n_ranges, 2)
        A range for each key, then for each compound over all its blends, then for all blends.
    conditions : ndarray of shape (2, n_mixtures, n_conditions)
    """

    training: MixtureTable
    basis: str
    ruler: Ruler
    mixture_ids: Indices
    keys: pd.Index
    fractions: Array
    conditions: Array

    @classmethod
    def of(cls, training: MixtureTable, basis: str, ruler: Ruler) -> Self:
        x, ids, n_compounds = training.fractions, training.mixture_ids, len(training.compounds)
        codes, keys = pd.factorize(ids[training.entry_rows] * n_compounds + x.indices)
        is_used = (x.data < 1) | (x.data == 1).all()  # blends, if there are any
        by_compound = extremes(x.data[is_used], x.indices[is_used], n_compounds + 1)
        overall = [[x.data[is_used].min()], [x.data[is_used].max()]]
        by_compound = np.where(np.isnan(by_compound), overall, by_compound)
        fractions = np.hstack([extremes(x.data, codes, len(keys)), by_compound]).T
        conditions = extremes(training.conditions, ids, ids.max() + 1)
        return cls(training, basis, ruler, ids, pd.Index(keys), fractions, conditions)

    def reach(self, table: MixtureTable) -> Reach:
        """Place the rows of `table`."""
        x, rows = table.fractions, table.entry_rows

        def largest(of_entries: NDArray[Any]) -> NDArray[Any]:
            of_rows = of_entries[x.indptr[:-1]]
            np.maximum.at(of_rows, rows, of_entries)
            return of_rows

        mixture, ranges = self.locate(table)
        is_known = mixture >= 0
        low, high = self.ruler.log_odds(self.fractions).T
        place = self.ruler.log_odds(x.data)
        gaps = np.maximum(low[ranges] - place, place - high[ranges]).clip(0)
        own = largest(gaps)
        # Of two compounds that are equally far out, the dilute one is named.
        is_worst = gaps >= own[rows] - self.ruler.rounding
        least = -largest(np.where(is_worst, -x.data, -np.inf))
        worst = largest(np.where(x.data == least[rows], np.arange(x.nnz), 0))
        width = largest((high - low)[ranges])
        in_widths = own / np.where(is_known & (width > self.ruler.rounding), width, np.nan)

        is_blend = table.n_components > 1
        purest = largest(place)
        overall = (purest - high[-1]).clip(0)
        to_end = (purest - self.ruler.log_odds(self.ruler.middle)).clip(0)
        if (self.training.n_components == 1).any():  # then held-out pure rows tell their error
            own, overall = own * is_blend, overall * is_blend
        own[own < self.ruler.rounding] = 0
        causes = ranges[worst] * len(table.compounds) + x.indices[worst]

        def word(cause: int) -> Reason:
            k, compound = divmod(cause, len(table.compounds))
            least, most = self.fractions[k].tolist()
            code = BEYOND_MIXTURE if k < len(self.keys) else BEYOND_COMPOUND
            return code(table.compounds[compound], basis=self.basis, low=least, high=most)

        of_fractions = Part(own, _reasons(causes, (own > 0) | (overall > 0), word))
        of_conditions, untried = self._of_conditions(table, mixture)
        in_widths[of_conditions.reach > own] = np.nan
        to_end *= is_blend & ~is_known
        return Reach(mixture, of_fractions, of_conditions, untried, overall, to_end, in_widths)

    def coordinates(self, table: MixtureTable) -> Callable[[Indices], Array]:
        """Return what makes points of one mixture's rows, between which a distance is a reach."""
        members = table.members
        # A solute's entry is 1, or above, and so tells the roles of the compounds apart.
        places = self.ruler.log_odds(members.data.clip(max=1))
        conditions = np.nan_to_num(table.conditions * self._per_unit)

        def points(rows: Indices) -> Array:
            slots = np.arange(members.indptr[rows[0] + 1] - members.indptr[rows[0]])
            return np.hstack([places[members.indptr[rows, None] + slots], conditions[rows]])

        return points

    @cached_property
    def _per_unit(self) -> Array:
        span = np.fmax.reduce(self.conditions[1]) - np.fmin.reduce(self.conditions[0])
        return self.ruler.condition_span / np.where(span > 0, span, np.inf)

    def locate(self, table: MixtureTable) -> tuple[Indices, Indices]:
        """Return each row's training mixture, and the range that each fraction is held against."""
        n_compounds = len(self.training.compounds)
        columns = table.positions_in(self.training.compounds)
        known, asked = self.training.members, table.members
        ids = row_ids(
            np.concatenate([known.indptr, asked.indptr[1:] + known.nnz]),
            np.concatenate([known.indices, columns[asked.indices]]),
        )
        mixture = ids[len(self.training) :]
        mixture[mixture > self.mixture_ids.max()] = -1  # ids count up in order of appearance
        compound, of_entry = columns[table.fractions.indices], mixture[table.entry_rows]
        own = self.keys.get_indexer(np.where(of_entry < 0, -1, of_entry * n_compounds + compound))
        return mixture, np.where(own < 0, len(self.keys) + compound % (n_compounds + 1), own)

    def _of_conditions(self, table: MixtureTable, mixture: Indices) -> tuple[Part, Texts]:
        """Return how far the conditions lie from those of the mixture, and what is untried."""
        untried = self._untried_levels(table, mixture)
        is_new_level = untried != ""
        reach = is_new_level * self.ruler.condition_span
        reasons = _reasons(untried, is_new_level, lambda names: UNTRIED_LEVEL(columns=names))
        if not (names := table.condition_names):
            return Part(reach, reasons), untried

        def word(cause: int) -> Reason:
            own, k = divmod(cause, len(names))
            least, most = self.conditions[:, own, k].tolist()
            return BEYOND_CONDITION(name=names[k], low=least, high=most)

        low, high = self.conditions[:, mixture]
        gaps = np.nan_to_num(np.maximum(low - table.conditions, table.conditions - high))
        gaps *= self._per_unit * (mixture >= 0)[:, None]
        is_beyond = (longest := gaps.max(axis=1)) >= self.ruler.rounding
        reasons += _reasons(mixture * len(names) + gaps.argmax(axis=1), is_beyond, word)
        untried[is_beyond & ~is_new_level] = ANY_NUMBER
        return Part(np.maximum(reach, longest * is_beyond), reasons), untried

    def _untried_levels(self, table: MixtureTable, mixture: Indices) -> Texts:
        """Name the categories and solutes that have a value which the row's mixture never had."""
        untried, trained = np.full(len(table), "", dtype=object), _levels(self.training)
        for name, levels in _levels(table).items():
            if name in trained:
                measured = pd.MultiIndex.from_arrays([self.mixture_ids, trained[name]]).unique()
                is_new = measured.get_indexer(pd.MultiIndex.from_arrays([mixture, levels])) < 0
                rows = is_new & (mixture >= 0)
                untried[rows] = np.where(untried[rows] == "", name, untried[rows] + f" and {name}")
        return untried


def _reasons(causes: NDArray[Any], is_beyond: Mask, word: Callable[[Any], Reason]) -> RowReasons:
    """Word each distinct cause among the rows that lie beyond."""
    ids = np.zeros(len(causes), dtype=np.intp)
    codes, distinct = pd.factorize(causes[is_beyond])
    ids[is_beyond] = codes + 1
    return RowReasons(ids, [(), *((word(cause),) for cause in distinct.tolist())])


def _levels(table: MixtureTable) -> dict[str, Texts]:
    """Count a solute as a category: a mixture's compounds are the same with their roles swapped."""
    keys = np.append(table.compounds, "")
    return table.categories | {name: keys[positions] for name, positions in table.solutes.items()}


def extremes(values: Array, groups: Indices, n_groups: int) -> Array:
    """Stack the lowest and the highest value of each group; NaN for a group without any."""
    ends = np.full((2, n_groups, *values.shape[1:]), np.nan)
    np.fmin.at(ends[0], groups, values)
    np.fmax.at(ends[1], groups, values)
    return ends


def only(reasons: RowReasons, rows: Mask) -> RowReasons:
    """Keep the reasons of some rows."""
    return RowReasons(np.where(rows, reasons.ids + 1, 0), [(), *reasons.distinct])
