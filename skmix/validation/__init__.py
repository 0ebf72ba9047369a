"""Nested evaluation and Y-randomisation."""

from skmix._folds import Splits
from skmix.validation._equation import Equation
from skmix.validation._out_of_fold import out_of_fold_predict
from skmix.validation._result import (
    BASE_RATE,
    MEAN,
    MEDIAN,
    MODEL,
    RIDGE,
    TREES,
    ClassSummary,
    HoldOut,
    Labels,
    ValidationResult,
)
from skmix.validation._rules import gamlr_with_rule
from skmix.validation._several import validate_targets
from skmix.validation._validate import validate
from skmix.validation._y_randomization import YRandomization, y_randomization

__all__ = [
    "BASE_RATE",
    "MEAN",
    "MEDIAN",
    "MODEL",
    "RIDGE",
    "TREES",
    "ClassSummary",
    "Equation",
    "HoldOut",
    "Labels",
    "Splits",
    "ValidationResult",
    "YRandomization",
    "gamlr_with_rule",
    "out_of_fold_predict",
    "validate",
    "validate_targets",
    "y_randomization",
]
