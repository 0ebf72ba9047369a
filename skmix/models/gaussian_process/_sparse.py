"""Condition a learned process on a large table, through inducing rows."""

import numpy as np
from msgspec.structs import replace
from scipy.linalg import blas, cho_factor, cho_solve, solve_triangular

from skmix._utils.types import Array, Indices
from skmix.models.gaussian_process._algebra import entries_of, factorise
from skmix.models.gaussian_process._hyperparameters import Solution
from skmix.models.gaussian_process._law import Latents, Levels, LinearisationPoint, Rows
from skmix.models.gaussian_process._neighbours import Neighbours
from skmix.models.gaussian_process._noise import squared_errors, student_factors
from skmix.models.gaussian_process._observations import Observations, Sites
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs, Piece, Process

_PASSES = 2  # each linearises the law at the solution before it
_NOISE_STEPS = 2  # of Student's t, in each pass
# The rows of one mixture share part of their error. Taken as independent, they would carry it over
# to other mixtures. So for those, each further row adds this multiple of the noise to all of them.
_SHARED_ERROR = 4.0
_INDUCING_NOISE_SHARE = 0.01  # keeps the covariance of the inducing rows well conditioned
_ROUNDING = 1e-9  # of a difference of covariances, relative to their size


def condition_sparsely(
    process: Process, inputs: Inputs, observed: Observations, sites: Sites, inducing: Indices
) -> Posterior:
    """Fit a trend through the rows `inducing`, and keep its residuals for the `Neighbours`."""
    table, covariance = inputs.table, process.covariance
    z = process.warp.forward(observed.y) + sites.shifts
    usual = covariance.noise_variance(table) / observed.weights
    ids = table.mixture_ids
    shared = _SHARED_ERROR * (np.bincount(ids)[ids] - 1) * ~table.is_pure
    noise, point = usual.copy(), process.point
    for _ in range(_PASSES):
        process = replace(process, point=point)
        rows = _all_rows(process, inputs, len(inducing))
        inducing_rows = rows.take(inducing)
        trend = _Trend(process, inducing_rows)
        for piece in process.pieces(inputs, len(inducing)):
            own, among = piece.positions, covariance.among(piece.blends)
            target, of_sites = z[own] - piece.means, sites.variances[own]
            for _ in range(0 if observed.grades else _NOISE_STEPS):
                factor = factorise(among.copy(), noise[own] + of_sites, covariance.noise.jitter)
                solution = Solution.of(factor, cho_solve((factor, True), target))
                errors = squared_errors(noise[own], solution)
                noise[own] = usual[own] * student_factors(errors, usual[own])
            trend.add(piece, among, noise[own] * (1 + shared[own]) + of_sites, target)
        alpha = trend.alpha()
        point = LinearisationPoint.of(inducing_rows, alpha, Levels.of(inducing_rows.conditions))
    posterior = Posterior(process, inducing_rows, alpha, noise + sites.variances)
    residuals = z - posterior.predict(inputs)[0]
    neighbours = Neighbours.default(process, rows, residuals, noise * shared)
    return replace(posterior, neighbours=neighbours)


class _Trend:
    """The process given any number of rows, in time linear in their number.

    What the inducing rows cannot express is treated as noise that is correlated within each piece
    of the table: the partially independent training conditional (PITC).
    """

    def __init__(self, process: Process, inducing: Rows):
        self.process, self.inducing = process, process.blends(inducing)
        covariance = process.covariance
        least = _INDUCING_NOISE_SHARE * covariance.hyperparameters["noise"]
        self.root = factorise(covariance.among(self.inducing), least, covariance.noise.jitter)
        self.precision, self.projection = np.eye(len(inducing), order="F"), np.zeros(len(inducing))

    def add(self, piece: Piece, among: Array, noise: Array, target: Array) -> None:
        """Take in a piece, with the covariance `among` its rows."""
        cross = self.process.cross_covariance(piece, self.inducing)
        features = solve_triangular(self.root, cross.T, lower=True, check_finite=False).T
        rounding = _ROUNDING * np.sum(features**2, axis=1)
        jitter = self.process.covariance.noise.jitter
        factor = factorise(among - features @ features.T, noise + rounding, jitter)
        features = solve_triangular(factor, features, lower=True, check_finite=False)
        self.precision = blas.dsyrk(
            1.0, features, 1.0, self.precision, trans=1, lower=1, overwrite_c=1
        )
        self.projection += solve_triangular(factor, target, lower=True) @ features

    def alpha(self) -> Array:
        coefficients = cho_solve(cho_factor(self.precision, lower=True), self.projection)
        return solve_triangular(self.root, coefficients, lower=True, trans="T")


def _all_rows(process: Process, inputs: Inputs, n_columns: int) -> Rows:
    table = inputs.table
    values, log_weights = np.empty(table.fractions.nnz), np.empty(len(table.compounds))
    for piece in process.pieces(inputs, n_columns):
        values[entries_of(table.fractions, piece.positions)] = piece.latents.values
        log_weights[piece.inputs.table.positions_in(table.compounds)] = piece.latents.log_weights
    latents = Latents(values, log_weights, piece.latents.curvature)
    return inputs.linearise(process.law, process.warp, latents)[1].rows
