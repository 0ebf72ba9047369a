"""Fitted objects to and from a JSON tree with numbered arrays. Only listed classes are rebuilt."""

import math
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

# A file names a class, never its module, so classes are free to move.
_CLASSES = {
    "skmix.compounds": ["CompoundDescriptors"],
    "skmix.mixtures": ["MixtureTable"],
    "skmix.metrics": ["Leverage"],
    "skmix.features": ["CompoundFeatures", "MixingRuleTransformer", "SimplexTransformer"],
    "skmix.features.simplex._options": ["Fragments", "Weights"],
    "skmix.features.simplex._rows": ["Vocabulary"],
    "skmix.selection": ["GeneticSelector", "RedundancyFilter"],
    "skmix.models": [
        "BlendingRuleRegressor",
        "DeviationRegressor",
        "GAMLRRegressor",
        "MixtureRegressor",
        "PanLFLRegressor",
    ],
    "skmix.models.gaussian_process": [
        "CompoundSpace",
        "Embedding",
        "Guide",
        "Loadings",
        "Posterior",
        "Scaling",
        "Warp",
    ],
    "skmix.domain": ["ApplicabilityDomain", "Calibration"],
    "skmix.domain._checks": ["Checks"],
    "skmix.domain._distance": ["Neighbours"],
    "skmix.domain._residuals": ["TrainingResiduals"],
    "skmix.io._options": ["ReadOptions"],
}
_MODULES = {name: module for module, names in _CLASSES.items() for name in names}


def _listed_class(name: str) -> Any:
    return getattr(import_module(_MODULES[name]), name) if name in _MODULES else None


def encode(value: Any, store: Callable[[NDArray[Any]], int]) -> Any:
    """Return `value` as JSON data, handing each numeric array to `store` for its number."""

    def each(values: Any) -> list[Any]:
        return [encode(item, store) for item in values]

    def fields(mapping: Mapping[str, Any]) -> dict[str, Any]:
        return dict(zip(mapping, each(mapping.values()), strict=True))

    name = type(value).__name__
    if type(value) is _listed_class(name):
        state = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return {"class": name, "state": fields(state)}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return each(value)
    if type(value) is tuple:
        return {"tuple": each(value)}
    if isinstance(value, Mapping):
        return {"keys": each(value), "values": each(value.values())}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": store(value)}
    if isinstance(value, np.ndarray):
        return {"objects": each(value.flat), "shape": list(value.shape)}
    if issparse(value):
        matrix = csr_array(value)
        return {
            "csr": each([matrix.data, matrix.indices, matrix.indptr]),
            "shape": list(matrix.shape),
        }
    if isinstance(value, pd.Series):
        return {"series": each([value.to_numpy(), value.index.to_numpy(), value.name])}
    if isinstance(value, pd.DataFrame):
        return {"frame": each([value.to_numpy(), value.index.to_numpy(), value.columns.to_numpy()])}
    raise ValueError(
        f"A model file cannot hold a {name}: it is data, and knows only skmix's own estimators. "
        "Save a model with other parts by pickle or skops."
    )


def decode(tree: Any, load: Callable[[int], NDArray[Any]]) -> Any:
    """Undo `encode`. No constructor runs, and nothing outside the list of classes is imported."""

    def each(items: list[Any]) -> list[Any]:
        return [decode(item, load) for item in items]

    match tree:
        case list():
            return each(tree)
        case {"class": name, "state": state}:
            return _rebuild(name, dict(zip(state, each(list(state.values())), strict=True)))
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(each(items))
        case {"keys": keys, "values": values}:
            return dict(zip(each(keys), each(values), strict=True))
        case {"array": number}:
            return load(number)
        case {"objects": items, "shape": shape}:
            return np.fromiter(each(items), dtype=object, count=len(items)).reshape(shape)
        case {"csr": parts, "shape": shape}:
            matrix = csr_array(tuple(each(parts)), shape=tuple(shape))
            matrix.check_format(full_check=True)
            return matrix
        case {"series": parts}:
            values, index, name = each(parts)
            return pd.Series(values, index, name=name)
        case {"frame": parts}:
            return pd.DataFrame(*each(parts)).infer_objects()
        case dict():
            raise ValueError(f"it holds an unknown kind of value, {list(tree)}")
    return tree


def _rebuild(name: str, state: dict[str, Any]) -> Any:
    if (cls := _listed_class(name)) is None:
        raise ValueError(f"it names the unknown class {name!r}")
    if issubclass(cls, tuple):
        return cls(**state)
    rebuilt = cls.__new__(cls)
    vars(rebuilt).update(state)
    return rebuilt
