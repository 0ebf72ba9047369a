"""How far a row lies from the conditions at which its mixture and its compounds were measured."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.domain._corners import Corner, Corners, Points
from skmix.domain._departures import Departures, Rank
from skmix.domain._ruler import Ruler, extremes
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
_IN_CORNER = {Rank.CORNER: " (in a corner)", Rank.BLIND_CORNER: " (in a blind corner)"}


class Untried(NamedTuple):
    """All `departures`, and the `cause` and `reach` of each row's worst one; the cause "" is none.

    A row that is new even to a compound has a `plain_cause`: that of a row new only to its mixture.
    A corner `is_blind` if the measurements cannot tell how its two sides act together.
    """

    departures: Departures
    cause: Texts
    reach: Array
    plain_cause: Texts
    is_corner: Mask
    is_blind: Mask

    @classmethod
    def of(cls, departures: Departures, n_rows: int) -> Self:
        worst = departures.worst()
        rank = worst.in_rows(worst.rank, n_rows, -1)
        is_of_compound = np.isin(departures.rows, departures.rows[departures.rank == Rank.COMPOUND])
        plain = departures.take(is_of_compound & (departures.rank == Rank.MIXTURE)).worst()
        return cls(
            departures,
            worst.in_rows(worst.cause, n_rows, ""),
            worst.longest(n_rows),
            plain.in_rows(plain.cause, n_rows, ""),
            is_corner=rank >= Rank.CORNER,
            is_blind=rank == Rank.BLIND_CORNER,
        )


class _Groups(NamedTuple):
    """Mixtures or compounds. The asked and the trained rows are each given as (rows, groups).

    Mixtures have "" for their `names`. A departure counts beyond the `least` reach.
    """

    rank: Rank
    asked: tuple[Indices, Indices]
    trained: tuple[Indices, Indices]
    names: Texts
    levels_of: Callable[[MixtureTable], dict[str, Texts]]
    least: float
    scope: str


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

    def departures(self, table: MixtureTable, mixture: Indices, fractions: Points) -> Departures:
        """Hold each row against its mixture, then its compounds, then the unmeasured corners."""
        training = self.training
        if not (training.condition_names or training.categories or training.solutes):
            return Departures.none()
        beyond = Departures.joined(
            find(table, groups)
            for groups in (self._mixtures(mixture), self._compounds(table))
            for find in (self._new_levels, self._beyond_numbers)
        )
        reach = beyond.longest(len(table))
        least = np.maximum(reach + self.ruler.rounding, self.ruler.corner)
        least[beyond.rows[beyond.rank == Rank.COMPOUND]] = np.inf
        corners = Corners(training, self.mixture_ids, self.fractions, self.per_unit, self.ruler)
        found = [beyond]
        for corner in corners.of_mixtures(table, mixture, fractions):
            found += _in_corner(corner, corner.reach > least)
        # What a row's own mixture cannot show, the model takes from the other mixtures.
        for corner in corners.of_all_rows(table, (mixture < 0) | (reach > 0)):
            found += _in_corner(corner, (corner.reach > least) | corner.is_blind)
        return Departures.joined(found)

    def _mixtures(self, mixture: Indices) -> _Groups:
        rows = np.flatnonzero(mixture >= 0)
        trained = np.arange(len(self.training)), self.mixture_ids
        names = np.full(self.mixture_ids.max() + 1, "", dtype=object)
        asked = rows, mixture[rows]
        return _Groups(Rank.MIXTURE, asked, trained, names, _with_solutes, self.ruler.rounding, "")

    def _compounds(self, table: MixtureTable) -> _Groups:
        training = self.training
        known = table.positions_in(training.compounds)
        rows, columns = table.members.nonzero()
        # A row with a new compound is calibrated as such, whatever its other compounds.
        is_asked = (table.members @ (known < 0) == 0)[rows]
        return _Groups(
            Rank.COMPOUND,
            (rows[is_asked], known[columns[is_asked]]),
            training.members.nonzero(),
            training.compounds,
            _categories,
            self.ruler.compound_conditions,
            _OF_COMPOUND,
        )

    def _new_levels(self, table: MixtureTable, groups: _Groups) -> Departures:
        """Find the rows at a level that their group lacks. The cause names all such categories."""
        (rows, ids), (trained_rows, trained_ids) = groups.asked, groups.trained
        causes, n_groups = np.full(len(rows), "", dtype=object), len(groups.names)
        for name, own in groups.levels_of(self.training).items():
            codes, names = pd.factorize(own)
            found = pd.Index(names, dtype=object).get_indexer(groups.levels_of(table)[name])
            measured = codes[trained_rows] * n_groups + trained_ids
            is_new = ~np.isin(found[rows] * n_groups + ids, measured)
            causes[is_new] = np.where(causes[is_new] == "", name, causes[is_new] + f" and {name}")
        reach = (causes != "") * self.ruler.condition_span
        rows, ids, causes, reach = (own[reach > groups.least] for own in (rows, ids, causes, reach))

        code = UNTRIED_LEVEL_OF_COMPOUND if groups.scope else UNTRIED_LEVEL
        which, distinct = _distinct(ids, causes)
        words = [(code(groups.names[k] or None, columns=cause),) for k, cause in distinct]
        return Departures.of(
            rows, causes + groups.scope, reach, groups.rank, RowReasons(which, words)
        )

    def _beyond_numbers(self, table: MixtureTable, groups: _Groups) -> Departures:
        """Find the rows beyond the numeric conditions of their group. The furthest is named."""
        if not table.condition_names:
            return Departures.none()
        (rows, ids), (trained_rows, trained_ids) = groups.asked, groups.trained
        low, high = extremes(self.training.conditions[trained_rows], trained_ids, len(groups.names))
        values = table.conditions[rows]
        reach = np.nan_to_num(np.maximum(low[ids] - values, values - high[ids])) * self.per_unit
        rows, ids, reach = (own[reach.max(axis=1) > groups.least] for own in (rows, ids, reach))

        code = BEYOND_CONDITION_OF_COMPOUND if groups.scope else BEYOND_CONDITION
        which, distinct = _distinct(ids, reach.argmax(axis=1))
        names, lows, highs = self.training.condition_names, low.item, high.item
        words = [
            (code(groups.names[k] or None, name=names[j], low=lows(k, j), high=highs(k, j)),)
            for k, j in distinct
        ]
        cause = _NUMBERS + groups.scope
        return Departures.of(rows, cause, reach.max(axis=1), groups.rank, RowReasons(which, words))


def _in_corner(corner: Corner, counts: Mask) -> Iterator[Departures]:
    for rank, words in _IN_CORNER.items():
        rows = np.flatnonzero(counts & (corner.is_blind == (rank == Rank.BLIND_CORNER)))
        if len(rows):
            reach, reasons = corner.reach[rows], corner.reasons.take(rows)
            yield Departures.of(rows, corner.kind + words, reach, rank, reasons)


def _distinct(groups: Indices, causes: Indices | Texts) -> tuple[Indices, list[tuple[int, Any]]]:
    """Number the distinct pairs of a group and a cause, so that each is worded once."""
    codes, names = pd.factorize(causes)
    which, pairs = pd.factorize(groups * len(names) + codes)
    return which, [(pair // len(names), names[pair % len(names)]) for pair in pairs.tolist()]


def _categories(table: MixtureTable) -> dict[str, Texts]:
    return table.categories


def _with_solutes(table: MixtureTable) -> dict[str, Texts]:
    """Count a solute as a category: a mixture's compounds are the same with their roles swapped."""
    keys = np.append(table.compounds, "")
    return table.categories | {name: keys[positions] for name, positions in table.solutes.items()}
