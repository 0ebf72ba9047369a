"""The classes that a file may name, and the fitted state that each declares."""

import inspect
from importlib import import_module
from typing import Any, get_type_hints

# A file names a class, never its module, so classes are free to move.
_CLASSES = {
    "skmix.compounds": ["CompoundDescriptors"],
    "skmix.splitters": ["CompoundsOut", "MixturesOut", "PointsOut"],
    "skmix.features": ["CompoundFeatures", "MixingRuleTransformer", "SimplexTransformer"],
    "skmix.selection": ["GeneticSelector", "RedundancyFilter"],
    "skmix.models": [
        "AutoIgnitionRegressor",
        "BlendingRuleRegressor",
        "DeviationRegressor",
        "FlammabilityLimitRegressor",
        "FlashPointRegressor",
        "GAMLRRegressor",
        "MixtureClassifier",
        "MixtureRegressor",
        "PanLFLRegressor",
    ],
    "skmix.domain": ["ApplicabilityDomain"],
    "skmix.io": ["ReadOptions"],
    "sklearn.pipeline": ["FeatureUnion", "Pipeline"],
    "sklearn.model_selection": ["GroupKFold", "KFold", "LeaveOneGroupOut", "LeaveOneOut"],
}
MODULES = {name: module for module, names in _CLASSES.items() for name in names}


def listed_class(name: str) -> type | None:
    return getattr(import_module(MODULES[name]), name) if name in MODULES else None


def parameter_names(cls: type) -> list[str]:
    return list(inspect.signature(cls).parameters)


def declared_state(cls: type) -> dict[str, Any]:
    """Return the types of the fitted attributes that a class of ours annotates in its body."""
    if not cls.__module__.startswith("skmix"):
        return {}  # a Pipeline's state is in its steps
    hints = get_type_hints(cls)
    return {name: hint for name, hint in hints.items() if name.endswith("_") and name[0] != "_"}
