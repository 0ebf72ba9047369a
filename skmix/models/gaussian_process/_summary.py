"""Name the simple blending law that comes closest to a fitted process."""

from typing import NamedTuple

import numpy as np

from skmix._utils.types import Array
from skmix.models.gaussian_process._compounds import LOG_MASS, LOG_VOLUME
from skmix.models.gaussian_process._law import Latents
from skmix.models.gaussian_process._observations import Observations
from skmix.models.gaussian_process._process import Inputs, Process

_MAX_ROWS = 1000
_MARGIN = 0.7  # a law in another basis than the table's must have this share of the error
_MAX_ERROR = 0.6  # of a law that explains the target, relative to that of its median
# Over narrow ranges many laws fit roughly, so one is named only if it fits closely.
_NEAR_PURE, _MAX_ERROR_FAR_FROM_PURE = 2 / 3, 0.1
_MAX_EXTRAPOLATION = 10  # of a pure value: in spans above the range, or as a factor below it
_SEARCH_WIDTHS = (5.0, 0.7, 0.1, 0.015)  # each about one step of the grid before it
_SEARCH_POINTS = 15
_LINEAR_CURVATURE = 0.1  # per standard deviation of the target
_NAMING_TOLERANCE = 0.3
_DOMINATING_EXPONENT = 3
_NAMED_EXPONENTS = {
    -1: "harmonic blending (Le Chatelier's rule)",
    0: "logarithmic blending",
    1: "linear blending",
}


class LawSummary(NamedTuple):
    sentence: str
    exponent: float = np.nan
    rate: float = np.nan


def summarise_law(process: Process, inputs: Inputs, observed: Observations) -> LawSummary:
    """Blend the fitted pure values by each simple law, and describe the one nearest to `y`."""
    if inputs.baseline is not None:
        return LawSummary("")  # the law only blends corrections
    if inputs.table.filled_solutes:
        return LawSummary(
            "No blending law is named: each solute has its own values in the solvents."
        )
    if observed.grades:
        return LawSummary(
            f"No blending law is named: the target has only {len(observed.grades)} values."
        )
    y, blends = observed.y, np.flatnonzero((inputs.table.n_components > 1) & observed.is_exact)
    if not blends.size:
        return LawSummary(
            "No blending law was learned: the training data hold no blends with a value."
        )
    is_positive = y.min() > 0
    rows = blends[:: len(blends) // _MAX_ROWS + 1]
    piece = process.piece(inputs, rows)
    part, measured = piece.inputs.table, y[rows]
    least = y.min() / _MAX_EXTRAPOLATION if is_positive else -np.inf
    most = y.max() + _MAX_EXTRAPOLATION * np.ptp(y)
    pure = np.clip(process.warp.inverse(piece.latents.values), least, most)
    forward, inverse = (np.log, np.exp) if is_positive else (np.positive, np.positive)
    values, spread = forward(pure), forward(y).std()

    def mean_error(curvature: float, log_weights: Array) -> float:
        latents = Latents(values / spread, log_weights, curvature * spread)
        blended = process.law.linearise(part, latents)[0]
        return np.abs(inverse(blended * spread) - measured).mean()

    def best(log_weights: Array) -> tuple[float, float]:
        centre = 0.0
        for width in _SEARCH_WIDTHS:
            grid = centre + np.linspace(-width, width, _SEARCH_POINTS) / spread
            scores = [mean_error(curvature, log_weights) for curvature in grid]
            centre = grid[np.argmin(scores)]
        return min(scores), centre

    laws = {basis: best(weights) for basis, weights in _log_weights(piece.inputs).items()}
    basis = min(laws, key=lambda name: laws[name][0] / (1 if name == part.basis else _MARGIN))
    error, curvature = laws[basis]
    error_of_median = np.abs(y - np.median(y)).mean()
    if _is_far_from_pure(inputs) and error > _MAX_ERROR_FAR_FROM_PURE * error_of_median:
        return LawSummary(
            "No blending law is named: most components were measured only far from pure."
        )
    if error > _MAX_ERROR * error_of_median:
        return LawSummary(
            "No blending law of pure values explains the target. The cause may be interactions "
            "between the components, other influences, or noise."
        )
    rest = f"The law alone misses the training blends by {error:.2g} on average."
    if not is_positive:
        law = f"the mean of exp({curvature:.2g} · value) by {basis} fraction"
        is_linear = abs(curvature * spread) < _LINEAR_CURVATURE
        close = ", close to linear blending" if is_linear else ""
        return LawSummary(f"Blends follow {law}{close}. {rest}", rate=curvature)
    law = f"a power mean with exponent {curvature:.2f} by {basis} fraction"
    if (
        abs(curvature - round(curvature)) < _NAMING_TOLERANCE
        and round(curvature) in _NAMED_EXPONENTS
    ):
        law += f", close to {_NAMED_EXPONENTS[round(curvature)]}"
    elif abs(curvature) > _DOMINATING_EXPONENT:
        law += f", so the {'lowest' if curvature < 0 else 'highest'} component dominates"
    return LawSummary(f"Blends follow {law}. {rest}", curvature, (curvature - 1) / np.median(y))


def _is_far_from_pure(inputs: Inputs) -> bool:
    fractions = inputs.table.fractions
    highest = fractions.max(axis=0).toarray().ravel()
    return bool(np.median(highest[fractions.indices]) < _NEAR_PURE)


def _log_weights(inputs: Inputs) -> dict[str, Array]:
    """Return what turns the table's fractions into those of each basis that can be reached."""
    table, compounds = inputs.table, inputs.compounds
    weights: dict[str, Array] = {table.basis: np.zeros(len(compounds))}
    if table.basis == "mole" and not table.without_molar_mass():
        weights["volume"], weights["mass"] = compounds.filled([LOG_VOLUME, LOG_MASS]).T
    return weights
