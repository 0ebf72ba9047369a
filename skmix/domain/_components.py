"""Judge an unmeasured mixture by what the model predicts for each of its compounds alone.

A blend hides that a compound is extreme, or that its components are very unlike. Their *contrast*
is the difference between the highest and the lowest of their pure values.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import eye_array
from sklearn.base import BaseEstimator

from skmix._inspect import ModelFacts, Scale
from skmix._utils.arrays import as_dense
from skmix._utils.quiet import quietly
from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.types import Array, Mask, Texts
from skmix.domain._checks import Checks
from skmix.domain._measurements import Measurements
from skmix.domain._ruler import extremes, only
from skmix.mixtures import MixtureTable

EXTREME_COMPOUND = ReasonCode(
    "extreme_compound", "{compound} alone is predicted beyond every training compound and row"
)
UNLIKE_PARTNER = ReasonCode(
    "unlike_partner", "{compound} was never measured in a blend with a compound so unlike itself"
)


@dataclass(frozen=True)
class Components:
    """A fitted model with its training rows. It has data of its own on the `listed` compounds."""

    fitted: BaseEstimator
    facts: ModelFacts
    scale: Scale
    checks: Checks
    measurements: Measurements
    listed: Collection[str]

    def judge(self, table: MixtureTable, is_unmeasured: Mask) -> tuple[Array, RowReasons]:
        """Return the factor by which each row's interval widens, and the reasons to refuse it."""
        facts, training = self.facts, self.checks.training
        widening, reasons = np.ones(len(table)), RowReasons.none(len(table))
        # A first step that is not ours may need X as the user wrote it.
        takes_tables = hasattr((*facts.steps, facts.final)[0], "schema_")
        if not (is_unmeasured.any() and takes_tables) or training.solutes:
            return widening, reasons
        new = self._guessed(table.compounds[table.positions_in(training.compounds) < 0])
        # A standard deviation, or physics, already tells an easy blend from a hard one.
        needs_contrast = not (facts.gives_std or facts.physics)
        if not (len(new) or needs_contrast):
            return widening, reasons

        compounds = np.union1d(table.compounds, training.compounds)
        with quietly():
            pure = pd.Series(
                as_dense(self.fitted.predict(self._alone(compounds))).ravel(), compounds
            )
        if len(new):
            known = pure[training.compounds].to_numpy()
            is_extreme = self.measurements.is_beyond(pure[new].to_numpy(), self.scale, known)
            reasons = table.reasons_of({key: EXTREME_COMPOUND(key) for key in new[is_extreme]})
        if needs_contrast:
            ratios, unlike = self._by_contrast(
                table, self.scale.forward(pure.to_numpy()), compounds
            )
            widening[is_unmeasured] = ratios[is_unmeasured] ** self.checks.margins.contrast_power
            if not facts.given_pure_values:
                reasons += only(unlike, is_unmeasured)
        return widening, reasons

    def _guessed(self, new: Texts) -> Texts:
        """Keep the new compounds for which the model may fall short of an extreme value."""
        if self.facts.is_linear:  # an equation follows its trend, within its leverage
            return new[:0]
        if self.facts.given_pure_values:
            new = new[[key not in self.listed for key in new]]
        if self.facts.physics is None or not len(new):
            return new
        with quietly():
            return new[np.isnan(self.facts.physics.predict(self._alone(new)))]

    def _by_contrast(
        self, table: MixtureTable, pure: Array, compounds: Texts
    ) -> tuple[Array, RowReasons]:
        """Return each row's contrast over the usual one, and where it is new to a component."""
        training = self.checks.training
        own, trained = (_contrasts(t, pure[t.positions_in(compounds)]) for t in (table, training))
        if not (trained > 0).any():
            return np.ones(len(table)), RowReasons.none(len(table))
        usual = np.median(trained[trained > 0])
        entries, n_compounds = training.fractions.indices, len(training.compounds)
        tried = extremes(trained[training.entry_rows], entries, n_compounds)[1]
        tried = np.append(tried, np.nanmin(tried))  # a new compound gets the least of any
        limits = self.checks.margins.contrast * np.fmax(tried, usual)
        limits = limits[table.positions_in(training.compounds)]

        columns, rows = table.fractions.indices, table.entry_rows
        is_over = own[rows] > limits[columns]
        ids = np.zeros(len(table), dtype=np.intp)
        ids[rows[is_over]] = columns[is_over] + 1
        distinct = [(UNLIKE_PARTNER(key),) for key in table.compounds]
        return np.fmax(own / usual, 1), RowReasons(ids, [(), *distinct])

    def _alone(self, compounds: Texts) -> MixtureTable:
        """Return each compound alone, at the conditions of the first training row."""
        first = self.checks.training.take(np.zeros(len(compounds), dtype=np.intp))
        fractions = eye_array(len(compounds), format="csr")
        return replace(first, compounds=compounds, fractions=fractions)


def _contrasts(table: MixtureTable, pure: Array) -> Array:
    """An inert has no finite value alone, so it makes no contrast."""
    values = pure[table.fractions.indices]
    is_finite = np.isfinite(values)
    low, high = extremes(values[is_finite], table.entry_rows[is_finite], len(table))
    return np.fmax(high - low, 0)
