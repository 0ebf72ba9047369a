"""How far a row lies from the conditions at which its mixture and its compounds were measured."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.domain._corners import Fractions, corner_gaps, level_gaps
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
UNTRIED_CORNER = ReasonCode(
    "untried_corner", "this mixture was never measured at a similar composition and {name} together"
)
_NUMBERS = "(numbers)"  # the numeric conditions, as one cause
OF_COMPOUND = " (of a compound)"
_IN_CORNER = " (in a corner)"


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
    fractions: Fractions
    ruler: Ruler

    @property
    def per_unit(self) -> Array:
        """The reach of one unit of each condition."""
        conditions = self.training.conditions
        span = np.fmax.reduce(conditions) - np.fmin.reduce(conditions)
        return self.ruler.condition_span / np.where(span > 0, span, np.inf)

    def reach(
        self, table: MixtureTable, mixture: Indices, fractions: Fractions
    ) -> tuple[Part, Texts]:
        """Return each row's reach, and a name for its cause. Rows of one cause err alike.

        A row is held against its mixture, then its compounds, then its mixture's corners.
        """
        reach, causes = np.zeros(len(table)), np.full(len(table), "", dtype=object)
        reasons, training = RowReasons.none(len(table)), self.training
        if not (training.condition_names or training.categories or training.solutes):
            return Part(reach, reasons), causes

        rows = np.flatnonzero(mixture >= 0)
        trained = np.arange(len(training)), self.mixture_ids
        gaps = self._gaps(table, (rows, mixture[rows]), trained, _with_solutes)
        reach[rows], causes[rows] = gaps.reach, gaps.causes
        reasons += self._reasons(table, rows, gaps, np.full(len(rows), "", dtype=object))

        rows, compounds, gaps = self._far_compounds(table)
        reach[rows] = np.maximum(reach[rows], gaps.reach)
        causes[rows] = np.where(causes[rows] == "", gaps.causes, causes[rows]) + OF_COMPOUND
        of_compounds = self._reasons(table, rows, gaps, compounds)
        reasons = only(reasons, ~of_compounds.is_outside) + of_compounds

        for name, cause, of_fractions in self._corners(table, fractions):
            corner = np.zeros(len(table))
            np.maximum.at(corner, fractions.rows, of_fractions)
            is_worse = corner > np.maximum(reach + self.ruler.rounding, self.ruler.corner)
            is_worse &= ~of_compounds.is_outside
            reach[is_worse], causes[is_worse] = corner[is_worse], cause + _IN_CORNER
            reason = UNTRIED_CORNER(name=name)
            reasons = only(reasons, ~is_worse) + RowReasons.where(is_worse, reason)
        return Part(reach, reasons), causes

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

    def _corners(self, table: MixtureTable, asked: Fractions) -> Iterator[tuple[str, str, Array]]:
        """Yield each condition's name, its cause, and how far each fraction lies in a corner."""
        training, trained, per_unit = self.training, self.fractions, self.per_unit
        for k, name in enumerate(training.condition_names):
            values, measured = (own.conditions[:, k] * per_unit[k] for own in (table, training))
            yield name, _NUMBERS, corner_gaps(asked, values, trained, measured)
        for name, levels in training.categories.items():
            # A level is either the row's own, or as far from it as a condition's whole range.
            gaps = level_gaps(asked, table.categories[name], trained, levels)
            yield name, name, np.fmin(gaps, self.ruler.condition_span)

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


def is_in_corner(causes: Texts | pd.Series) -> Mask:
    return np.array([cause.endswith(_IN_CORNER) for cause in causes], dtype=bool)


def _categories(table: MixtureTable) -> dict[str, Texts]:
    return table.categories


def _with_solutes(table: MixtureTable) -> dict[str, Texts]:
    """Count a solute as a category: a mixture's compounds are the same with their roles swapped."""
    keys = np.append(table.compounds, "")
    return table.categories | {name: keys[positions] for name, positions in table.solutes.items()}
