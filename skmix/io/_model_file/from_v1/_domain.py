"""The applicability domain, with the margins that release 0.1.0 kept in its code."""

import math

import msgspec
import numpy as np

from skmix.domain import BulkSpace, Chemistry
from skmix.io._model_file.from_v1._tables import State
from skmix.mixtures import MixtureTable

_CHEMISTRY_FACTORS = {"size_factor": 1.5, "group_factor": 2.0}
_MARGINS = {
    "fraction": 0.5,
    "least_fraction": 0.01,
    "most_fraction": 0.25,
    "condition": 0.05,
    "condition_precision": 0.01,
    "condition_floor": 0.5,
    "condition_factor": 2.0,
    "state_gap": 0.5,
    "overall_reach": 2.0,
    "widening": 0.0,
    "overall_widening": 0.0,
    "contrast": 2.0,
    "contrast_power": 0.0,
    "gap_power": 0.0,
}
# The checks that came later apply too. They change verdicts, and no number.
_MEASUREMENTS = {"value_margin": 0.03, "same_blend": 0.1, "gross_miss": 0.5, "as_near": 1.5}
_RULER = {"trace": 0.01, "condition_span": 2.0, "rounding": 0.01, "middle": 0.8}
_JUMP_LIMIT = 2.0
_REACH_LIMIT = 1.25
# These intervals do not widen beyond a mixture's measured range, so they hold only close to it.
_OWN_REACH_LIMIT = 0.4


def applicability_domain(state: State) -> State:
    old, observed = state["checks_"], state["residuals_"]["observed"]
    measured = {"type": "values", "observed": observed, "censored": np.zeros(len(observed))}
    return state | {
        "checks_": _checks(old["training"]),
        "remoteness_": _remoteness(old),
        "measurements_": measured | _MEASUREMENTS | {"on_learned_scale": False},
        "calibration_": _calibration(state["calibration_"], old["training"], len(observed)),
    }


def _checks(training: State | None) -> State | None:
    if training is None:
        return None
    chemistry = msgspec.structs.asdict(Chemistry.of(training["compounds"])) | _CHEMISTRY_FACTORS
    amounts = {
        "basis": "mole",
        "compounds": np.empty(0, object),
        "factors": np.empty(0),
        "density": 1.0,
    }
    return {
        "training": training,
        "amounts": amounts,
        "chemistry": chemistry,
        "margins": _MARGINS,
        "ruler": _RULER,
    }


def _calibration(old: State, training: State | None, n_rows: int) -> State:
    units = {"known_mixture": 0, "new_mixture": 0, "new_compound": 0, "unknown": n_rows}
    if training is not None:
        table = MixtureTable(**training)
        units["known_mixture"] = int(table.composition_ids.max()) + 1
        units["new_mixture"] = int(table.mixture_ids.max()) + 1
        units["new_compound"] = len(table.compounds)
    kinds = {
        name: {
            "remoteness_limit": old["limits"].get(name, 1.0),
            "reach_limit": _REACH_LIMIT,
            "error": old["spreads"].get(name, math.nan),
            "half_width": old["half_widths"].get(name, math.nan),
            "n_units": count if name in old["half_widths"] else 0,
        }
        for name, count in units.items()
    }
    kinds["beyond_range"] = kinds["known_mixture"] | {"reach_limit": _OWN_REACH_LIMIT}
    coverage = old["coverage"] or 0.0
    fewest = max(3, math.ceil(coverage / (1 - coverage) - 1e-9))
    kept = {name: old[name] for name in ("measure", "coverage")}
    return kept | {"fewest_units": fewest, "kinds": kinds, "jump_limit": _JUMP_LIMIT}


def _remoteness(old: State) -> State:
    measure, reference, training = old["measure"], old["reference"], old["training"]
    new = {"measure": measure, "constants": old["constants"], "h_star": 1.0}
    new |= dict.fromkeys(["leverage", "neighbours", "bulk"])
    if measure == "leverage":
        new["leverage"] = reference
        new["h_star"] = 3 * (reference["whitening"].shape[1] + 1) / reference["n_rows"]
    elif measure == "distance":
        new["neighbours"] = reference | {"n_neighbours": 3}
        if training is not None:
            new["bulk"] = msgspec.structs.asdict(BulkSpace.of(training["compounds"]))
    return new
