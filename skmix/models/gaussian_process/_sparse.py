"""Condition a learned process on a large table, through inducing rows and local experts."""

import numpy as np
from msgspec.structs import replace
from scipy.linalg import blas, cho_factor, cho_solve, solve_triangular

from skmix._utils.types import Array, Indices
from skmix.models.gaussian_process._algebra import entries_of, factorise
from skmix.models.gaussian_process._detail import refined
from skmix.models.gaussian_process._exact import ExactProblem
from skmix.models.gaussian_process._experts import Division, Experts
from skmix.models.gaussian_process._law import Latents, Rows
from skmix.models.gaussian_process._neighbours import Neighbours
from skmix.models.gaussian_process._novelty import KnownMixtures
from skmix.models.gaussian_process._observations import Observations, Sites
from skmix.models.gaussian_process._posterior import Local, Posterior
from skmix.models.gaussian_process._process import Inputs, Process
from skmix.models.gaussian_process._sampling import groups, one_row_per_mixture
from skmix.models.gaussian_process._term import Context

_ROWS_PER_EXPERT = 256
_GROUPS_FOR_DETAIL = 8
_NOISE_STEPS = 2  # of Student's t
_INDUCING_NOISE_SHARE = 0.01  # keeps the covariance of the inducing rows well conditioned
_ROUNDING = 1e-9  # of a difference of covariances, relative to their size


def condition_sparsely(
    process: Process,
    inputs: Inputs,
    observed: Observations,
    sites: Sites,
    thin: Indices,
    n_inducing: int,
) -> Posterior:
    """Fit a trend to the `thin` rows. They correct it for new mixtures, and all rows for known."""
    division, for_known, for_new = Division.of(inputs, thin, min(_ROWS_PER_EXPERT, n_inducing))
    rows = _all_rows(process, inputs)
    inducing = rows.take(thin[one_row_per_mixture(inputs.table.take(thin), n_inducing)])
    trend = _Trend(process, inducing, process.shared_contexts(inputs))
    alpha, noise = np.empty((2, len(thin)))
    for own in groups(for_new):
        piece = process.piece(inputs, thin[own], trend.shared)
        group = ExactProblem(process, piece, observed, sites)
        noise[own] = trend.add(_reweighted(group))
    common, trends, in_order_of_groups = trend.solve()
    alpha[np.hstack(groups(for_new))] = in_order_of_groups

    of_known, residuals = _experts_of_known(trend, common, inputs, observed, sites, rows, for_known)
    posterior = Posterior(process, inducing, common, noise, known=KnownMixtures.of(inputs.table))
    if inputs.table.solutes:  # no one group holds both like solutes and like solvents
        neighbours = Neighbours.default(process, rows.take(thin), residuals[thin])
        return replace(posterior, neighbours=neighbours, local=Local(division, of_known, None))
    of_new = Experts(rows.take(thin), for_new, alpha, noise, trends)
    return replace(posterior, local=Local(division, of_known, of_new))


def _experts_of_known(
    trend: "_Trend",
    common: Array,
    inputs: Inputs,
    observed: Observations,
    sites: Sites,
    rows: Rows,
    of_row: Indices,
) -> tuple[Experts, Array]:
    """Fit each group to what the trend leaves, and return those residuals too."""
    process = detail = trend.process

    def problem(positions: Indices) -> ExactProblem:
        piece = process.piece(inputs, positions, trend.shared)
        group = ExactProblem(detail, piece, observed, sites)
        group.target -= process.cross_times(piece, trend.inducing, common)
        return group

    every = groups(of_row)
    if not observed.grades:
        some = [problem(own) for own in every[:: len(every) // _GROUPS_FOR_DETAIL + 1]]
        detail = replace(process, covariance=refined(process.covariance, some))
    alpha, noise, residuals = np.empty((3, len(inputs)))
    for own in every:
        group = _reweighted(problem(own))
        alpha[own], noise[own], residuals[own] = group.alpha(), group.noise, group.target
    usual = process.covariance.noise_variance(inputs.table) / observed.weights
    noise, theta = np.maximum(noise, usual) + sites.variances, detail.covariance.hyperparameters
    return Experts(rows, of_row, alpha, noise, common[None], theta), residuals


class _Trend:
    """The process given any number of rows, in time linear in their number.

    What the inducing rows cannot express is correlated only within each group of rows, and with
    the new rows that it predicts: the partially independent conditional (PIC).
    """

    def __init__(self, process: Process, inducing: Rows, shared: list[Context]):
        self.process, self.inducing, self.shared = process, process.blends(inducing), shared
        covariance = process.covariance
        least = _INDUCING_NOISE_SHARE * covariance.hyperparameters["noise"]
        self.root = factorise(covariance.among(self.inducing), least, covariance.noise.jitter)
        self.precision = np.eye(len(inducing), order="F")
        self.groups: list[tuple[Array, Array, Array]] = []

    def add(self, group: ExactProblem) -> Array:
        """Take in a group, and return the variance of each row's error."""
        cross = self.process.cross_covariance(group.piece, self.inducing)
        features = solve_triangular(self.root, cross.T, lower=True, check_finite=False).T
        errors, rounding = group.cautious_errors(), _ROUNDING * np.sum(features**2, axis=1)
        factor = group.factor(errors + np.diag(rounding) - features @ features.T)
        features = solve_triangular(factor, features, lower=True, check_finite=False)
        self.precision = blas.dsyrk(
            1.0, features, 1.0, self.precision, trans=1, lower=1, overwrite_c=1
        )
        self.groups.append((factor, features, solve_triangular(factor, group.target, lower=True)))
        return np.diag(errors) + group.of_sites

    def solve(self) -> tuple[Array, Array, Array]:
        """Return the inducing rows' weights, those beside each group, and the groups' own α."""
        projection = sum(target @ features for _, features, target in self.groups)
        common = cho_solve(cho_factor(self.precision, lower=True), projection)
        coefficients, alphas = [common], []
        for factor, features, target in self.groups:
            residuals = target - features @ common
            coefficients.append(common - residuals @ features)
            alphas.append(solve_triangular(factor, residuals, lower=True, trans="T"))
        weights = solve_triangular(self.root, np.transpose(coefficients), lower=True, trans="T").T
        return weights[0], weights[1:], np.hstack(alphas)


def _reweighted(problem: ExactProblem) -> ExactProblem:
    for _ in range(_NOISE_STEPS):
        problem.reweight()
    return problem


def _all_rows(process: Process, inputs: Inputs) -> Rows:
    table = inputs.table
    values, log_weights = np.empty(table.fractions.nnz), np.empty(len(table.compounds))
    for piece in process.pieces(inputs, n_columns=1):
        values[entries_of(table.fractions, piece.positions)] = piece.latents.values
        log_weights[piece.inputs.table.positions_in(table.compounds)] = piece.latents.log_weights
    latents = Latents(values, log_weights, piece.latents.curvature)
    return inputs.linearise(process.law, process.warp, latents)[1].rows
