"""The covariance between rows, as the sum of its terms."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from skmix._utils.records import Record
from skmix._utils.types import Array
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process import _terms
from skmix.models.gaussian_process._algebra import total
from skmix.models.gaussian_process._compounds import Embedding
from skmix.models.gaussian_process._conditions import ConditionKernel
from skmix.models.gaussian_process._hyperparameters import (
    Gradient,
    Hyperparameters,
    Priors,
    Solution,
)
from skmix.models.gaussian_process._kernels import KernelMatrices
from skmix.models.gaussian_process._law import Latents, LinearisationPoint
from skmix.models.gaussian_process._noise import Noise
from skmix.models.gaussian_process._term import (
    Blends,
    Block,
    Context,
    ContextOfSubsets,
    TrainingBlock,
    TrainingData,
)


class Covariance(Record, frozen=True):
    """The terms, the kernel of the conditions that they share, the noise, and what was learned."""

    terms: tuple[_terms.AnyTerm, ...]
    conditions: ConditionKernel | None
    noise: Noise
    hyperparameters: Hyperparameters

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        """Return the default covariance, still without hyperparameters, and their priors."""
        noise, priors = Noise.default()
        terms = []
        for kind in _terms.DEFAULT_TERMS:
            if (chosen := kind.default(data)) is not None:
                terms.append(chosen[0])
                priors |= chosen[1]
        conditions = None
        if data.table.condition_names:
            conditions = ConditionKernel(data.table.condition_names)
            priors |= conditions.priors()
        return cls(tuple(terms), conditions, noise, {}), priors

    def context(self, a: Embedding, b: Embedding, shared: Sequence[Context] = ()) -> Context:
        """Cut the context from the first of `shared` that covers the compounds, or make one."""
        for whole in shared:
            if whole.kernels.covers(a, b):
                return ContextOfSubsets(whole, a, b)
        return Context(self.hyperparameters, KernelMatrices(a, b), self.conditions)

    def block(self, a: Blends, b: Blends, shared: Sequence[Context] = ()) -> Block:
        return Block(self.context(a.compounds, b.compounds, shared), a, b)

    def matrix(self, block: Block) -> Array:
        return total(term.matrix(block) for term in self.terms)

    def times(self, block: Block, weights: Array) -> Array:
        return total(term.times(block, weights) for term in self.terms)

    def among(self, blends: Blends, shared: Sequence[Context] = ()) -> Array:
        return self.matrix(self.block(blends, blends, shared))

    def diagonal(self, blends: Blends, shared: Sequence[Context] = ()) -> Array:
        block = self.block(blends, blends, shared)
        return total(term.diagonal(block) for term in self.terms)

    def gradient(self, block: TrainingBlock, solution: Solution) -> Gradient:
        gradient: Gradient = {}
        for term in self.terms:
            gradient |= term.gradient(block, solution)
        if self.conditions is not None:
            factors = (term.by_condition_kernel(block) for term in self.terms)
            seen = solution.times(total(factor for factor in factors if factor is not None))
            gradient |= self.conditions.gradient(block.theta, block.levels, seen)
        return gradient

    def latents(
        self, prior_values: Array, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        """Return what the law blends for `table`, given the prior mean of each stored fraction."""
        latents = Latents(prior_values, np.zeros(len(table.compounds)), 0.0)
        for term in self.terms:
            latents = term.latents(latents, table, context, point)
        return latents

    def noise_variance(self, table: MixtureTable) -> Array:
        return self.noise.variance(self.hyperparameters, table)
