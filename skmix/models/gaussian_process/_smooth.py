"""The term for what only the whole recipe explains."""

from typing import Self

import numpy as np

from skmix._utils.types import Array, Texts
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import matern, matern_distances
from skmix.models.gaussian_process._hyperparameters import (
    Derivative,
    Gradient,
    Prior,
    Priors,
    Solution,
)
from skmix.models.gaussian_process._term import Blends, Block, Term, TrainingData

# Pairs tell all there is to a binary blend, so the term needs many rows with more components.
_LEAST_COMPONENTS = 3
_LEAST_SHARE_OF_ROWS = 0.5
_MAX_INGREDIENTS = 200
_RANGE = 2.0
_LEAST_RANGE_OF_ROOT = 0.02  # an ingredient that barely varies must not make every row remote
_VARIANCE_PRIOR = Prior(0.1, 2.5)
_LENGTH_SPREAD = 1.0


def holds_recipes(table: MixtureTable) -> bool:
    share = np.mean(table.n_components >= _LEAST_COMPONENTS)
    n_ingredients = len(np.unique(table.fractions.indices))
    return bool(share >= _LEAST_SHARE_OF_ROWS and n_ingredients <= _MAX_INGREDIENTS)


def by_matern_lengths(solution: Solution, decay: Array, u: Array) -> Derivative:
    """Differentiate a Matérn 3/2 covariance by the log length of each scaled input in `u`.

    The derivative is decay ∘ (u - u')², where `decay` is 3 · variance · exp(-√3 · distance).
    """
    alpha, weighted = solution.alpha[:, None], decay * solution.inverse
    traces = 2 * (weighted.sum(axis=0) @ u**2 - np.sum(u * (weighted @ u), axis=0))
    directions = u**2 * (decay @ alpha) - 2 * u * (decay @ (alpha * u)) + decay @ (alpha * u**2)
    return Derivative(traces, directions)


class Smooth(Term, frozen=True, tag="smooth"):
    """A Matérn 3/2 kernel on the square roots of the fractions and on the conditions.

    It has the variance ``smooth``, and a ``smooth.length`` for each input.

    Attributes
    ----------
    compounds : ndarray of str
        Each is one input. All other ingredients together are one more, and the conditions follow.
    scales : ndarray
        What multiplies each input.
    """

    compounds: Texts
    scales: Array

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors] | None:
        table = data.table
        held = np.unique(table.fractions.indices)
        if not holds_recipes(table):
            return None
        roots = np.sqrt(table.fractions[:, held].toarray())
        ranges = np.hstack(
            [
                np.maximum(np.ptp(roots, axis=0), _LEAST_RANGE_OF_ROOT),
                1.0,
                np.maximum(np.ptp(table.conditions, axis=0), 1.0),  # of standard scores
            ]
        )
        lengths = Prior(np.full(len(ranges), np.sqrt(len(ranges))), _LENGTH_SPREAD)
        priors = {"smooth": _VARIANCE_PRIOR, "smooth.length": lengths}
        return cls(table.compounds[held], _RANGE / ranges), priors

    def matrix(self, block: Block) -> Array:
        return block.theta["smooth"] * matern(self._distances(block))

    def diagonal(self, block: Block) -> Array:
        return np.full(len(block.a), block.theta["smooth"])

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        distances = self._distances(block)
        u = self._inputs(block.a) / block.theta["smooth.length"]
        decay = 3 * block.theta["smooth"] * np.exp(-distances)
        return {
            "smooth": solution.derivative(decay * (1 + distances), 1 / 3),
            "smooth.length": by_matern_lengths(solution, decay, u),
        }

    def _distances(self, block: Block) -> Array:
        def compute() -> Array:
            lengths = block.theta["smooth.length"]
            return matern_distances(*(self._inputs(side) / lengths for side in (block.a, block.b)))

        return block.keep("step", "smooth", compute)

    def _inputs(self, blends: Blends) -> Array:
        def compute() -> Array:
            column = {key: k for k, key in enumerate(self.compounds)}
            columns = [column.get(key, len(self.compounds)) for key in blends.compounds.compounds]
            fractions = blends.rows.fractions @ np.eye(len(self.compounds) + 1)[columns]
            return self.scales * np.hstack([np.sqrt(fractions), blends.rows.conditions])

        return blends.cache.get_or_compute("smooth", compute)
