"""What a model is: its facts as data, and the one walker that finds them."""

from skmix._inspect._facts import (
    DescribesItself,
    LinearEquation,
    LookUps,
    ModelFacts,
    Physics,
    Scale,
    TargetChange,
    takes_return_std,
)
from skmix._inspect._walker import (
    HoldsTables,
    NeedsPureValues,
    categories_of,
    describe,
    fitted_parts,
    is_frozen,
    recipe_parts,
    refuse_frozen,
    row_reasons,
    table_holders,
)

__all__ = [
    "DescribesItself",
    "HoldsTables",
    "LinearEquation",
    "LookUps",
    "ModelFacts",
    "NeedsPureValues",
    "Physics",
    "Scale",
    "TargetChange",
    "categories_of",
    "describe",
    "fitted_parts",
    "is_frozen",
    "recipe_parts",
    "refuse_frozen",
    "row_reasons",
    "table_holders",
    "takes_return_std",
]
