"""The checks that compare a mixture with the training mixtures. They need no model and no y."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from msgspec import structs

from skmix._utils.reasons import RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, Basis, Texts
from skmix.domain import _margins, _ruler
from skmix.domain._amounts import Amounts
from skmix.domain._chemistry import Chemistry
from skmix.domain._gaps import gap_ratios
from skmix.domain._ranges import range_reasons
from skmix.domain._reach import MeasuredRanges, Reach
from skmix.domain._ruler import only
from skmix.mixtures import MixtureTable, TableSchema

BEYOND_RANGE = "beyond_range"
_NOVELTIES = np.array(["known_mixture", BEYOND_RANGE, "new_mixture", "new_compound"], dtype=object)


class Checked(NamedTuple):
    """How each row differs from the training rows, and how much that widens its interval."""

    novelty: Texts
    reach: Reach
    widening: Array
    reasons: RowReasons


class Checks(Record, frozen=True):
    """The training mixtures, with all that is needed to say how a row differs from them."""

    training: MixtureTable
    amounts: Amounts
    chemistry: Chemistry
    margins: _margins.Margins
    ruler: _ruler.Ruler

    @classmethod
    def fit(
        cls,
        training: MixtureTable,
        basis: Basis | None = None,
        densities: Mapping[str, float] | None = None,
    ) -> Self:
        amounts = Amounts.fit(training, basis, densities)
        return cls(
            training, amounts, Chemistry.of(training.compounds), _margins.MARGINS, _ruler.RULER
        )

    def on_rows(self, training: MixtureTable) -> Self:
        """Return the checks of some of the training rows, in the same basis."""
        return structs.replace(self, training=training, chemistry=Chemistry.of(training.compounds))

    @cached_property
    def ranges(self) -> MeasuredRanges:
        training = self.amounts.convert(_sorted(self.training))
        return MeasuredRanges.of(training, self.amounts.noun, self.ruler)

    def __call__(self, table: MixtureTable, described: Collection[str] = ()) -> Checked:
        """Check each row. The model has data on the `described` compounds."""
        table, training, margins = self.amounts.convert(table), self.ranges.training, self.margins
        reach = self.ranges.reach(table)
        is_new = table.positions_in(training.compounds) < 0
        kinds = np.where(reach.mixture >= 0, reach.own > 0, 2 + (table.members @ is_new > 0))
        # How far a row lies in a blind corner says little of its error, so all count as far.
        blind = self.ruler.condition_span * reach.untried.is_blind
        widening = 1 + margins.widening * np.maximum.reduce([reach.own, reach.to_end, blind])
        widening *= 1 + margins.overall_widening * reach.overall

        reasons = table.reasons_of(self.chemistry.reasons(table.compounds[is_new], described))
        reasons += range_reasons(table, training, margins, self.amounts.noun)
        reasons += only(reach.of_fractions.reasons, reach.overall > margins.overall_reach)
        if training.categories:
            reasons += TableSchema.of(training).unseen_levels(table)
        return Checked(_NOVELTIES[kinds], reach, widening, reasons)

    def gap_widening(self, table: MixtureTable) -> Array:
        """Return how much the gaps between a mixture's measurements widen each interval."""
        return gap_ratios(self.ranges, self.amounts.convert(table)) ** self.margins.gap_power


def _sorted(table: MixtureTable) -> MixtureTable:
    """Order the compounds as the parser does: loading a model may have respelled some."""
    order = np.argsort(table.compounds)
    moved = np.append(np.argsort(order), -1)
    return replace(
        table,
        compounds=table.compounds[order],
        fractions=table.fractions[:, order].sorted_indices(),
        solutes={name: moved[positions] for name, positions in table.solutes.items()},
    )
