"""The default model. Every literal here is a constant of release 0.1.0, and never changes."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from skmix._utils.types import Array
from skmix.io._model_file.from_v1._tables import State

_TRAITS = (
    *("log_volume", "log_mass", "log_oxygen_demand", "log_p", "polar_area", "donors"),
    *("log_density", "polar_density", "hydroxyl", "amino_hydrogen", "refractivity", "rings"),
    *("aromatic", "unsaturated", "carbonyl", "amine", "ether", "fluorine", "other_halogens"),
    *("rotatable", "methylene", "branching", "methyl", "charge", "log_cohesion"),
    "cohesion_density",
)
_BONDING = (
    *("polar_density", "hydroxyl", "amino_hydrogen", "carbonyl", "amine"),
    *("other_halogens", "aromatic", "cohesion_density"),
)
_SIZES = ("log_molar_volume", "log_molar_mass")
# Version 1 stored the variances of each part by position, in this order.
_KERNELS = {
    "value": (
        *("identity", "traits", "descriptors", "groups", "fragments", "linear"),
        *("element_counts", "group_counts", "group_densities"),
    ),
    "weight": ("volume", "mass", "traits", "identity"),
    "drift": ("constant", "linear", "traits", "identity"),
    "pair": ("identity", "traits", "linear", "groups", "bonding"),
    "skew": ("traits", "bonding"),
}
_RENAMED = {
    "trait": "value.slopes",
    "remainder": "position.remainder",
    "skew_length": "position.length",
    "pair_drift": "interactions.drift",
    "pure_noise": "noise.pure",
    "condition_slope": "condition.slope",
    "condition_curve": "condition.curve",
    "condition_length": "condition.length",
}
_VOLUME_POWER = 0.5


def mixture_regressor(state: State) -> State:
    space, conditions, posterior = map(state.pop, ("space_", "condition_scaling_", "posterior_"))
    absent = dict.fromkeys(("pure_table_", "baseline_", "unaided_", "predictor_", "training_"))
    state["baseline_variance_"] = 0.0
    if posterior is None:
        return state | absent | {"target_": {}}
    features = state["features_"]["state"]
    properties = list(compress(features["names_"], features["is_tabulated_"]))
    if len(properties) > 16:
        properties = [name for name in properties if name == state["pure_value_column_"]]
    scalings = {
        "trait": _scaling("trait", _TRAITS, space["traits"], 8.0),
        "property": _scaling("property", properties, space["properties"], 8.0),
        "descriptor": _scaling("descriptor", features["names_"], space["descriptors"], 4.0),
        "size": _size_scaling(space["mean_size"]),
        "condition": _scaling("condition", state["condition_names_"], conditions, 1e3),
    }
    names = {group: _score_names(scaling) for group, scaling in scalings.items()}
    predictor = {
        "space": {
            "of_structures": [scalings["trait"], scalings["size"]],
            "of_descriptors": [scalings["property"], scalings["descriptor"]],
            "of_counts": {
                name: {"factor": space["count_scales"][name], "mean": mean}
                for name, mean in space["mean_counts"].items()
            },
            "repeat_stride": 40_503,
        },
        "levels": {},
        "conditions": scalings["condition"],
        "posterior": _posterior(posterior, names),
        "limits": _limits(posterior["warp"]),
    }
    return state | absent | {"target_": {}, "predictor_": predictor}


def _scaling(group: str, names: Sequence[str], old: State, limit: float) -> State:
    """Version 1 scaled all columns, then the logarithms of the wide ones, and kept some."""
    floors, varies = old["floors"], old["varies"]
    is_wide = np.isfinite(floors)
    return {
        "group": group,
        "sources": list(compress([*names, *compress(names, is_wide)], varies)),
        "floors": np.concatenate([np.full(len(names), np.nan), floors[is_wide]])[varies],
        "centres": old["centres"],
        "spreads": old["spreads"],
        "limit": limit,
    }


def _size_scaling(centres: Array) -> State:
    plain = {"floors": np.full(2, np.nan), "varies": np.full(2, True), "spreads": np.ones(2)}
    return _scaling("size", _SIZES, plain | {"centres": centres}, np.inf)


def _score_names(scaling: State) -> list[str]:
    return [
        f"{scaling['group']}:{source if np.isnan(floor) else f'log({source})'}"
        for source, floor in zip(scaling["sources"], scaling["floors"], strict=True)
    ]


def _limits(warp: State) -> State:
    low, high, bend = warp["low"], warp["high"], warp["bend"]
    is_logarithmic = bool(low > 0 and bend > np.log(high / low) / 2)
    return {
        "low": max(low - (high - low), low / 10 if is_logarithmic else -np.inf),
        "high": high + (high - low),
        "is_logarithmic": is_logarithmic,
        "adds_doubt": False,
    }


def _posterior(old: State, names: dict[str, list[str]]) -> State:
    compounds, guide, kernels = old["compounds"], old["guide"], _kernels(names)
    warp = {name: old["warp"][name] for name in ("low", "high", "bend", "centre", "spread")}
    process = {
        "training": _embedding(compounds, names),
        "covariance": _covariance(old["parameters"], kernels, names),
        "warp": warp | {"tangent_ratio": 10.0, "max_exponent": 50.0},
        "law": {"max_log_weight": 4.0, "max_exponent": 50.0, "least_curvature": 1e-4},
        "point": {
            "conditions": guide["conditions"],
            "by_value": guide["value"],
            "by_log_weight": guide["weight"],
            "by_curvature": guide["curvature"],
        },
    }
    log_volumes = compounds["size"][:, 0]
    neighbours = old["rows"] and {
        "rows": _rows(old["rows"], log_volumes),
        "residuals": old["residuals"],
        "similarity": kernels["traits"],
        "n_own": 256,
        "n_other": 96,
    }
    return {
        "process": process,
        "inducing": _rows(old["basis"], log_volumes),
        "alpha": old["weights"],
        "noise": old["noise"],
        "neighbours": neighbours,
    }


def _embedding(old: State, names: dict[str, list[str]]) -> State:
    scores = [
        name for group in ("trait", "property", "descriptor", "size") for name in names[group]
    ]
    return {
        "compounds": old["smiles"],
        "features": {
            "names": scores + [f"offset:{name}" for name in old["counts"]],
            "values": np.hstack(
                [old[part] for part in ("traits", "descriptors", "size", "offsets")]
            ),
        },
        "counts": old["counts"] | old["occurrences"],
        "pure_values": old["pure_values"],
    }


def _kernels(names: dict[str, list[str]]) -> dict[str, State]:
    traits, bonding = names["trait"] + names["property"], [f"trait:{name}" for name in _BONDING]
    products = ("element_counts", "group_counts", "group_densities")
    return {
        "constant": {"type": "constant"},
        "identity": {"type": "identity"},
        "linear": {"type": "linear", "features": traits},
        "volume": {"type": "linear", "features": names["size"][:1]},
        "mass": {"type": "linear", "features": names["size"][1:]},
        "traits": {"type": "matern", "features": traits, "length": 1.5},
        "bonding": {"type": "matern", "features": bonding, "length": 1.5},
        "descriptors": {"type": "matern", "features": names["descriptor"], "length": 2.0},
        **{name: {"type": "count_product", "counts": name} for name in products},
        **{name: {"type": "min_max", "counts": name} for name in ("groups", "fragments")},
    }


def _covariance(parameters: State, kernels: dict[str, State], names: dict[str, list[str]]) -> State:
    hyperparameters: State = {}
    for part, values in parameters.items():
        if part in _KERNELS:
            own = [f"{part}.{name}" for name in _KERNELS[part]]
            hyperparameters |= dict(zip(own, values[:, None], strict=True))
        else:
            hyperparameters[_RENAMED.get(part, part)] = values
    used = {part: {name: kernels[name] for name in own} for part, own in _KERNELS.items()}
    traits, drifts = names["trait"] + names["property"], bool(names["condition"])
    terms = [
        {"type": "value", "kernels": used["value"], "features": traits, "mean_variance": 1.0},
        {"type": "weight", "kernels": used["weight"]},
        {"type": "curvature", "variance": 1.0},
        *([{"type": "drift", "kernels": used["drift"]}] if drifts else []),
        {
            "type": "interactions",
            "pair": used["pair"],
            "skew": used["skew"],
            "position_features": traits,
            "position_scale": 2 / len(traits) ** 0.5,
            "amount_powers": {names["size"][0]: _VOLUME_POWER},
            "drifts": drifts,
        },
        {"type": "series", "onset": 0.03},
    ]
    return {
        "terms": terms,
        "conditions": {"type": "line_and_curve", "features": names["condition"]}
        if drifts
        else None,
        "noise": {"tail_factor": 2.0, "least_variance": 1e-7, "jitter": 1e-11},
        "hyperparameters": hyperparameters,
    }


def _rows(old: State, log_volumes: Array) -> State:
    """Version 1 kept no fractions, but amounts ∝ fraction · √volume, as share less shift."""
    shares = old["pair_share"]
    rows = np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr))
    value, weight, shift = (
        old[name][rows, shares.indices] for name in ("value", "weight", "pair_shift")
    )
    amounts = np.maximum(shares.data - shift, np.finfo(float).eps * shares.data)
    fractions = amounts * np.exp(-_VOLUME_POWER * log_volumes[shares.indices])
    fractions /= np.bincount(rows, fractions)[rows]
    return {
        "fractions": csr_array((fractions, shares.indices, shares.indptr), shares.shape),
        "conditions": old["conditions"],
        "by_value": value,
        "by_log_weight": weight,
        "by_curvature": old["curvature"],
        "dominance": shares.data / amounts,
    }
