"""How far a row lies from the conditions at which its mixture and its compounds were measured."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.domain._corners import Corners, Points
from skmix.domain._ruler import Part, Ruler, extremes, only
from skmix.mixtures import MixtureTable

BEYOND_CONDITION = ReasonCode(
    "beyond_condition",
    "{name} is too far beyond the values measured for this mixture, {low:g} to {high:g}",
)
BEYOND_CONDITION_OF_COMPOUND = ReasonCode(
    "beyond_condition_of_compound",
    "{name} is too far beyond the values measured with {compound}, {low:g} to {high:g}",
)
UNTRIED_LEVEL = ReasonCode("untried_level", "this mixture was never measured with this {columns}")
UNTRIED_LEVEL_OF_COMPOUND = ReasonCode(
    "untried_level_of_compound", "{compound} was never measured with this {columns}"
)
_NUMBERS = "(numbers)"  # the numeric conditions, as one cause
_OF_COMPOUND = " (of a compound)"
_IN_CORNER, _IN_BLIND_CORNER = " (in a corner)", " (in a blind corner)"


class Untried(NamedTuple):
    """Why each row has a reach of its conditions. Rows of one `cause` err alike; "" is none.

    A row that is new even to a compound has a `plain_cause`: that of a row new only to its mixture.
    A corner `is_blind` if the measurements cannot tell how its two sides act together.
    """

    cause: Texts
    plain_cause: Texts
    is_corner: Mask
    is_blind: Mask

    @classmethod
    def none(cls, n_rows: int) -> Self:
        cause, plain_cause = np.full((2, n_rows), "", dtype=object)
        return cls(cause, plain_cause, *np.zeros((2, n_rows), dtype=bool))


class _Gaps(NamedTuple):
    """How far each row lies from the training rows of a group: a mixture, or a compound.

    `levels` names the categories whose level is new to the group, or is "". `condition` is the
    number of the furthest numeric condition, which the group has from `low` to `high`.
    """

    reach: Array
    levels: Texts
    condition: Indices
    low: Array
    high: Array

    @property
    def causes(self) -> Texts:
        return np.where((self.levels == "") & (self.reach > 0), _NUMBERS, self.levels)


@dataclass(frozen=True)
class MeasuredConditions:
    """The conditions, levels and solutes of the training rows."""

    training: MixtureTable
    mixture_ids: Indices
    fractions: Points
    ruler: Ruler

    @cached_property
    def per_unit(self) -> Array:
        """The reach of one unit of each condition."""
        spans = self.training.condition_spans
        return self.ruler.condition_span / np.where(spans > 0, spans, np.inf)

    def reach(
        self, table: MixtureTable, mixture: Indices, fractions: Points
    ) -> tuple[Part, Untried]:
        """Hold each row against its mixture, then its compounds, then the unmeasured corners."""
        reach, reasons = np.zeros(len(table)), RowReasons.none(len(table))
        untried, training = Untried.none(len(table)), self.training
        if not (training.condition_names or training.categories or training.solutes):
            return Part(reach, reasons), untried
        causes, plain_causes = untried.cause, untried.plain_cause

        rows = np.flatnonzero(mixture >= 0)
        trained = np.arange(len(training)), self.mixture_ids
        gaps = self._gaps(table, (rows, mixture[rows]), trained, _with_solutes)
        reach[rows], causes[rows] = gaps.reach, gaps.causes
        reasons += self._reasons(table, rows, gaps, np.full(len(rows), "", dtype=object))

        rows, compounds, gaps = self._far_compounds(table)
        reach[rows] = np.maximum(reach[rows], gaps.reach)
        plain_causes[rows] = np.where(causes[rows] == "", gaps.causes, causes[rows])
        causes[rows] = plain_causes[rows] + _OF_COMPOUND
        of_compounds = self._reasons(table, rows, gaps, compounds)
        reasons = only(reasons, ~of_compounds.is_outside) + of_compounds

        least = np.maximum(reach + self.ruler.rounding, self.ruler.corner)
        least[of_compounds.is_outside] = np.inf
        corners = Corners(training, self.mixture_ids, self.fractions, self.per_unit, self.ruler)
        # What a row's own mixture cannot show, the model takes from the other mixtures.
        is_borrowed = (mixture < 0) | (reach > 0)
        found = chain(
            ((own, own.reach > least) for own in corners.of_mixtures(table, mixture, fractions)),
            (
                (own, (own.reach > least) | own.is_blind)
                for own in corners.of_all_rows(table, is_borrowed)
            ),
        )
        for corner, counts in found:
            # The longest corner gives the reach. A blind one gives the cause, however short.
            is_further = corner.reach > reach + self.ruler.rounding
            reach[counts] = np.maximum(reach, corner.reach)[counts]
            is_worse = np.where(corner.is_blind == untried.is_blind, is_further, corner.is_blind)
            if (is_worse := is_worse & counts).any():
                causes[is_worse] = corner.kind + _IN_CORNER
                causes[is_worse & corner.is_blind] = corner.kind + _IN_BLIND_CORNER
                untried.is_corner[is_worse] = True
                untried.is_blind[is_worse] = corner.is_blind[is_worse]
                reasons = only(reasons, ~is_worse) + only(corner.reasons, is_worse)
        return Part(reach, reasons), untried

    def _far_compounds(self, table: MixtureTable) -> tuple[Indices, Texts, _Gaps]:
        """Return the rows far from all conditions of a compound, the furthest one, and its gaps."""
        training = self.training
        known = table.positions_in(training.compounds)
        rows, columns = table.members.nonzero()
        # A row with a new compound is calibrated as such, whatever its other compounds.
        is_asked = (table.members @ (known < 0) == 0)[rows]
        rows, compounds = rows[is_asked], known[columns[is_asked]]
        gaps = self._gaps(table, (rows, compounds), training.members.nonzero(), _categories)
        far = np.flatnonzero(gaps.reach > self.ruler.compound_conditions)
        far = far[np.argsort(-gaps.reach[far], kind="stable")]
        worst = far[np.unique(rows[far], return_index=True)[1]]
        names = training.compounds[compounds[worst]]
        return rows[worst], names, _Gaps._make(own[worst] for own in gaps)

    def _gaps(
        self,
        table: MixtureTable,
        asked: tuple[Indices, Indices],
        trained: tuple[Indices, Indices],
        levels_of: Callable[[MixtureTable], dict[str, Texts]],
    ) -> _Gaps:
        """Hold rows against the training rows of a group. Both are given as (rows, groups)."""
        (rows, groups), (trained_rows, trained_groups) = asked, trained
        levels, n_groups = np.full(len(rows), "", dtype=object), trained_groups.max() + 1
        for name, own in levels_of(self.training).items():
            codes, names = pd.factorize(own)
            found = pd.Index(names, dtype=object).get_indexer(levels_of(table)[name])
            measured = codes[trained_rows] * n_groups + trained_groups
            is_new = ~np.isin(found[rows] * n_groups + groups, measured)
            levels[is_new] = np.where(levels[is_new] == "", name, levels[is_new] + f" and {name}")
        reach, every = (levels != "") * self.ruler.condition_span, np.arange(len(rows))
        if not table.condition_names:
            return _Gaps(reach, levels, every, reach, reach)

        ends = extremes(self.training.conditions[trained_rows], trained_groups, n_groups)
        low, high = ends[:, groups]
        values = table.conditions[rows]
        gaps = np.nan_to_num(np.maximum(low - values, values - high)) * self.per_unit
        furthest = every, gaps.argmax(axis=1)
        longest = np.where(gaps[furthest] < self.ruler.rounding, 0, gaps[furthest])
        return _Gaps(np.maximum(reach, longest), levels, furthest[1], low[furthest], high[furthest])

    def _reasons(
        self, table: MixtureTable, rows: Indices, gaps: _Gaps, compounds: Texts
    ) -> RowReasons:
        """Word each distinct cause. The compound "" stands for the row's mixture."""
        causes = pd.DataFrame({"compound": compounds, **gaps._asdict()}).drop(columns="reach")
        causes.loc[gaps.levels != "", ["condition", "low", "high"]] = 0
        causes = causes[gaps.reach > 0]
        ids = np.zeros(len(table), dtype=np.intp)
        ids[rows[gaps.reach > 0]] = (
            1 + causes.groupby(list(causes), sort=False, dropna=False).ngroup()
        )
        distinct = causes.drop_duplicates().itertuples(index=False)
        return RowReasons(ids, [(), *((self._reason(*cause),) for cause in distinct)])

    def _reason(
        self, compound: str, levels: str, condition: int, low: float, high: float
    ) -> Reason:
        if levels:
            return (UNTRIED_LEVEL_OF_COMPOUND if compound else UNTRIED_LEVEL)(
                compound or None, columns=levels
            )
        code = BEYOND_CONDITION_OF_COMPOUND if compound else BEYOND_CONDITION
        return code(
            compound or None, name=self.training.condition_names[condition], low=low, high=high
        )


def _categories(table: MixtureTable) -> dict[str, Texts]:
    return table.categories


def _with_solutes(table: MixtureTable) -> dict[str, Texts]:
    """Count a solute as a category: a mixture's compounds are the same with their roles swapped."""
    keys = np.append(table.compounds, "")
    return table.categories | {name: keys[positions] for name, positions in table.solutes.items()}
