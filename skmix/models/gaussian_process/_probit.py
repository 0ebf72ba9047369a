"""One class against the rest: a Gaussian process with a probit likelihood.

P(class | u) = Φ(f(u)), where f has a constant plus a Matérn 3/2 covariance. Expectation propagation
replaces each label by a site: a measurement of f with Gaussian noise (Rasmussen and Williams 2006,
section 3.6). All sites are updated at once, between Newton steps in the log hyperparameters.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_solve

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.models.gaussian_process._algebra import factorise, matern, matern_distances
from skmix.models.gaussian_process._hyperparameters import (
    Derivative,
    Gradient,
    JointPrior,
    Prior,
    Solution,
)
from skmix.models.gaussian_process._sites import damped, truncation
from skmix.models.gaussian_process._smooth import by_matern_lengths
from skmix.models.gaussian_process._steps import NewtonSteps

# The number of rounds is fixed, so the result is a smooth function of the data.
_LEARNING_ROUNDS, _ROUNDS_PER_PIECE = 14, 4
_LEAST_PRECISION = 1e-4
_JITTER = 1e-11
_NUGGET = 1e-6  # of the variance, since inducing rows may coincide
_OFFSET_PRIOR, _VARIANCE_PRIOR = Prior(1.0, 1.0), Prior(4.0, 1.5)
_LENGTH_SPREAD = 1.0
_ROWS_PER_PIECE = 512


class Labelled(NamedTuple):
    """Encoded rows, +1 for those of the class and else -1, and their weights."""

    inputs: Array
    signs: Array
    weights: Array


class ProbitKernel(Record, frozen=True):
    """``offset + variance · Matérn(distance)``, with one of `lengths` for each input."""

    offset: float
    variance: float
    lengths: Array

    def matrix(self, a: Array, b: Array) -> Array:
        result = matern(matern_distances(a / self.lengths, b / self.lengths))
        result *= self.variance
        result += self.offset
        return result


class ProbitProcess(Record, frozen=True):
    """f given the labels: its mean is ``k @ alpha``, and it explains ``k @ C @ k`` of the variance.

    k is a row's covariance with the inducing rows. If these are all training rows, C is
    ``inv(K + diag(noise))``, which is rebuilt to keep files small. Otherwise it is `explained`.
    """

    kernel: ProbitKernel
    alpha: Array
    noise: Array
    explained: Array | None = None

    def scores(self, inducing: Array, inputs: Array) -> Array:
        """Return the probit of each row's probability."""
        kernel, explained, scores = self.kernel, self.explained, np.empty(len(inputs))
        if explained is None:
            factor = factorise(kernel.matrix(inducing, inducing), self.noise, _JITTER)
            explained = Solution.of(factor, self.alpha).inverse
        for start in range(0, len(inputs), _ROWS_PER_PIECE):
            piece = slice(start, start + _ROWS_PER_PIECE)
            cross = kernel.matrix(inputs[piece], inducing)
            left = kernel.offset + kernel.variance - np.einsum("ij,ij->i", cross @ explained, cross)
            scores[piece] = cross @ self.alpha / np.sqrt(1 + np.maximum(left, 0))
        return scores


class Solved(NamedTuple):
    """The sites' values and variances, and the solution that they give."""

    values: Array
    noise: Array
    solution: Solution

    @classmethod
    def of(cls, covariance: Array, values: Array, noise: Array) -> Self:
        """Solve, and overwrite `covariance`."""
        factor = factorise(covariance, noise, _JITTER)
        alpha = cho_solve((factor, True), values, check_finite=False)
        return cls(values, noise, Solution.of(factor, alpha))

    def left_out(self) -> tuple[Array, Array]:
        """Return the mean and variance of f at each row, given all other rows."""
        precisions = np.diag(self.solution.inverse)
        variances = np.maximum(1 / precisions - self.noise, 0)
        return self.values - self.solution.alpha / precisions, variances

    def scores_without(self, rows: Indices, cross: Array, prior_variance: float) -> Array:
        """Return the probits of new rows, given all but `rows`. `cross` is their covariance."""
        inverse, alpha = self.solution
        seen = cross @ inverse
        lost = np.linalg.solve(inverse[np.ix_(rows, rows)], seen[:, rows].T).T
        explained = np.sum(seen * cross, axis=1) - np.sum(lost * seen[:, rows], axis=1)
        means = cross @ alpha - lost @ alpha[rows]
        return means / np.sqrt(1 + np.maximum(prior_variance - explained, 0))

    def next_sites(self, data: Labelled, prior_means: Array | float = 0.0) -> tuple[Array, Array]:
        means, variances = self.left_out()
        values, noise = _sites(data, prior_means + means, variances)
        return damped((self.values, self.noise), (values - prior_means, noise))


def learn_kernel(data: Labelled, groups: Indices) -> tuple[ProbitKernel, Solved]:
    """Maximise the marginal likelihood times the prior. Inputs of one group share a length."""
    n_lengths = groups.max() + 1
    lengths = Prior(np.full(n_lengths, np.sqrt(n_lengths)), _LENGTH_SPREAD, "length")
    prior = JointPrior({"offset": _OFFSET_PRIOR, "variance": _VARIANCE_PRIOR, "length": lengths})
    vector, newton, sites = prior.mean.copy(), NewtonSteps(prior), _sites(data, 0.0, 1.0)
    for number in range(_LEARNING_ROUNDS + 1):
        theta = prior.hyperparameters(vector)
        offset, variance = theta["offset"].item(), theta["variance"].item()
        kernel = ProbitKernel(offset, variance, theta["length"][groups])
        scaled = data.inputs / kernel.lengths
        distances = matern_distances(scaled, scaled)
        decay = variance * np.exp(-distances)
        smooth = decay * (1 + distances)
        solved = Solved.of(smooth + offset, *sites)
        if 0 < number < _LEARNING_ROUNDS - 1:  # the first and the last rounds only move the sites
            gradient = _gradient(solved.solution, offset, smooth, decay, scaled, groups)
            vector += newton.step(vector, gradient, solved.solution)
        sites = solved.next_sites(data)
    return kernel, solved


def condition(
    kernel: ProbitKernel, inducing: Array, solved: Solved, others: Iterable[Labelled]
) -> ProbitProcess:
    """Start from the solved inducing rows, and take in other rows piece by piece.

    Each piece's sites are found under the posterior so far, which then changes as in a Kalman
    filter (Csató and Opper 2002). Time is linear in the rows, and memory is constant.
    """
    explained, alpha = (own.copy() for own in solved.solution)
    inverse = None
    for data in others:
        if inverse is None:
            among = kernel.matrix(inducing, inducing)
            inverse = Solution.of(factorise(among, _NUGGET * kernel.variance, 0), alpha).inverse
        cross = kernel.matrix(data.inputs, inducing)
        seen, means = cross @ explained, cross @ alpha
        covariance = kernel.matrix(data.inputs, data.inputs) - seen @ cross.T
        values, noise = _sites(data, means, np.maximum(np.diag(covariance), 0))
        sites = values - means, noise
        for _ in range(_ROUNDS_PER_PIECE):
            own = Solved.of(covariance.copy(), *sites)
            sites = own.next_sites(data, means)
        gain = cross @ inverse - seen
        alpha += own.solution.alpha @ gain
        explained += gain.T @ (own.solution.inverse @ gain)
    return ProbitProcess(kernel, alpha, solved.noise, None if inverse is None else explained)


def _sites(data: Labelled, means: Array | float, variances: Array | float) -> tuple[Array, Array]:
    """Match the moments of N(f; mean, variance) Φ(sign · f). A weight multiplies the precision."""
    stds = np.sqrt(1 + variances)
    rises, falls = truncation(data.signs * means / stds)
    curvatures = falls / stds**2
    noise = 1 / np.maximum(curvatures / (1 - curvatures * variances), _LEAST_PRECISION)
    return means + data.signs * rises / stds * (variances + noise), noise / data.weights


def _gradient(
    solution: Solution, offset: float, smooth: Array, decay: Array, u: Array, groups: Indices
) -> Gradient:
    alpha = solution.alpha[:, None]
    traces, directions = by_matern_lengths(solution, 3 * decay, u)
    summed = np.eye(groups.max() + 1)[groups]
    return {
        "offset": Derivative(
            np.array([offset * solution.inverse.sum()]), np.full_like(alpha, offset * alpha.sum())
        ),
        "variance": solution.derivative(smooth),
        "length": Derivative(traces @ summed, directions @ summed),
    }
