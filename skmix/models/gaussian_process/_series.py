"""The term for what a series of measurements has in common."""

from typing import Self

import numpy as np

from skmix._utils.types import Array
from skmix.models.gaussian_process._algebra import (
    Matrix,
    Product,
    by_compound,
    outer,
    per_entry,
    row_sums,
    rowwise,
)
from skmix.models.gaussian_process._hyperparameters import Gradient, Prior, Priors, Solution
from skmix.models.gaussian_process._term import Blends, Block, Term, TrainingData

_SERIES_ONSET = 0.03
_SERIES_PRIOR = Prior(0.001, 2.0)


class Series(Term, frozen=True, tag="series"):
    """An offset for each series of measurements: it counts the pairs that two blends share.

    A component is present to the degree ``tanh(fraction / onset)``, so a trace changes nothing.
    """

    onset: float

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        return cls(_SERIES_ONSET), {"series": _SERIES_PRIOR}

    def matrix(self, block: Block) -> Array:
        return block.theta["series"] * self._unscaled(block)

    def times(self, block: Block, weights: Array) -> Array:
        """Few blends share a pair, so the products stay sparse."""
        return block.theta["series"] * (self._shared_pairs(block, lambda a, b: a @ b.T) @ weights)

    def diagonal(self, block: Block) -> Array:
        return block.theta["series"] * self._shared_pairs(block, rowwise)

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        return {"series": solution.derivative(self._unscaled(block), block.theta["series"])}

    def _unscaled(self, block: Block) -> Array:
        return block.keep("fit", "series", lambda: self._shared_pairs(block, outer))

    def _shared_pairs(self, block: Block, product: Product) -> Matrix:
        columns = block.b.compounds.positions(block.a.compounds.compounds)
        left = self._presence(block.a)[:, columns >= 0]
        right = self._presence(block.b)[:, columns[columns >= 0]]
        return (product(left, right) ** 2 - product(left * left, right * right)) / 2

    def _presence(self, blends: Blends) -> Matrix:
        """Scale the presences so that a blend of many components varies no more than a pair."""

        def compute() -> Matrix:
            fractions = blends.rows.fractions
            presence = np.tanh(fractions.data / self.onset)
            excess = np.maximum(row_sums(fractions, presence**2) / 2, 1)
            presence /= per_entry(fractions, np.sqrt(excess))
            return by_compound(fractions, presence)

        return blends.cache.get_or_compute("presence", compute)
