"""Hyperparameters: their priors, and the derivatives of the covariance by them."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.linalg import lapack

from skmix._utils.types import Array

# Variances and length scales by name. Each is positive, and is an array of one or more numbers.
Hyperparameters: TypeAlias = dict[str, Array]

_FAMILY_SPREAD = 1.5
_LEAST_MEDIAN = 1e-12  # stands in for 0, as for a constant that is listed for no sampled compound


class Prior(NamedTuple):
    """A log-normal prior on the standardised scale. `spread` is the deviation of the logarithm.

    The members of a `family` share a further factor, so that they can be small or large together.
    """

    median: float | Array
    spread: float
    family: str = ""


Priors: TypeAlias = dict[str, Prior]


class JointPrior:
    """The Gaussian prior of all log hyperparameters, as one vector."""

    def __init__(self, priors: Priors):
        medians = [np.atleast_1d(prior.median) for prior in priors.values()]
        sizes = [len(median) for median in medians]
        ends = np.cumsum(sizes)
        self.slices = dict(zip(priors, map(slice, ends - sizes, ends), strict=True))
        self.mean = np.log(np.maximum(np.concatenate(medians), _LEAST_MEDIAN))
        self.families = np.repeat([prior.family for prior in priors.values()], sizes)
        spreads = np.repeat([prior.spread for prior in priors.values()], sizes)
        related = (self.families[:, None] == self.families) & (self.families != "")
        self.precision = np.linalg.inv(np.diag(spreads**2) + _FAMILY_SPREAD**2 * related)

    def hyperparameters(self, vector: Array) -> Hyperparameters:
        values = np.exp(vector)
        return {name: values[part] for name, part in self.slices.items()}


class Derivative(NamedTuple):
    """What learning needs of D = ∂K/∂log θ, for each number θ of one hyperparameter.

    With α = K⁻¹ z, the log marginal likelihood has the gradient (αᵀ D α - tr(K⁻¹ D)) / 2.
    """

    traces: Array  # tr(K⁻¹ D)
    directions: Array  # the columns D α


Gradient: TypeAlias = dict[str, Derivative]


class Solution(NamedTuple):
    """K⁻¹ and α = K⁻¹ z, from which a term gets the `Derivative` of any symmetric matrix D."""

    inverse: Array
    alpha: Array

    @classmethod
    def of(cls, factor: Array, alpha: Array) -> Self:
        """Take the lower Cholesky factor of K."""
        lower = lapack.dpotri(factor, lower=True)[0]
        inverse = np.add(lower, lower.T, order="C")
        np.fill_diagonal(inverse, np.diag(lower))
        return cls(inverse, alpha)

    def derivative(self, matrix: Array, scale: Array | float = 1.0) -> Derivative:
        """Take D = scale · matrix."""
        is_plain = self.alpha.ndim == 1
        direction = matrix @ self.alpha if is_plain else np.einsum("ij,ij->j", matrix, self.alpha)
        trace = np.vdot(matrix, self.inverse)
        return Derivative(scale * np.array([trace]), scale * direction[:, None])

    def of_columns(self, columns: Array, scales: Array) -> Derivative:
        """Take one D = scale · column columnᵀ for each column."""
        traces = np.sum(columns * (self.inverse @ columns), axis=0)
        return Derivative(scales * traces, scales * columns * (self.alpha.T @ columns))

    def times(self, factor: Array) -> Self:
        """Return the solution as seen by a matrix that enters K multiplied by `factor`, entrywise.

        Its `alpha` is the matrix diag(α) · factor.
        """
        alpha = self.alpha[:, None] if self.alpha.ndim == 1 else self.alpha
        return type(self)(self.inverse * factor, alpha * factor)
