"""The columns of scores that a target has, and how the page and the terminal write them."""

from collections.abc import Callable
from math import isnan
from typing import NamedTuple

import pandas as pd

from skmix._utils.numbers import UNDEFINED, number, score, share
from skmix._utils.units import find_unit
from skmix.validation import MEAN, ValidationResult

_TEMPERATURES = ("flash_point", "auto_ignition")


class Measure(NamedTuple):
    """A column of `ValidationResult.scores`."""

    column: str
    name: str
    write: Callable[[float], str]
    has_unit: bool = False


def percent(value: float) -> str:
    """Write a relative error in percent, to two digits.

    >>> percent(0.0314), percent(2.5)
    ('3.1 %', '250 %')
    """
    return UNDEFINED if isnan(value) else f"{number(100 * value, 2)} %"


_MEASURES = (
    Measure("mae", "MAE", number, has_unit=True),
    Measure("rmse", "RMSE", number, has_unit=True),
    Measure("r2", "R²", score),
    Measure("relative_error", "Relative error", percent),
    Measure("log_loss", "Log loss", score),
    Measure("brier", "Brier score", score),
    Measure("roc_auc", "AUC", score),
    Measure("accuracy", "Accuracy", share),
    Measure("balanced_accuracy", "Balanced accuracy", share),
)


def split_name(split: str) -> str:
    return split.replace("_", "-")


def measures_of(result: ValidationResult) -> list[Measure]:
    """List the measures of a result, its loss first."""
    found = [measure for measure in _MEASURES if measure.column in result.scores]
    return sorted(found, key=lambda measure: measure.column != result.loss)


def shown_scores(result: ValidationResult) -> pd.DataFrame:
    """Return the scores with one constant baseline: the one that the verdict compares with."""
    return result.scores.drop(MEAN, level=1, errors="ignore") if result.is_skewed else result.scores


def has_true_zero(result: ValidationResult) -> bool:
    """Tell whether a relative error of the target means anything.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns.

    Returns
    -------
    bool
        True for positive numbers, unless they are temperatures that may not be in kelvin.
    """
    unit = find_unit(result.labels.unit)
    is_absolute = unit.offset == 0 if unit else result.target.kind not in _TEMPERATURES
    return result.classes is None and is_absolute and bool(result.y[result.has_weight].min() > 0)


def chance_measure(result: ValidationResult) -> str:
    """Name what Y-randomisation scored."""
    return "R²" if result.classes is None else "D²"
