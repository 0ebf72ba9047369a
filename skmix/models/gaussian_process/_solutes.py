"""The term for solutes: compounds that have no fraction, and whose effect depends on the blend."""

from collections.abc import Callable, Hashable
from typing import Self, TypeAlias

import numpy as np

from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import total
from skmix.models.gaussian_process._hyperparameters import Gradient, Prior, Priors, Solution
from skmix.models.gaussian_process._interactions import Interactions
from skmix.models.gaussian_process._kernels import Kernel
from skmix.models.gaussian_process._law import Latents, LinearisationPoint
from skmix.models.gaussian_process._law_terms import Drift, SolventValue
from skmix.models.gaussian_process._series import Series
from skmix.models.gaussian_process._term import Block, Context, Lifetime, T, Term, TrainingData

_PartOfSolutes: TypeAlias = SolventValue | Drift | Interactions | Series

_PARTS = (SolventValue, Drift, Interactions, Series)
_PREFIX = "solvents."
# Prior medians of the variances. Those of "likeness" sum to 1, as they multiply other variances.
_VARIANCES = {
    "solute": {
        "constant": 0.1,
        "identity": 0.1,
        "traits": 0.1,
        "descriptors": 0.1,
        "groups": 0.1,
        "linear": 0.1,
    },
    "likeness": {"identity": 0.2, "bonding": 0.2, "descriptors": 0.2, "groups": 0.2, "linear": 0.2},
}
_SPREAD = 1.2


class Solutes(Term, frozen=True, tag="solutes"):
    """``K_solute + K_likeness ∘ Σ parts``: each solute's level, and its own model of the solvents.

    Both K sum over the solute columns, and are 0 for a row without a solute.

    Attributes
    ----------
    level, likeness : dict of kernels
        Between solutes, with the variances ``solute.name`` and ``likeness.name``.
    parts : tuple of terms
        Their hyperparameters' names start with `prefix`.
    """

    level: dict[str, Kernel]
    likeness: dict[str, Kernel]
    parts: tuple[_PartOfSolutes, ...]
    prefix: str

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors] | None:
        if not data.table.solutes:
            return None
        kernels = {group: data.available(medians) for group, medians in _VARIANCES.items()}
        priors = {
            f"{group}.{name}": Prior(_VARIANCES[group][name], _SPREAD)
            for group, own in kernels.items()
            for name in own
        }
        parts = [chosen for kind in _PARTS if (chosen := kind.default(data)) is not None]
        for _, own_priors in parts:
            priors |= {_PREFIX + name: prior for name, prior in own_priors.items()}
        terms = tuple(term for term, _ in parts)
        return cls(kernels["solute"], kernels["likeness"], terms, _PREFIX), priors

    def matrix(self, block: Block) -> Array:
        result = self._likeness(block) * self._summed_parts(block)
        result += _between_rows(block, self._summed(block.context, "solute"))
        return result

    def diagonal(self, block: Block) -> Array:
        level, likeness = (
            sum(
                np.append(np.diag(self._summed(block.context, group)), 0)[positions]
                for positions in block.a.rows.solutes.values()
            )
            for group in self._groups
        )
        inner = self._inner(block)
        return level + likeness * total(part.diagonal(inner) for part in self.parts)

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        gradient: Gradient = {}
        inner, seen = self._inner(block), solution.times(self._likeness(block))
        for part in self.parts:
            gradient |= {
                self.prefix + name: own for name, own in part.gradient(inner, seen).items()
            }
        solutions = {"solute": solution, "likeness": solution.times(self._summed_parts(block))}
        for group, kernels in self._groups.items():
            for name, kernel in kernels.items():
                matrix, key = _between_rows(block, block.context.kernels[kernel]), f"{group}.{name}"
                gradient[key] = solutions[group].derivative(matrix, block.theta[key])
        return gradient

    def by_condition_kernel(self, block: Block) -> Array:
        inner = self._inner(block)
        factors = (part.by_condition_kernel(inner) for part in self.parts)
        return self._likeness(block) * total(own for own in factors if own is not None)

    def latents(
        self, so_far: Latents, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        """Let the law blend the solute's own values in the pure solvents."""
        likeness = _padded(self._summed(context, "likeness"))[:, :-1]
        part = next(part for part in self.parts if isinstance(part, SolventValue))
        solvents, values = part.between_compounds(self._inner_context(context)), so_far.values
        for name, positions in table.solutes.items():
            by_pair = likeness @ point.by_solute[name] @ solvents.T
            values = values + by_pair[positions[table.entry_rows], table.fractions.indices]
        return so_far._replace(values=values)

    @property
    def _groups(self) -> dict[str, dict[str, Kernel]]:
        return {"solute": self.level, "likeness": self.likeness}

    def _summed(self, context: Context, group: str) -> Array:
        def compute(own: Context) -> Array:
            kernels = self._groups[group]
            return own.weighted_sum(group, {name: own.kernels[k] for name, k in kernels.items()})

        return context.derived(group, compute)

    def _likeness(self, block: Block) -> Array:
        between_solutes = self._summed(block.context, "likeness")
        return block.keep("step", "likeness", lambda: _between_rows(block, between_solutes))

    def _summed_parts(self, block: Block) -> Array:
        inner = self._inner(block)
        return block.keep("step", "parts", lambda: total(part.matrix(inner) for part in self.parts))

    def _inner(self, block: Block) -> Block:
        return _InnerBlock(self._inner_context(block.context), block, self.prefix)

    def _inner_context(self, context: Context) -> Context:
        def compute() -> Context:
            own = {
                name.removeprefix(self.prefix): value
                for name, value in context.theta.items()
                if name.startswith(self.prefix)
            }
            return Context(own, context.kernels, context.conditions)

        return context.cache.get_or_compute(self.prefix, compute)


class _InnerBlock(Block):
    """A block under the parts' own hyperparameters."""

    def __init__(self, context: Context, outer: Block, prefix: str):
        super().__init__(context, outer.a, outer.b)
        self.outer, self.prefix = outer, prefix

    def keep(self, lifetime: Lifetime, key: Hashable, compute: Callable[[], T]) -> T:
        """Share what outlasts a step, as that does not depend on the hyperparameters."""
        return self.outer.keep(lifetime, (self.prefix, key) if lifetime == "step" else key, compute)

    @property
    def conditions(self) -> Array:
        return self.outer.conditions

    @property
    def condition_diagonal(self) -> Array:
        return self.outer.condition_diagonal


def _between_rows(block: Block, between_compounds: Array) -> Array:
    padded = _padded(between_compounds)
    right: dict[str, Indices] = block.b.rows.solutes
    return total(
        padded.take(right[name], axis=1)[left] for name, left in block.a.rows.solutes.items()
    )


def _padded(matrix: Array) -> Array:
    """Add a last row and column of zeros, which the position -1 of an absent solute finds."""
    padded = np.zeros(np.add(matrix.shape, 1))
    padded[:-1, :-1] = matrix
    return padded
