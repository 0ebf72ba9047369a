"""The blending law on the warped scale, and its linearisation."""

from typing import NamedTuple, Self

import numpy as np
from msgspec import field
from scipy.sparse import csr_array

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import (
    entries_of,
    normalised,
    per_entry,
    row_sums,
    shaped_like,
)


class Latents(NamedTuple):
    """What the law blends: a value per stored fraction, a weight per compound, one curvature."""

    values: Array
    log_weights: Array
    curvature: float


class Rows(Record, frozen=True):
    """Blends with the law's Jacobians at their `Latents`: all that a term may read of a row.

    Attributes
    ----------
    fractions : csr_array of shape (n_rows, n_compounds)
    conditions : ndarray
        Standard scores.
    by_value, by_log_weight : ndarray
        The derivatives of the law, per stored fraction.
    by_curvature : ndarray
        Its derivative, per row.
    dominance : ndarray
        Per stored fraction, how much more the component counts than its weighted fraction says.
    solutes : dict
        For each solute column, every row's compound, or -1.
    excess : ndarray or None
        The `EXCESS_NAMES` of each row.
    """

    fractions: csr_array
    conditions: Array
    by_value: Array
    by_log_weight: Array
    by_curvature: Array
    dominance: Array
    solutes: dict[str, Indices] = field(default_factory=dict)
    excess: Array | None = None

    def __len__(self) -> int:
        return self.fractions.shape[0]

    def take(self, rows: Indices, compounds: Indices | None = None) -> Self:
        """Select rows, and optionally keep only the sorted `compounds` that cover them."""
        whole, entries = self.fractions, entries_of(self.fractions, rows)
        columns, n_columns = whole.indices[entries], whole.shape[1]
        solutes = {name: positions[rows] for name, positions in self.solutes.items()}
        if compounds is not None:
            columns, n_columns = np.searchsorted(compounds, columns), len(compounds)
            for positions in solutes.values():
                positions[positions >= 0] = np.searchsorted(compounds, positions[positions >= 0])
        starts = np.append(0, np.cumsum(whole.indptr[rows + 1] - whole.indptr[rows]))
        return type(self)(
            csr_array((whole.data[entries], columns, starts), (len(rows), n_columns)),
            self.conditions[rows],
            self.by_value[entries],
            self.by_log_weight[entries],
            self.by_curvature[rows],
            self.dominance[entries],
            solutes,
            None if self.excess is None else self.excess[rows],
        )

    def compounds_in(self, rows: Indices) -> Indices:
        """Return the sorted compounds that some rows hold, in any role."""
        held = [positions[rows] for positions in self.solutes.values()]
        found = np.unique(
            np.hstack([self.fractions.indices[entries_of(self.fractions, rows)], *held])
        )
        return found[found >= 0]


class Law(Record, frozen=True):
    """``log(Σ φ exp(curvature · value)) / curvature``, where φ ∝ fraction · exp(log_weight).

    The fields keep the arithmetic finite.
    """

    max_log_weight: float
    max_exponent: float
    least_curvature: float

    def linearise(self, table: MixtureTable, latents: Latents) -> tuple[Array, Rows]:
        """Return the law's result for each row, and its Jacobians."""
        fractions, (values, log_weights, curvature) = table.fractions, latents
        curvature = curvature if abs(curvature) > self.least_curvature else self.least_curvature
        weights = np.exp(np.clip(log_weights, -self.max_log_weight, self.max_log_weight))
        weighted = normalised(fractions, fractions.data * weights[fractions.indices])
        mean = row_sums(fractions, weighted * values)
        exponents = curvature * (values - per_entry(fractions, mean))
        dominance = np.exp(np.clip(exponents, -self.max_exponent, self.max_exponent))
        total = row_sums(fractions, weighted * dominance)
        dominance /= per_entry(fractions, total)
        shares = weighted * dominance
        result = mean + np.log(total) / curvature
        by_log_weight = (shares - weighted) / curvature
        by_curvature = (row_sums(fractions, shares * values) - result) / curvature
        return result, Rows(
            fractions,
            table.conditions,
            shares,
            by_log_weight,
            by_curvature,
            dominance,
            table.solutes,
        )


DEFAULT_LAW = Law(max_log_weight=4.0, max_exponent=50.0, least_curvature=1e-4)


class LinearisationPoint(Record, frozen=True):
    """An earlier solution α, multiplied into its rows' Jacobians: it gives any row's `Latents`.

    The law is linearised there, both in the last training step and in prediction. So the two agree
    exactly, however far Gauss-Newton had converged.
    """

    conditions: Array
    by_value: csr_array  # one row for each of `conditions`, one column per compound
    by_log_weight: Array  # per compound
    by_curvature: float
    # As `by_value`, with one row for each compound in the role of that solute.
    by_solute: dict[str, csr_array] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Rows, alpha: Array, levels: "Levels") -> Self:
        fractions = rows.fractions
        per_fraction, n_compounds = per_entry(fractions, alpha), fractions.shape[1]
        places = per_entry(fractions, levels.of_row), fractions.indices
        values, by_solute = per_fraction * rows.by_value, {}
        for name, positions in rows.solutes.items():
            solutes = per_entry(fractions, positions)
            held = solutes >= 0
            pairs = solutes[held], fractions.indices[held]
            by_solute[name] = csr_array((values[held], pairs), (n_compounds, n_compounds))
        return cls(
            levels.distinct,
            csr_array((values, places), (len(levels.distinct), n_compounds)),
            alpha @ shaped_like(fractions, rows.by_log_weight),
            float(alpha @ rows.by_curvature),
            by_solute,
        )


class Levels(NamedTuple):
    """The distinct rows of some conditions, and which of them each row has."""

    distinct: Array
    of_row: Indices

    @classmethod
    def of(cls, conditions: Array) -> Self:
        return cls(*np.unique(conditions, axis=0, return_inverse=True))
