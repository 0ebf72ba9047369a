"""How far each blend is from an ideal solution, by modified UNIFAC 2.0."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Texts
from skmix.handbook import unifac
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import entries_of, per_entry, row_sums

# Each is about 1 for an equal binary blend that is far from ideal, and 0 for a pure compound.
UNIFAC_NAMES = (
    "UNIFAC activity coefficients",
    "UNIFAC excess Gibbs energy",
    "UNIFAC excess enthalpy",
)
EXCESS_NAMES = (*UNIFAC_NAMES, "entropy of mixing", "evenness")
_TEMPERATURE_K = 298.15
_STEP = 0.01  # in ln T, for the enthalpy
_SOFT_LIMIT = 4.0  # UNIFAC's largest values are its least reliable


class Excess(NamedTuple):
    """ln γ per stored fraction, and the other `EXCESS_NAMES` per row."""

    log_gammas: Array
    of_rows: Array

    def take(self, fractions: csr_array, rows: Indices) -> Self:
        return type(self)(self.log_gammas[entries_of(fractions, rows)], self.of_rows[rows])

    def numbers(self, fractions: csr_array, shares: Array) -> Array:
        """Return all `EXCESS_NAMES`. A component's ln γ counts as its share of the law's result."""
        return np.column_stack([2 * row_sums(fractions, shares * self.log_gammas), self.of_rows])


class Unifac(Record, frozen=True):
    """The groups of the training compounds, and the parameters between them."""

    compounds: Texts
    groups: tuple[unifac.Groups, ...]
    interactions: unifac.Interactions
    temperature: float
    step: float
    soft_limit: float

    @classmethod
    def fit(cls, table: MixtureTable) -> Self | None:
        """Return None if no blend holds two compounds that UNIFAC knows."""
        compounds = table.compounds[np.unique(table.fractions.indices)]
        groups = tuple(unifac.groups_of(compounds))
        is_known = np.isin(table.compounds, compounds[[bool(own) for own in groups]])
        if not ((table.fractions > 0) @ is_known.astype(int) > 1).any():
            return None
        return cls(
            compounds, groups, unifac.Interactions.of(groups), _TEMPERATURE_K, _STEP, _SOFT_LIMIT
        )

    def excess(self, table: MixtureTable) -> Excess:
        """Compute the liquid of the components that have groups. The others only dilute it."""
        moles = (table if table.basis == "mole" else table.in_approximate_moles()).fractions
        groups = self._groups_of(table)
        is_known = np.array([bool(own) for own in groups])[moles.indices]
        share = per_entry(moles, row_sums(moles, moles.data * is_known))[is_known]
        starts = np.append(0, np.cumsum(is_known))[moles.indptr]
        liquid = csr_array(
            (moles.data[is_known] / share, moles.indices[is_known], starts), moles.shape
        )
        logs = np.zeros((2, liquid.nnz))
        interactions = unifac.Interactions.of(groups, self.interactions)
        for block in unifac.blocks(liquid, groups, interactions, always_completed=True):
            for found, factor in zip(logs, (1, np.exp(self.step)), strict=True):
                at = block.liquids.at(factor * self.temperature)
                found[block.entries] = at.log_gamma(liquid.data[block.entries])
        partial = np.nan_to_num([logs[0], (logs[0] - logs[1]) / self.step])
        softened = np.zeros((2, moles.nnz))
        softened[:, is_known] = share * self.soft_limit * np.arcsinh(partial / self.soft_limit)
        (log_gammas, enthalpies), x = softened, moles.data
        summands = (log_gammas, enthalpies, -np.log(x), 2 * (1 - x) ** 2)
        of_rows = np.column_stack([2 * row_sums(moles, x * own) for own in summands])
        return Excess(log_gammas, of_rows)

    def _groups_of(self, table: MixtureTable) -> list[unifac.Groups]:
        found = dict(zip(self.compounds, self.groups, strict=True))
        blended = table.compounds[np.unique(table.fractions.indices)]
        new = [key for key in blended if key not in found]
        found.update(zip(new, unifac.groups_of(new), strict=True))
        return [found.get(key, unifac.Groups()) for key in table.compounds]
