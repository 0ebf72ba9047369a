"""Fit the process: exactly on small tables, and through inducing rows on large ones."""

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.sparse import csr_array, eye_array

from skmix._utils.types import Indices
from skmix.models.gaussian_process._exact import ExactProblem
from skmix.models.gaussian_process._law import Levels, LinearisationPoint
from skmix.models.gaussian_process._learning import QUICK, THOROUGH, Learned, learn
from skmix.models.gaussian_process._novelty import KnownMixtures
from skmix.models.gaussian_process._observations import Observations, Sites
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs, Process
from skmix.models.gaussian_process._sampling import canonical_order, learning_sample, thinned
from skmix.models.gaussian_process._smooth import holds_recipes
from skmix.models.gaussian_process._sparse import condition_sparsely
from skmix.models.gaussian_process._trees import Lean

MAX_EXACT_ROWS = 2000
_MAX_LEARNING_ROWS = 900
_SAMPLE_ROWS, _SAMPLE_ROWS_OF_LARGE_TABLE = 750, 1000
_INDUCING_ROWS = 1400
_MAX_THOROUGH_ROWS = 400
# The variances are learned on the very rows that the process is then given, so near those rows it
# is too sure. With these factors, its 90 % intervals cover 90 % on the mean of the tuning sets.
_WIDENING = (2.0, 1.4)


def fit_posterior(inputs: Inputs, observed: Observations) -> tuple[Posterior, Lean | None]:
    """Fit a target that is not constant."""
    order = canonical_order(inputs.table, observed.y)
    posterior, lean = _fit(inputs.take(order), observed.take(order))
    return replace(posterior, widening=_WIDENING), lean


def _fit(inputs: Inputs, observed: Observations) -> tuple[Posterior, Lean | None]:
    if len(inputs) <= min(_MAX_LEARNING_ROWS, MAX_EXACT_ROWS):
        whole = _exactly(_learn(inputs, observed), inputs, observed)
        return _posterior(whole), _lean(whole, inputs, observed)

    is_large = len(inputs) > MAX_EXACT_ROWS
    count = _SAMPLE_ROWS_OF_LARGE_TABLE if is_large else _SAMPLE_ROWS
    rows = learning_sample(inputs.table, min(count, MAX_EXACT_ROWS))
    learned = _learn(inputs.take(rows), observed.take(rows))
    sample = _exactly(learned, inputs.take(rows), observed.take(rows))
    sites = _all_sites(learned, sample, inputs, observed, rows)
    process = _widened(learned.process, inputs)
    thin = thinned(inputs.table, least=MAX_EXACT_ROWS if is_large else 0)
    lean = _lean(sample, inputs.take(thin), observed.take(thin))
    if not is_large:
        return _posterior(_settled(process, inputs, observed, sites)), lean
    n_inducing = min(_INDUCING_ROWS, MAX_EXACT_ROWS)
    return condition_sparsely(process, inputs, observed, sites, thin, n_inducing), lean


def _learn(inputs: Inputs, observed: Observations) -> Learned:
    # The many length scales of recipes settle slowly, as do the sites of bounds.
    limit = _MAX_LEARNING_ROWS if holds_recipes(inputs.table) else _MAX_THOROUGH_ROWS
    is_thorough = len(inputs) <= limit or not observed.is_exact.all()
    return learn(inputs, observed, THOROUGH if is_thorough else QUICK)


def _exactly(learned: Learned, inputs: Inputs, observed: Observations) -> ExactProblem:
    piece = learned.process.piece(inputs, np.arange(len(inputs)))
    return ExactProblem(learned.process, piece, observed, learned.sites, learned.noise)


def _posterior(whole: ExactProblem) -> Posterior:
    """Recipes vary in amounts more than in ingredients, so a new set of those is nothing new."""
    has_cautious = len(whole.mixtures) > 1 and not holds_recipes(whole.piece.inputs.table)
    return Posterior(
        whole.process,
        whole.piece.blends.rows,
        whole.alpha(),
        whole.noise + whole.of_sites,
        known=KnownMixtures.of(whole.piece.inputs.table),
        cautious_alpha=whole.alpha(whole.cautious_errors()) if has_cautious else None,
    )


def _lean(sample: ExactProblem, inputs: Inputs, observed: Observations) -> Lean | None:
    """Trees know nothing of starting points, bounds or grades, so they are not tried with those."""
    is_tried = not (inputs.has_start or observed.sides.any())
    return Lean.fit(sample, inputs, observed) if is_tried else None


def _settled(
    process: Process, inputs: Inputs, observed: Observations, sites: Sites
) -> ExactProblem:
    """Fit the law and each row's noise to all rows, with the variances that a sample gave."""
    rows, levels = np.arange(len(inputs)), Levels.of(inputs.table.conditions)
    whole = ExactProblem(process, process.piece(inputs, rows), observed, sites)
    whole.reweight()
    point = LinearisationPoint.of(whole.piece.blends.rows, whole.alpha(), levels)
    process = replace(process, point=point)
    whole = ExactProblem(process, process.piece(inputs, rows), observed, sites, whole.noise)
    whole.reweight()
    return whole


def _all_sites(
    learned: Learned, sample: ExactProblem, inputs: Inputs, observed: Observations, rows: Indices
) -> Sites:
    """Give each bound outside the sample a site, from what the sample predicts for it."""
    sites = observed.first_sites(learned.process.warp)
    sites.shifts[rows], sites.variances[rows] = learned.sites
    if (rest := np.setdiff1d(np.flatnonzero(observed.sides), rows)).size:
        posterior, bounds = _posterior(sample), inputs.take(rest)
        means, variances = posterior.predict(bounds, posterior.novelty(bounds), with_variance=True)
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
