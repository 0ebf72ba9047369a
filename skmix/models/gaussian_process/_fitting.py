"""Fit the process: exactly on small tables, and through inducing rows on large ones."""

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.linalg import cho_solve
from scipy.sparse import csr_array, eye_array

from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import factorise
from skmix.models.gaussian_process._learning import QUICK, THOROUGH, Learned, learn
from skmix.models.gaussian_process._observations import Observations, Sites
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs, Process
from skmix.models.gaussian_process._sparse import condition_sparsely

MAX_EXACT_ROWS = 2000
_MAX_THOROUGH_ROWS = 250
_MAX_THOROUGH_ROWS_WITH_BOUNDS = 1000  # their sites settle slowly
_INDUCING_ROWS = 1000
_LEAST_ROWS_PER_MIXTURE = 12


def fit_posterior(inputs: Inputs, observed: Observations) -> Posterior:
    """Fit a target that is not constant."""
    limit = _MAX_THOROUGH_ROWS if observed.is_exact.all() else _MAX_THOROUGH_ROWS_WITH_BOUNDS
    schedule = THOROUGH if len(inputs) <= limit else QUICK
    if len(inputs) <= MAX_EXACT_ROWS:
        return _condition_exactly(learn(inputs, observed, schedule), inputs, observed)

    order = canonical_order(inputs.table, observed.y)
    inputs, observed = inputs.take(order), observed.take(order)
    sample = _whole_mixtures(inputs.table)
    learned = learn(inputs.take(sample), observed.take(sample), schedule)
    sites = _all_sites(learned, inputs, observed, sample)
    inducing = _one_row_per_mixture(inputs.table, min(_INDUCING_ROWS, MAX_EXACT_ROWS))
    return condition_sparsely(_widened(learned.process, inputs), inputs, observed, sites, inducing)


def canonical_order(table: MixtureTable, y: Array) -> Indices:
    """Return a scrambled order of the rows that does not depend on the order they came in."""
    # Square roots of distinct numbers give each composition a sum of its own.
    key = table.fractions @ np.sqrt(np.arange(2.0, len(table.compounds) + 2))
    order = np.lexsort((y, *table.conditions.T, *table.solutes.values(), key.round(9)))
    return np.random.default_rng(0).permutation(order)


def _condition_exactly(learned: Learned, inputs: Inputs, observed: Observations) -> Posterior:
    process, noise = learned.process, learned.noise + learned.sites.variances
    z = process.warp.forward(observed.y) + learned.sites.shifts
    whole, covariance = process.piece(inputs, np.arange(len(inputs))), process.covariance
    matrix = process.cross_covariance(whole, whole.blends)
    factor = factorise(matrix, noise, covariance.noise.jitter)
    alpha = cho_solve((factor, True), z - whole.means)
    return Posterior(process, whole.blends.rows, alpha, noise)


def _all_sites(learned: Learned, inputs: Inputs, observed: Observations, sample: Indices) -> Sites:
    """Give each bound outside the sample a site, from what the sample predicts for it."""
    sites = observed.first_sites(learned.process.warp)
    sites.shifts[sample], sites.variances[sample] = learned.sites
    if (rest := np.setdiff1d(np.flatnonzero(observed.sides), sample)).size:
        posterior = _condition_exactly(learned, inputs.take(sample), observed.take(sample))
        means, variances = posterior.predict(inputs.take(rest), with_variance=True)
        margins = means - learned.process.warp.forward(observed.y[rest])
        sites.shifts[rest], sites.variances[rest] = Sites.matching(
            observed.sides[rest], margins, variances
        )
    return sites


def _widened(process: Process, inputs: Inputs) -> Process:
    """Restate a process that was learned on a sample over the compounds of the whole table."""
    columns = pd.Index(inputs.table.compounds).get_indexer(process.training.compounds)
    widen, point = eye_array(len(inputs.compounds), format="csr")[columns], process.point
    point = replace(
        point,
        by_value=point.by_value @ widen,
        by_log_weight=point.by_log_weight @ widen,
        by_solute={name: csr_array(widen.T @ own @ widen) for name, own in point.by_solute.items()},
    )
    return replace(process, training=inputs.compounds, point=point)


def _ranks(ids: Indices) -> Indices:
    """Number the rows of each group in their order."""
    return pd.Series(ids).groupby(ids).cumcount().to_numpy()


def _whole_mixtures(table: MixtureTable) -> Indices:
    """Sample rows in series, which alone tell noise from interaction."""
    ids, ranks = table.mixture_ids, _ranks(table.mixture_ids)
    per_mixture = max(_LEAST_ROWS_PER_MIXTURE, MAX_EXACT_ROWS // (ids.max() + 1))
    return np.lexsort((ranks, ids, ranks // per_mixture))[:MAX_EXACT_ROWS]


def _one_row_per_mixture(table: MixtureTable, count: int) -> Indices:
    """Take a row of each mixture in turn, then a second, and so on."""
    return np.argsort(_ranks(table.mixture_ids), kind="stable")[:count]
