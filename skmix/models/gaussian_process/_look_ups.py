"""Name what a fit took from the handbook, and find whether the target itself is listed there."""

import numpy as np

from skmix._inspect import LookUps
from skmix._utils.types import Array, Texts
from skmix._utils.units import CELSIUS, FAHRENHEIT, KELVIN, convert
from skmix.handbook.constants import CONSTANTS, listed_constants
from skmix.mixtures import Target
from skmix.models.gaussian_process._excess import UNIFAC_NAMES
from skmix.models.gaussian_process._law_terms import Value
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs, Process

_LEAST_EFFECT = 0.03  # in standard deviations of the warped target
_MAX_ROWS = 200
_LEAST_COMPOUNDS = 5
_MAX_OWN_ERROR = 0.5  # the median error, over the constant's interquartile range
_LEAST_CORRELATION = 0.6  # of the ranks
_PREFIXES = 10.0 ** np.array([-6, -3, -2, 0, 3])[:, None]
_OF_KIND = {
    "flash_point": "flash point",
    "lower_limit": "lower flammability limit",
    "upper_limit": "upper flammability limit",
    "auto_ignition": "auto-ignition temperature",
}


def find_look_ups(posterior: Posterior, inputs: Inputs, kind: str) -> LookUps | None:
    """Return None if the handbook knew nothing of these rows. `kind` is the target's."""
    process, compounds = posterior.process, inputs.table.compounds
    of_constants = _effects_of_constants(process)
    if not (effects := of_constants | _effects_of_unifac(posterior)):
        return None
    ranked = sorted(effects, key=effects.__getitem__, reverse=True)
    used = tuple(name for name in ranked if effects[name] >= _LEAST_EFFECT)
    own = _OF_KIND.get(kind) or _likest_constant(process, inputs)
    if own not in of_constants:
        return LookUps(used)
    is_listed = np.isfinite(_listed_constant(compounds, own))
    return LookUps(used, own, tuple(compounds[is_listed]))


def listed_fire_values(compounds: Texts, target: Target) -> Array:
    """Return the handbook's values of a target that `is_comparable`, in its unit, or else NaN."""
    unit = target.temperature_unit
    values = np.exp(_listed_constant(compounds, _OF_KIND[target.kind]))
    return convert(values, KELVIN, unit) if unit else values


def _listed_constant(compounds: Texts, name: str) -> Array:
    return listed_constants(compounds)[:, list(CONSTANTS).index(name)]


def _likest_constant(process: Process, inputs: Inputs) -> str:
    """Name the constant that agrees with the fitted pure values, if one does."""
    if inputs.baseline is not None or inputs.table.filled_solutes:
        return ""  # the law's values are not those of the target
    piece = process.piece(inputs, np.arange(len(inputs))[:: len(inputs) // _MAX_ROWS + 1])
    held, entries = np.unique(piece.inputs.table.fractions.indices, return_index=True)
    fitted = process.warp.inverse(piece.latents.values[entries])
    listed = listed_constants(piece.inputs.table.compounds[held])
    errors = {
        name: _error_as_own_value(np.exp(column) if constant.is_logarithmic else column, fitted)
        for (name, constant), column in zip(CONSTANTS.items(), listed.T, strict=True)
    }
    best = min(errors, key=errors.__getitem__)
    return best if errors[best] < _MAX_OWN_ERROR else ""


def _effects_of_constants(process: Process) -> dict[str, float]:
    """Return each constant's slope, times its spread over the training compounds."""
    value = next(term for term in process.covariance.terms if isinstance(term, Value))
    features = process.training.filled(value.features)
    slopes = process.point.by_value.sum(axis=0) @ features
    effects = np.abs(process.covariance.hyperparameters["value.slopes"] * slopes)
    return {
        name.partition(":")[2]: effect
        for name, effect in zip(value.features, effects * features.std(axis=0), strict=True)
        if name in value.doubts
    }


def _effects_of_unifac(posterior: Posterior) -> dict[str, float]:
    if (numbers := posterior.inducing.excess) is None:
        return {}
    variances = posterior.process.covariance.hyperparameters.get("excess.pair", 0.0)
    effects = np.abs(variances * (posterior.alpha @ numbers)) * numbers.std(axis=0)
    return dict(zip(UNIFAC_NAMES, effects, strict=False))


def _error_as_own_value(listed: Array, fitted: Array) -> float:
    """Compare with the fitted pure values, in whichever usual unit or logarithm fits best."""
    is_listed = listed > 0
    listed, fitted = listed[is_listed], fitted[is_listed]
    if min(len(np.unique(listed)), len(np.unique(fitted))) < _LEAST_COMPOUNDS:
        return np.inf
    if (
        np.corrcoef(listed.argsort().argsort(), fitted.argsort().argsort())[0, 1]
        < _LEAST_CORRELATION
    ):
        return np.inf
    scaled = _PREFIXES * listed
    temperatures = [convert(listed, KELVIN, unit) for unit in (CELSIUS, FAHRENHEIT)]
    forms = np.vstack([scaled, np.log(scaled), np.log10(scaled), *temperatures])
    spreads = np.ptp(np.quantile(forms, [0.25, 0.75], axis=1), axis=0)
    errors = np.median(np.abs(forms - fitted), axis=1)
    return float(np.min(errors / spreads)) if spreads.all() else np.inf
