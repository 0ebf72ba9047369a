"""Fit the process: exactly on small tables, and through a basis of rows on large ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import blas, cho_solve, solve_triangular

from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._compounds import Embedding
from skmix.models.gaussian_process._covariance import Covariance, Loadings
from skmix.models.gaussian_process._law import Array, Latents, Warp, blend
from skmix.models.gaussian_process._learning import (
    DEGREES_OF_FREEDOM,
    factorise,
    learn,
    linear_target,
    noise_variance,
)
from skmix.models.gaussian_process._posterior import Indices, Posterior, chunks

MAX_EXACT_ROWS = 2000
_MAX_BASIS_ROWS = 4000
_LEAST_ROWS_PER_MIXTURE = 12
_PASSES = 2


def fit_process(table: MixtureTable, compounds: Embedding, y: Array) -> Posterior:
    """Fit a target that is not constant. The conditions of `table` are standardised."""
    warp = Warp(float(y.min()), float(y.max()), 0.0)
    if len(table) <= MAX_EXACT_ROWS:
        return _fit_exactly(table, compounds, y, warp)

    order = _shuffled(table, y)
    table, y = table.take(order), y[order]
    sample = _whole_mixtures(table)
    part = table.take(sample)
    held = compounds.take(part.positions_in(table.compounds))
    posterior = _fit_exactly(part, held, y[sample], warp)
    basis = _one_row_per_mixture(table, min(_MAX_BASIS_ROWS, max(len(table) // 2, MAX_EXACT_ROWS)))
    for _ in range(_PASSES):
        posterior = _refit_on_basis(posterior, table, compounds, y, basis)
    return posterior


def _fit_exactly(table: MixtureTable, compounds: Embedding, y: Array, warp: Warp) -> Posterior:
    parameters, warp, latents, noise_factors = learn(table, compounds, y, warp)
    law = blend(table.fractions, latents)
    rows = Loadings.of(table, compounds, law)
    noise = noise_variance(parameters, table) * noise_factors
    factor = factorise(Covariance(parameters, compounds, compounds).between(rows, rows), noise)
    weights = cho_solve((factor, True), linear_target(table, compounds, warp, y, latents, law))
    return Posterior(compounds, parameters, warp, rows, weights, rows, noise)


def _refit_on_basis(
    old: Posterior, table: MixtureTable, compounds: Embedding, y: Array, basis_rows: Indices
) -> Posterior:
    """Take one Gauss-Newton step on all rows, in time and memory linear in their number.

    What the basis cannot express is treated as noise that is correlated within each chunk (the
    partially independent training conditional of Quiñonero-Candela and Rasmussen).
    """
    parameters, warp = old.parameters, old.warp
    latents = all_latents(old, table, compounds)
    law = blend(table.fractions, latents)
    rows = Loadings.of(table, compounds, law)
    target = linear_target(table, compounds, warp, y, latents, law)
    noise = noise_variance(parameters, table)
    if old.residuals is not None:
        noise = (DEGREES_OF_FREEDOM * noise + _scatter(table, old.residuals) ** 2) / (
            DEGREES_OF_FREEDOM + 1
        )

    basis = rows.take(basis_rows)
    among = Covariance(parameters, compounds, compounds).between(basis, basis)
    root = factorise(among, parameters["noise"] / 100)
    precision, projection = np.eye(len(basis), order="F"), np.zeros(len(basis))
    for chunk, part, held in chunks(table, compounds, len(basis)):
        block = rows.take(chunk, part.positions_in(table.compounds))
        cross = Covariance(parameters, held, compounds).between(block, basis)
        features = solve_triangular(root, cross.T, lower=True, check_finite=False).T
        left_over = Covariance(parameters, held, held).between(block, block)
        left_over -= features @ features.T
        factor = factorise(left_over, noise[chunk])
        features = solve_triangular(factor, features, lower=True, check_finite=False)
        precision = blas.dsyrk(1.0, features, 1.0, precision, trans=True, overwrite_c=True)
        projection += solve_triangular(factor, target[chunk], lower=True) @ features
    coefficients = cho_solve((factorise(precision.T, 0.0), True), projection)
    weights = solve_triangular(root, coefficients, lower=True, trans="T")
    posterior = Posterior(compounds, parameters, warp, basis, weights, rows, noise)
    return replace(posterior, residuals=warp.forward(y) - posterior.trend(table, compounds))


def all_latents(posterior: Posterior, table: MixtureTable, compounds: Embedding) -> Latents:
    """Return what the law blends in every row of a table."""
    values, log_weights = np.empty(table.fractions.nnz), np.empty(len(table.compounds))
    entries = table.fractions.copy()
    entries.data = np.arange(entries.nnz)
    for chunk, part, held in chunks(table, compounds, len(posterior.basis)):
        prior = Covariance(posterior.parameters, held, posterior.compounds)
        latents = posterior.latents(part, held, prior)
        values[entries[chunk].data] = latents.values
        log_weights[part.positions_in(table.compounds)] = latents.log_weights
    return Latents(values, log_weights, latents.curvature)


def _scatter(table: MixtureTable, residuals: Array) -> Array:
    """The part of the residuals that a correction for the whole mixture would not remove."""
    return (
        residuals - pd.Series(residuals).groupby(table.mixture_ids).transform("median").to_numpy()
    )


def _shuffled(table: MixtureTable, y: Array) -> Indices:
    """Return a scrambled order of the rows that does not depend on the order they came in."""
    matrix = table.fractions
    key = matrix @ np.sqrt(np.arange(2.0, matrix.shape[1] + 2))
    order = np.lexsort((y, *table.conditions.T, key.round(9)))
    return np.random.default_rng(0).permutation(order)


def _ranks(table: MixtureTable) -> tuple[Indices, Indices]:
    ids = table.mixture_ids
    return ids, pd.Series(ids).groupby(ids).cumcount().to_numpy()


def _whole_mixtures(table: MixtureTable) -> Indices:
    """Sample rows in series, which alone tell noise from interaction."""
    ids, ranks = _ranks(table)
    per_mixture = max(_LEAST_ROWS_PER_MIXTURE, MAX_EXACT_ROWS // (ids.max() + 1))
    return np.lexsort((ranks, ids, ranks // per_mixture))[:MAX_EXACT_ROWS]


def _one_row_per_mixture(table: MixtureTable, count: int) -> Indices:
    """Take a row of each mixture in turn, then a second, and so on."""
    return np.argsort(_ranks(table)[1], kind="stable")[:count]
