"""How far a row lies beyond the compositions and conditions that were measured for its mixture.

Fractions are compared as log-odds, since a property changes fastest where a compound is dilute:
2 % is as far from 10 % as 20 % is from 50 %. One unit of reach is about a factor of 3 in dilution.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.types import Array, Indices, Mask
from skmix.domain._corners import Points
from skmix.domain._ruler import Part, Ruler, extremes
from skmix.domain._untried import MeasuredConditions, Untried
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


class Reach(NamedTuple):
    """Where each row lies.

    Attributes
    ----------
    mixture : ndarray of int
        The row's mixture among the `mixture_ids` of the training table, or -1.
    of_fractions : Part
        The distance beyond the rows of that mixture, or else beyond the blends of its compounds.
    of_conditions : ndarray
        The distance beyond the conditions of that mixture at such a composition, or far beyond
        those of a compound.
    untried : Untried
        The causes of that distance.
    overall : ndarray
        The distance towards a pure compound beyond every training blend.
    to_end : ndarray
        For a blend whose mixture was never measured, the distance beyond the middle.
    in_widths : ndarray
        `own` over the width of the mixture's measured compositions; NaN if it has only one, or if
        a condition reaches further beyond the mixture's range than the composition.
    """

    mixture: Indices
    of_fractions: Part
    of_conditions: Array
    untried: Untried
    overall: Array
    to_end: Array
    in_widths: Array

    @property
    def own(self) -> Array:
        """The longer of the two parts; for a mixture that was never measured, the first."""
        return np.maximum(self.of_fractions.reach, self.of_conditions * (self.mixture >= 0))


@dataclass(frozen=True)
class MeasuredRanges:
    """The lowest and highest values of the training table.

    Attributes
    ----------
    keys : Index
        One for each compound of each mixture.
    fractions : ndarray of shape (n_ranges, 2)
        A range for each key, then for each compound over all its blends, then for all blends.
    """

    training: MixtureTable
    basis: str
    ruler: Ruler
    mixture_ids: Indices
    keys: pd.Index
    fractions: Array
    conditions: MeasuredConditions

    @classmethod
    def of(cls, training: MixtureTable, basis: str, ruler: Ruler) -> Self:
        x, ids, n_compounds = training.fractions, training.mixture_ids, len(training.compounds)
        codes, keys = pd.factorize(ids[training.entry_rows] * n_compounds + x.indices)
        is_used = (x.data < 1) | (x.data == 1).all()  # blends, if there are any
        by_compound = extremes(x.data[is_used], x.indices[is_used], n_compounds + 1)
        overall = [[x.data[is_used].min()], [x.data[is_used].max()]]
        by_compound = np.where(np.isnan(by_compound), overall, by_compound)
        fractions = np.hstack([extremes(x.data, codes, len(keys)), by_compound]).T
        measured = Points(training.entry_rows, codes, ruler.log_odds(x.data, fractions[codes, 1]))
        conditions = MeasuredConditions(training, ids, measured, ruler)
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
        highest = self.fractions[:, 1]
        low, high = self.ruler.log_odds(self.fractions.T, highest)
        place = self.ruler.log_odds(x.data, highest[ranges])
        gaps = np.maximum(low[ranges] - place, place - high[ranges]).clip(0)
        own = largest(gaps)
        # Of two compounds that are equally far out, the dilute one is named.
        is_worst = gaps >= own[rows] - self.ruler.rounding
        least = -largest(np.where(is_worst, -x.data, -np.inf))
        worst = largest(np.where(x.data == least[rows], np.arange(x.nnz), 0))
        width = largest((high - low)[ranges])
        in_widths = own / np.where(is_known & (width > self.ruler.rounding), width, np.nan)

        is_blend = table.n_components > 1
        purest = self.ruler.log_odds(largest(x.data))
        overall = (purest - self.ruler.log_odds(highest[-1])).clip(0)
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
        is_own = ranges < len(self.keys)
        within = place.clip(low[ranges], high[ranges])
        fractions = Points(rows[is_own], ranges[is_own], within[is_own])
        untried = Untried.of(self.conditions.departures(table, mixture, fractions), len(table))
        of_conditions = untried.departures.longest(len(table))
        in_widths[(of_conditions > own) & ~untried.is_corner] = np.nan
        to_end *= is_blend & ~is_known
        return Reach(mixture, of_fractions, of_conditions, untried, overall, to_end, in_widths)

    def coordinates(self, table: MixtureTable) -> Callable[[Indices], Array]:
        """Return what makes points of one mixture's rows, between which a distance is a reach."""
        members = table.members
        # A solute's entry is 1, or above, and so tells the roles of the compounds apart.
        places = self.ruler.log_odds(members.data.clip(max=1))
        conditions = np.nan_to_num(table.conditions * self.conditions.per_unit)

        def points(rows: Indices) -> Array:
            slots = np.arange(members.indptr[rows[0] + 1] - members.indptr[rows[0]])
            return np.hstack([places[members.indptr[rows, None] + slots], conditions[rows]])

        return points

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


def _reasons(causes: NDArray[Any], is_beyond: Mask, word: Callable[[Any], Reason]) -> RowReasons:
    """Word each distinct cause among the rows that lie beyond."""
    codes, distinct = pd.factorize(causes[is_beyond])
    return RowReasons(codes, [(word(cause),) for cause in distinct.tolist()]).placed(is_beyond)
