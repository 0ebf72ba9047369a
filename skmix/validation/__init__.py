"""Nested evaluation and Y-randomisation."""

from skmix.validation._equation import Equation
from skmix.validation._out_of_fold import out_of_fold_predict
from skmix.validation._result import MEAN, MODEL, RIDGE, HoldOut, Labels, ValidationResult
from skmix.validation._rules import gamlr_with_rule
from skmix.validation._validate import validate
from skmix.validation._y_randomization import YRandomization, y_randomization

__all__ = [
    "MEAN",
    "MODEL",
    "RIDGE",
    "Equation",
    "HoldOut",
    "Labels",
    "ValidationResult",
    "YRandomization",
    "gamlr_with_rule",
    "out_of_fold_predict",
    "validate",
    "y_randomization",
]
