"""The linearised process on a few rows, solved exactly."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve

from skmix._utils.types import Array, Indices
from skmix.models.gaussian_process._algebra import factorise
from skmix.models.gaussian_process._hyperparameters import Solution
from skmix.models.gaussian_process._noise import squared_errors, student_factors
from skmix.models.gaussian_process._observations import Observations, Sites
from skmix.models.gaussian_process._process import Piece, Process
from skmix.models.gaussian_process._sampling import groups

_SHARED_ERROR = 4.0  # times the noise, for each further row of a mixture
_MAX_SHARING_ROWS = 12
_ODD_SHARE = 0.2  # of the excess of a mixture's squared miss, which is put down to its own error


class ExactProblem:
    """The rows of a `piece`, with their covariance `matrix` and the `noise` of each.

    `observed`, `sites` and the noise are given for the whole table that the piece is from. Without
    a noise, it is the usual one for each row's weight.
    """

    def __init__(
        self,
        process: Process,
        piece: Piece,
        observed: Observations,
        sites: Sites,
        noise: Array | None = None,
    ):
        rows, self.process, self.piece = piece.positions, process, piece
        self.observed, self.of_sites = observed.take(rows), sites.variances[rows]
        self.matrix = process.covariance.among(piece.blends)
        self.target = process.warp.forward(self.observed.y) + sites.shifts[rows] - piece.means
        self.usual = process.covariance.noise_variance(piece.inputs.table) / self.observed.weights
        self.noise = self.usual if noise is None else noise[rows]

    def factor(self, errors: Array | None = None) -> Array:
        """Return the Cholesky factor, with the noise or with another covariance of the errors."""
        jitter = self.process.covariance.noise.jitter
        if errors is None:
            return factorise(self.matrix.copy(), self.noise + self.of_sites, jitter)
        return factorise(self.matrix + errors, self.of_sites, jitter)

    def alpha(self, errors: Array | None = None) -> Array:
        return cho_solve((self.factor(errors), True), self.target, check_finite=False)

    def reweight(self) -> None:
        """Take a step of each row's noise, as Student's t asks."""
        if not self.observed.grades:
            errors = squared_errors(self.noise, self._solution(self.factor()))
            self.noise = self.usual * student_factors(errors, self.usual)

    def cautious_errors(self) -> Array:
        """Return the covariance of the rows' errors where they predict other mixtures.

        The rows of one mixture share part of their error: taken as independent, they would spread
        it. And a mixture that the others miss by more than they expect to counts less.
        """
        errors, (inverse, alpha) = np.diag(self._shared_noise), self._cautious
        for rows in self.mixtures:
            block = rows[:, None], rows
            expected = np.linalg.inv(inverse[block])
            misses = expected @ alpha[rows]
            errors[block] += _ODD_SHARE * max(misses @ misses / expected.trace() - 1, 0) * expected
        return errors

    def held_out(self, rows: Indices) -> Array:
        """Predict some rows from the others, in the target's unit and without learning anew."""
        inverse, alpha = self._cautious
        misses = np.linalg.solve(inverse[rows[:, None], rows], alpha[rows])
        return self.process.warp.inverse(self.target[rows] + self.piece.means[rows] - misses)

    @cached_property
    def mixtures(self) -> list[Indices]:
        return groups(self.piece.inputs.table.mixture_ids)

    @cached_property
    def _shared_noise(self) -> Array:
        table = self.piece.inputs.table
        ids = table.mixture_ids
        n_others = np.minimum(np.bincount(ids)[ids], _MAX_SHARING_ROWS) - 1
        return self.noise * (1 + _SHARED_ERROR * n_others * ~table.is_pure)

    @cached_property
    def _cautious(self) -> Solution:
        return self._solution(self.factor(np.diag(self._shared_noise)))

    def _solution(self, factor: Array) -> Solution:
        return Solution.of(factor, cho_solve((factor, True), self.target, check_finite=False))
